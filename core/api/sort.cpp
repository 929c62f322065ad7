#include "api/checks.h"
#include "routing/submit.h"

using namespace libpar;

namespace {

void check_keys(const par_array& keys, par_order order) {
    if (!is_number(keys.type)) {
        reject("keys is ", type_name(keys.type),
               ", but keys are numbers; use par_field or par_sort_by_comparison");
    }
    check_order(order);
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
        require_to_hold("indices", indices, "index", std::max<size_t>(keys.size, 1) - 1);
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
