#include "api/checks.h"
#include "api/overlap.h"
#include "routing/submit.h"

using namespace libpar;

par_status par_transform(par_context* context, const par_array* in, size_t in_count, par_array out,
                         const par_op* op) {
    const std::string_view call = __func__;
    return guarded(call, [&] {
        const std::span<const par_array> inputs = check_inputs(in, in_count);
        check_output("out", out);
        const Operation map = fit_map(op, "op", inputs, out.type);
        require_input_sizes(inputs, map, "out", out.size);
        for (size_t k = 0; k < inputs.size(); ++k) {
            if (map.indexes(k) && overlap(inputs[k], out))
                reject("in[", k, "] and out overlap, but op indexes that input");
            require_disjoint_or_same({"in", k}, inputs[k], out);
        }
        submit(context, {.algorithm = Algorithm::kTransform,
                         .call = call,
                         .size = out.size,
                         .inputs = inputs,
                         .outputs = {&out, 1},
                         .map = map});
    });
}

par_status par_parallel_for(par_context* context, size_t size, size_t grain, par_range_fn body, void* user) {
    const std::string_view call = __func__;
    return guarded(call, [&] {
        require_pointer("body", body);
        submit(context, {.algorithm = Algorithm::kParallelFor,
                         .call = call,
                         .size = size,
                         .body = body,
                         .user = user,
                         .grain = grain});
    });
}
