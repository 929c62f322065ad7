// The entry points of the Search and Merge families, and the set operations.
#include "api/call.h"

using namespace libpar;

namespace {

par_status find_bounds(std::string_view call, par_context* context, par_bound bound, const par_array& sorted,
                       const par_array& needles, const par_array& out, par_order order) {
    if (has_views(sorted, needles, out))
        return lower(call, context, views::search, bound, sorted, needles, out, order);
    return run_call<Search>(call, context, [&](Search& search) {
        search.sorted = numbers("sorted", sorted);
        search.needles = input("needles", needles);
        search.out = output("out", out);
        require_type(search.needles, search.sorted);
        require_size(search.out, search.needles);
        require_to_hold(search.out, "index", sorted.size);
        search.bound = bound;
        search.order = checked_order(order);
    });
}

Sink merged_output(const char* name, const par_array& out, const std::array<Source, 2>& sides) {
    const Sink sink = output(name, out);
    const auto& [a, b] = sides;
    require_type(b, a);
    require_type(sink, a);
    if (out.size != a.size + b.size)
        reject(name, " has ", counted(out.size, "element"), ", but ", a.name, " and ", b.name, " have ",
               a.size + b.size);
    return sink;
}

}  // namespace

par_status par_lower_bound(par_context* context, par_array sorted, par_array needles, par_array out,
                           par_order order) {
    return find_bounds(__func__, context, PAR_LOWER_BOUND, sorted, needles, out, order);
}

par_status par_upper_bound(par_context* context, par_array sorted, par_array needles, par_array out,
                           par_order order) {
    return find_bounds(__func__, context, PAR_UPPER_BOUND, sorted, needles, out, order);
}

par_status par_binary_search(par_context* context, par_array sorted, par_array needles, par_array out,
                             par_order order) {
    return lower(__func__, context, views::search, std::nullopt, sorted, needles, out, order);
}

par_status par_merge(par_context* context, par_array a, par_array b, par_array out, par_order order) {
    if (has_views(a, b, out))
        return lower(__func__, context, views::merge, std::array{a, b, out}, std::span<const par_array>(),
                     order);
    return run_call<Merge>(__func__, context, [&](Merge& merge) {
        merge.keys = {numbers("a", a), input("b", b)};
        merge.keys_out = merged_output("out", out, merge.keys);
        merge.order = checked_order(order);
    });
}

par_status par_merge_by_key(par_context* context, par_array a_keys, par_array a_values, par_array b_keys,
                            par_array b_values, par_array keys_out, par_array values_out, par_order order) {
    if (has_views(a_keys, a_values, b_keys, b_values, keys_out, values_out))
        return lower(__func__, context, views::merge, std::array{a_keys, b_keys, keys_out},
                     std::array{a_values, b_values, values_out}, order);
    return run_call<Merge>(__func__, context, [&](Merge& merge) {
        merge.keys = {numbers("a_keys", a_keys), input("b_keys", b_keys)};
        merge.keys_out = merged_output("keys_out", keys_out, merge.keys);
        merge.values = {input("a_values", a_values), input("b_values", b_values)};
        for (const size_t side : {0, 1}) require_size(merge.values[side], merge.keys[side]);
        merge.values_out = merged_output("values_out", values_out, merge.values);
        merge.order = checked_order(order);
    });
}

par_status par_set_union(par_context* context, par_array a, par_array b, par_array out, par_order order,
                         size_t* count) {
    return lower_counting(__func__, context, count, views::set_operation,
                          PAR_KEEP_PAIRED | PAR_KEEP_REST_OF_A | PAR_KEEP_REST_OF_B, a, b, out, order);
}

par_status par_set_intersection(par_context* context, par_array a, par_array b, par_array out,
                                par_order order, size_t* count) {
    return lower_counting(__func__, context, count, views::set_operation, PAR_KEEP_PAIRED, a, b, out, order);
}

par_status par_set_difference(par_context* context, par_array a, par_array b, par_array out, par_order order,
                              size_t* count) {
    return lower_counting(__func__, context, count, views::set_operation, PAR_KEEP_REST_OF_A, a, b, out,
                          order);
}

par_status par_set_symmetric_difference(par_context* context, par_array a, par_array b, par_array out,
                                        par_order order, size_t* count) {
    return lower_counting(__func__, context, count, views::set_operation,
                          PAR_KEEP_REST_OF_A | PAR_KEEP_REST_OF_B, a, b, out, order);
}
