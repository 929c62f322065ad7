#include "views/encodings.h"
#include "views/lowered.h"

namespace libpar::views {

void transform(Plan& plan, List in, const par_array& out, const par_op* op, std::optional<GridExtents> grid) {
    Table inputs = plan.arguments("in", in.arrays, in.count);
    const Table outputs = plan.operand("out", out, Use::kWritten);
    if (grid) {
        check_grid(grid->extents.data(), grid->extents.size(), grid->layout, outputs.known_size());
        const auto* expression = op != nullptr ? std::get_if<ExpressionOp>(&op->kind) : nullptr;
        for (size_t k = 0; expression != nullptr &&
                           k < std::min(inputs.width(), expression->formula->expression().parameters.size());
             ++k) {
            Table one = Plan::table_of(inputs.columns[k]);
            if (expression->formula->expression().parameters[k].has_shape)
                one.require_size(outputs.size, "the grid");
            inputs.columns[k] = one.columns[0];
        }
    }
    const Table results = plan.mapped(op, "op", inputs, outputs, grid.value_or(GridExtents{}));
    results.known_size();
    plan.begin(InPlace::kAllowed);
    plan.write(results, outputs);
}

void copy(Plan& plan, const par_array& in, const par_array& out) {
    Table from = plan.operand("in", in);
    Table to = plan.operand("out", out, Use::kWritten);
    match_sizes(to, from);
    require_same_types(from, to);
    plan.begin(InPlace::kAllowed);
    plan.write(from, to);
}

void gather(Plan& plan, const par_array& in, const par_array& indices, const par_array& out) {
    const Table from = plan.operand("in", in);
    Table places = plan.integers("indices", indices);
    Table to = plan.operand("out", out, Use::kWritten);
    require_same_types(to, from);
    match_sizes(to, places);
    plan.begin();
    plan.check_indices(places.columns[0], std::min<size_t>(from.size, PTRDIFF_MAX), "in");
    plan.write(plan.permuted(from, *places.columns[0].value, places.size), to);
}

void fill(Plan& plan, const par_array& out, const void* value) {
    const Table to = plan.operand("out", out, Use::kWritten);
    require_pointer("value", value);
    for (const Column& column : to.columns) {
        if (column.is_discarded()) reject(column.name, " is discarded, so the value's layout is unknown");
    }
    const TupleLayout layout(to.types());
    if (!is_type(layout.type())) reject("a tuple of out's columns has more than ", kLargestRecord, " bytes");
    plan.begin();
    // The value may lie in the output.
    const auto* bytes = static_cast<const std::byte*>(value);
    const std::vector<std::byte> kept(bytes, bytes + size_of(layout.type()));
    const Table targets = plan.targets(to);
    for (size_t k = 0; k < to.width(); ++k)
        plan.run({Map{.out = *targets.columns[k].array, .constant = layout.member(kept.data(), k)}});
    plan.deliver(targets, to, to.size);
}

void sequence(Plan& plan, const par_array& out, const void* start, const void* step) {
    const Table to = plan.numbers("out", out, Use::kWritten);
    const par_type type = to.only_column().type;
    const size_t size = to.known_size();
    plan.begin();
    Graph& graph = plan.graph;
    const auto number = [&](const void* given, int64_t otherwise) {
        return given != nullptr ? decode(graph, graph.bound(given, storage_type(type)), type)
                                : graph.convert(graph.literal(otherwise), arithmetic_type(type));
    };
    const NodeId value =
        graph.apply("(start, step) => start + i * step", {number(start, 0), number(step, 1)});
    plan.write(Plan::table_of(plan.column_of(value, size)), to);
}

void adjacent_difference(Plan& plan, const par_array& in, const par_array& out, const par_op* op) {
    Table own = plan.operand("in", in);
    Table to = plan.numbers("out", out, Use::kWritten);
    own.require_numbers();
    require_same_width(to, own);
    const size_t size = match_sizes(to, own);
    Graph& graph = plan.graph;
    // For a callback the first element stands before itself, so that it gets only real elements.
    const bool is_callback = op != nullptr && std::holds_alternative<MapCallback>(op->kind);
    const Table before =
        plan.permuted(own, graph.apply(is_callback ? "() => max(i - 1, 0)" : "() => i - 1", {}), size);
    Table results = op != nullptr ? plan.mapped(op, "op", side_by_side(own, before), to) : to;
    for (size_t k = 0; k < to.width(); ++k) {
        const par_type type = to.columns[k].type;
        if (type == 0) continue;
        // As in the standard library, the difference is taken before it is converted.
        const NodeId later =
            op != nullptr ? *results.columns[k].value
                          : encode(graph,
                                   graph.apply("(a, b) => a - b",
                                               {plan.number(own.columns[k]), plan.number(before.columns[k])}),
                                   type);
        results.columns[k] = {"",
                              type,
                              size,
                              {},
                              graph.select(graph.apply("() => i == 0", {}),
                                           *plan.converted(own.columns[k], type).value, later)};
    }
    plan.begin(InPlace::kAllowed);
    plan.write(results, to);
}

}  // namespace libpar::views
