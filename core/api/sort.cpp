#include "api/checks.h"
#include "routing/submit.h"

using namespace libpar;

namespace {

void check_keys(const par_array& keys, par_order order) {
    if (!is_number(keys.type)) {
        reject("keys is ", type_name(keys.type),
               ", but keys are numbers; use par_field or par_sort_by_comparison");
    }
    if (order != PAR_ASCENDING && order != PAR_DESCENDING)
        reject("order is ", order, ", not PAR_ASCENDING or PAR_DESCENDING");
}

void check_indices(const par_array& indices, size_t count) {
    if (!is_integer(indices.type) || size_of(indices.type) < sizeof(uint32_t)) {
        reject("indices is ", type_name(indices.type), ", but indices are 32- or 64-bit integers");
    }
    const uint64_t highest =
        UINT64_MAX >> (64 - 8 * size_of(indices.type) + (is_signed(indices.type) ? 1 : 0));
    if (count != 0 && count - 1 > highest)
        reject("indices is ", type_name(indices.type), ", which cannot hold the index ", count - 1);
}

}  // namespace

par_status par_sort(par_context* context, par_array keys, par_order order) {
    const std::string_view call = __func__;
    return guarded(call, [&] {
        check_output("keys", keys);
        check_keys(keys, order);
        submit(context, {.algorithm = Algorithm::kSort,
                         .call = call,
                         .size = keys.size,
                         .outputs = {&keys, 1},
                         .order = order});
    });
}

par_status par_sort_by_key(par_context* context, par_array keys, par_array values, par_order order) {
    const std::string_view call = __func__;
    return guarded(call, [&] {
        check_output("keys", keys);
        check_output("values", values);
        check_keys(keys, order);
        require_size("values", values, "keys", keys.size);
        require_disjoint("keys", keys, "values", values);
        const std::array outputs{keys, values};
        submit(context, {.algorithm = Algorithm::kSort,
                         .call = call,
                         .size = keys.size,
                         .outputs = outputs,
                         .order = order});
    });
}

par_status par_argsort(par_context* context, par_array keys, par_array indices, par_order order) {
    const std::string_view call = __func__;
    return guarded(call, [&] {
        check_input("keys", keys);
        check_output("indices", indices);
        check_keys(keys, order);
        require_size("indices", indices, "keys", keys.size);
        check_indices(indices, keys.size);
        require_disjoint("keys", keys, "indices", indices);
        submit(context, {.algorithm = Algorithm::kArgsort,
                         .call = call,
                         .size = keys.size,
                         .inputs = {&keys, 1},
                         .outputs = {&indices, 1},
                         .order = order});
    });
}

par_status par_sort_by_comparison(par_context* context, par_array records, par_less_fn less, void* user) {
    const std::string_view call = __func__;
    return guarded(call, [&] {
        check_output("records", records);
        require_pointer("less", less);
        submit(context, {.algorithm = Algorithm::kSortByComparison,
                         .call = call,
                         .size = records.size,
                         .outputs = {&records, 1},
                         .less = less,
                         .user = user});
    });
}
