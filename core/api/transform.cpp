#include <algorithm>

#include "api/checks.h"
#include "api/overlap.h"
#include "routing/submit.h"

using namespace libpar;

namespace {

void submit_transform(std::string_view call, par_context* context, std::span<const par_array> inputs,
                      const par_array& out, const Operation& map) {
    require_input_sizes("in", inputs, map, "out", out.size);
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
}

std::span<const size_t> check_grid(const size_t* extents, size_t rank, par_layout layout, size_t size) {
    if (rank == 0 || rank > expr::kMostDimensions)
        reject("rank is ", rank, ", but a grid has 1 to ", expr::kMostDimensions, " dimensions");
    require_pointer("extents", extents);
    if (layout != PAR_LAYOUT_RIGHT && layout != PAR_LAYOUT_LEFT)
        reject("layout is ", layout, ", not PAR_LAYOUT_RIGHT or PAR_LAYOUT_LEFT");
    const std::span grid(extents, rank);
    size_t product = std::ranges::count(grid, 0) == 0 ? 1 : 0;
    for (const size_t extent : grid) {
        if (__builtin_mul_overflow(product, extent, &product)) reject("the product of the extents overflows");
    }
    if (product != size)
        reject("out has ", counted(size, "element"), ", but the product of the extents is ", product);
    return grid;
}

}  // namespace

par_status par_transform(par_context* context, const par_array* in, size_t in_count, par_array out,
                         const par_op* op) {
    const std::string_view call = __func__;
    return guarded(call, [&] {
        const std::span<const par_array> inputs = check_inputs("in", in, in_count);
        check_output("out", out);
        submit_transform(call, context, inputs, out, fit_map(op, "op", inputs, out.type));
    });
}

par_status par_transform_shaped(par_context* context, const size_t* extents, size_t rank, par_layout layout,
                                const par_array* in, size_t in_count, par_array out, const par_op* op) {
    const std::string_view call = __func__;
    return guarded(call, [&] {
        const std::span<const par_array> inputs = check_inputs("in", in, in_count);
        check_output("out", out);
        std::vector<par_value> values;
        const Operation map = fit_grid_map(op, "op", inputs, out.type,
                                           check_grid(extents, rank, layout, out.size), layout, values);
        const auto* expression = std::get_if<ExpressionOp>(&op->kind);
        for (size_t k = 0; expression != nullptr && k < inputs.size(); ++k) {
            if (expression->formula->expression().parameters[k].has_shape)
                require_size({"in", k}, inputs[k], "the grid", out.size);
        }
        submit_transform(call, context, inputs, out, map);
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
