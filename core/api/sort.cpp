// The entry points of the Sort family, and par_sort_by_comparison.
#include "api/call.h"

using namespace libpar;

namespace {

void require_sortable(const par_array& keys) {
    if (!is_number(keys.type)) {
        reject("keys is ", type_name(keys.type),
               ", but keys are numbers; use par_field or par_sort_by_comparison");
    }
}

void require_to_hold_positions(const Sort& sort) {
    require_to_hold(sort.indices, "index", std::max<size_t>(sort.in.size, 1) - 1);
}

// `values` and `offsets` are null unless the call has them.
par_status sort_in_place(std::string_view call, par_context* context, const par_array& keys,
                         const par_array* values, const par_array* offsets, par_order order) {
    if (has_views(keys, values, offsets))
        return lower(call, context, views::sort, keys, values, offsets, order);
    return run_call<Sort>(call, context, [&](Sort& sort) {
        sort.keys = output("keys", keys);
        if (offsets == nullptr) require_sortable(keys);
        if (offsets != nullptr) {
            require_numbers(sort.keys);
            sort.offsets = segment_offsets(*offsets);
        }
        sort.order = checked_order(order);
        if (values == nullptr) return;
        sort.values = output("values", *values);
        require_size(sort.values, sort.keys);
    });
}

}  // namespace

par_status par_sort(par_context* context, par_array keys, par_order order) {
    return sort_in_place(__func__, context, keys, nullptr, nullptr, order);
}

par_status par_sort_by_key(par_context* context, par_array keys, par_array values, par_order order) {
    return sort_in_place(__func__, context, keys, &values, nullptr, order);
}

par_status par_segmented_sort(par_context* context, par_array keys, par_array offsets, par_order order) {
    return sort_in_place(__func__, context, keys, nullptr, &offsets, order);
}

par_status par_segmented_sort_by_key(par_context* context, par_array keys, par_array values,
                                     par_array offsets, par_order order) {
    return sort_in_place(__func__, context, keys, &values, &offsets, order);
}

par_status par_argsort(par_context* context, par_array keys, par_array indices, par_order order) {
    if (has_views(keys, indices))
        return lower(__func__, context, views::argsort, keys, nullptr, indices, order);
    return run_call<Sort>(__func__, context, [&](Sort& sort) {
        sort.in = input("keys", keys);
        sort.indices = output("indices", indices);
        require_sortable(keys);
        sort.order = checked_order(order);
        require_size(sort.indices, sort.in);
        require_to_hold_positions(sort);
    });
}

par_status par_top_k(par_context* context, par_array keys, par_array keys_out, par_array indices_out,
                     par_order order) {
    if (has_views(keys, keys_out, indices_out))
        return lower(__func__, context, views::top_k, keys, nullptr, keys_out, indices_out, order);
    return run_call<Sort>(__func__, context, [&](Sort& sort) {
        sort.is_top_k = true;
        sort.in = numbers("keys", keys);
        if (!is_zeroed(keys_out)) sort.keys = output("keys_out", keys_out);
        if (!is_zeroed(indices_out)) sort.indices = output("indices_out", indices_out);
        const Sink& first = sort.keys ? sort.keys : sort.indices;
        if (!first) reject("keys_out and indices_out are both zeroed, so nothing gives k");
        if (first.size > keys.size)
            reject(first.name, " has ", counted(first.size, "element"), ", but keys has only ", keys.size);
        if (sort.keys) require_type(sort.keys, sort.in);
        if (sort.indices) require_size(sort.indices, first);
        if (sort.indices) require_to_hold_positions(sort);
        sort.order = checked_order(order);
    });
}

par_status par_segmented_argsort(par_context* context, par_array keys, par_array offsets, par_array indices,
                                 par_order order) {
    return lower(__func__, context, views::argsort, keys, &offsets, indices, order);
}

par_status par_segmented_top_k(par_context* context, par_array keys, par_array offsets, par_array keys_out,
                               par_array indices_out, par_order order) {
    return lower(__func__, context, views::top_k, keys, &offsets, keys_out, indices_out, order);
}

par_status par_sort_by_comparison(par_context* context, par_array records, par_less_fn less, void* user) {
    if (has_views(records)) return lower(__func__, context, views::sort_by_comparison, records, less, user);
    return run_call<ComparisonSort>(__func__, context, [&](ComparisonSort& sort) {
        sort = {{{}, user}, output("records", records), less};
        require_pointer("less", less);
    });
}
