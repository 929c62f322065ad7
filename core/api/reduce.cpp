#include "par/reduce.h"

#include "api/checks.h"
#include "api/folds.h"
#include "routing/submit.h"

using namespace libpar;

namespace {

void check_result(const par_array& out) {
    check_output("out", out);
    if (out.size != 1) reject("out has ", counted(out.size, "element"), ", but a reduce gives 1");
}

void submit_with_init(par_context* context, Request& request, const void* init) {
    request.init = request.size == 0
                       ? init_or_identity(init, request.combine, request.outputs[0].type, "an empty reduce")
                       : init;
    submit(context, request);
}

}  // namespace

par_status par_reduce(par_context* context, par_array in, par_array out, const par_op* op, const void* init) {
    const std::string_view call = __func__;
    return guarded(call, [&] {
        check_input("in", in);
        check_result(out);
        require_disjoint("in", in, "out", out);
        Request request{.algorithm = Algorithm::kReduce,
                        .call = call,
                        .size = in.size,
                        .inputs = {&in, 1},
                        .outputs = {&out, 1}};
        request.combine = fit_combine(op, "op", out.type);
        request.map = fit_conversion("in", in.type, out.type);
        submit_with_init(context, request, init);
    });
}

par_status par_transform_reduce(par_context* context, size_t size, const par_array* in, size_t in_count,
                                par_array out, const par_op* map, const par_op* combine, const void* init) {
    const std::string_view call = __func__;
    return guarded(call, [&] {
        const std::span<const par_array> inputs = check_inputs("in", in, in_count);
        check_result(out);
        if (size > PTRDIFF_MAX) reject("size is ", size, ", which is too large for an index");
        Request request{.algorithm = Algorithm::kReduce,
                        .call = call,
                        .size = size,
                        .inputs = inputs,
                        .outputs = {&out, 1}};
        request.map = fit_map(map, "map", inputs, out.type);
        request.combine = fit_combine(combine, "combine", out.type);
        require_input_sizes("in", inputs, request.map, "the call", size);
        for (size_t k = 0; k < inputs.size(); ++k) require_disjoint({"in", k}, inputs[k], "out", out);
        submit_with_init(context, request, init);
    });
}
