#include "par/by_key.h"

#include "api/checks.h"
#include "api/folds.h"
#include "routing/submit.h"
#include "support/arrays.h"

using namespace libpar;

namespace {

void check_keys(const par_array& keys) {
    check_input("keys", keys);
    require_numbers("keys", keys);
}

void check_values(const par_array& keys, const par_array& values) {
    check_keys(keys);
    check_input("values", values);
    require_size("values", values, "keys", keys.size);
}

// Returns the parts of the two outputs that may be written.
std::array<par_array, 2> check_run_outputs(const par_array& keys, const par_array& keys_out, const char* name,
                                           const par_array& out) {
    check_output(name, out);
    require_room(name, out, "keys", keys.size);
    if (!check_optional_output("keys_out", keys_out)) return {subarray(out, 0, keys.size), keys_out};
    require_type("keys_out", keys_out, "keys", keys);
    require_room("keys_out", keys_out, "keys", keys.size);
    return {subarray(out, 0, keys.size), subarray(keys_out, 0, keys.size)};
}

par_status scan_by_key(std::string_view call, Algorithm algorithm, par_context* context, par_array keys,
                       par_array values, par_array out, const par_op* op, const void* init) {
    return guarded(call, [&] {
        check_values(keys, values);
        check_output("out", out);
        require_size("out", out, "keys", keys.size);
        require_disjoint_or_same("keys", keys, out);
        require_disjoint_or_same("values", values, out);
        const std::array inputs{values, keys};
        Request request{
            .algorithm = algorithm, .call = call, .size = keys.size, .inputs = inputs, .outputs = {&out, 1}};
        fit_scan(request, "values", op, init);
        submit(context, request);
    });
}

}  // namespace

par_status par_reduce_by_key(par_context* context, par_array keys, par_array values, par_array keys_out,
                             par_array values_out, const par_op* op, size_t* count) {
    const std::string_view call = __func__;
    return guarded(call, [&] {
        check_count(count);
        check_values(keys, values);
        const std::array outputs = check_run_outputs(keys, keys_out, "values_out", values_out);
        require_apart({{"keys", keys}, {"values", values}},
                      {{"keys_out", keys_out}, {"values_out", values_out}});
        const std::array inputs{values, keys};
        Request request{.algorithm = Algorithm::kReduceByKey,
                        .call = call,
                        .size = keys.size,
                        .inputs = inputs,
                        .outputs = outputs};
        request.combine = fit_combine(op, "op", values_out.type, "values_out");
        request.map = fit_conversion("values", values.type, values_out.type, "values_out");
        submit_counting(context, request, count);
    });
}

par_status par_run_length_encode(par_context* context, par_array keys, par_array keys_out,
                                 par_array lengths_out, size_t* count) {
    const std::string_view call = __func__;
    return guarded(call, [&] {
        check_count(count);
        check_keys(keys);
        const std::array outputs = check_run_outputs(keys, keys_out, "lengths_out", lengths_out);
        require_to_hold("lengths_out", lengths_out, "count", keys.size);
        require_apart({{"keys", keys}}, {{"keys_out", keys_out}, {"lengths_out", lengths_out}});
        submit_counting(context,
                        {.algorithm = Algorithm::kRunLengthEncode,
                         .call = call,
                         .size = keys.size,
                         .inputs = {&keys, 1},
                         .outputs = outputs},
                        count);
    });
}

par_status par_inclusive_scan_by_key(par_context* context, par_array keys, par_array values, par_array out,
                                     const par_op* op, const void* init) {
    return scan_by_key(__func__, Algorithm::kInclusiveScanByKey, context, keys, values, out, op, init);
}

par_status par_exclusive_scan_by_key(par_context* context, par_array keys, par_array values, par_array out,
                                     const par_op* op, const void* init) {
    return scan_by_key(__func__, Algorithm::kExclusiveScanByKey, context, keys, values, out, op, init);
}
