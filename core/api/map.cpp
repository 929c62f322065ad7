// The entry points of the Map family, and par_parallel_for.
#include <bit>
#include <cstring>

#include "api/call.h"

using namespace libpar;

namespace {

constexpr auto kBitsOfOne =
    per_type([]<class T>(T /*zero*/) -> uint64_t { return std::bit_cast<BitsOf<T>>(T{1}); });

par_value value_or(const void* given, par_type type, uint64_t bits) {
    par_value value{given != nullptr ? 0 : bits, type};
    if (given != nullptr) std::memcpy(&value.bits, given, size_of(type));
    return value;
}

}  // namespace

par_status par_transform(par_context* context, const par_array* in, size_t in_count, par_array out,
                         const par_op* op) {
    if (has_views(views::List{in, in_count}, out))
        return lower(__func__, context, views::transform, views::List{in, in_count}, out, op, std::nullopt);
    return run_call<Map>(__func__, context, [&](Map& map) {
        map.in = inputs("in", in, in_count, out.size);
        map.out = output("out", out);
        map.in.map = fit_map(op, "op", map.in.columns, out.type);
        require_column_sizes(map.in, "out");
    });
}

par_status par_transform_shaped(par_context* context, const size_t* extents, size_t rank, par_layout layout,
                                const par_array* in, size_t in_count, par_array out, const par_op* op) {
    std::vector<par_value> values;
    const GridExtents grid{{extents, rank}, layout, &values};
    if (has_views(views::List{in, in_count}, out))
        return lower(__func__, context, views::transform, views::List{in, in_count}, out, op, grid);
    return run_call<Map>(__func__, context, [&](Map& map) {
        map.in = inputs("in", in, in_count, out.size);
        map.out = output("out", out);
        check_grid(extents, rank, layout, out.size);
        const auto* expression = op != nullptr ? std::get_if<ExpressionOp>(&op->kind) : nullptr;
        map.in.map = expression != nullptr
                         ? fit_tuple_map(op, "op", "in", map.in.columns, {&out.type, 1}, grid)
                         : fit_map(op, "op", map.in.columns, out.type);
        for (size_t k = 0; expression != nullptr && k < in_count; ++k) {
            if (expression->formula->expression().parameters[k].has_shape)
                require_size({"in", k}, in[k].size, "the grid", out.size);
        }
        require_column_sizes(map.in, "out");
    });
}

par_status par_copy(par_context* context, par_array in, par_array out) {
    // Elements that are only moved need no decoding, and so may go between two devices.
    if (in.type == out.type) in.type = out.type = storage_type(in.type);
    if (has_views(in, out)) return lower(__func__, context, views::copy, in, out);
    return run_call<Map>(__func__, context, [&](Map& map) {
        map.in = input("in", in);
        map.out = output("out", out);
        require_size(map.out, map.in);
        require_type(map.in, map.out);
    });
}

par_status par_gather(par_context* context, par_array in, par_array indices, par_array out) {
    if (has_views(in, indices, out)) return lower(__func__, context, views::gather, in, indices, out);
    return run_call<Map>(__func__, context, [&](Map& map) {
        map.in = input("in", in);
        map.indices = input("indices", indices);
        map.out = output("out", out);
        require_index_type(map.indices);
        require_type(map.out, map.in);
        require_size(map.out, map.indices);
    });
}

par_status par_fill(par_context* context, par_array out, const void* value) {
    if (has_views(out)) return lower(__func__, context, views::fill, out, value);
    return run_call<Map>(__func__, context, [&](Map& map) {
        map.out = output("out", out);
        require_pointer("value", value);
        map.constant = value;
    });
}

par_status par_sequence(par_context* context, par_array out, const void* start, const void* step) {
    if (has_views(out)) return lower(__func__, context, views::sequence, out, start, step);
    std::array<par_value, 2> values{};
    return run_call<Map>(__func__, context, [&](Map& map) {
        map.out = output("out", out);
        require_numbers(map.out);
        values = {value_or(start, out.type, 0), value_or(step, out.type, kBitsOfOne[out.type])};
        map.in = inputs("in", nullptr, 0, out.size);
        map.in.map = fit_own_expression("(start, step) => start + i * step", {}, values, out.type);
        map.is_sequence = true;
    });
}

par_status par_adjacent_difference(par_context* context, par_array in, par_array out, const par_op* op) {
    return lower(__func__, context, views::adjacent_difference, in, out, op);
}

par_status par_parallel_for(par_context* context, size_t size, size_t grain, par_range_fn body, void* user) {
    return run_call<ParallelFor>(__func__, context, [&](ParallelFor& loop) {
        require_pointer("body", body);
        loop = {{{}, user}, size, grain, body};
    });
}
