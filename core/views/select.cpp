#include "views/keys.h"
#include "views/lowered.h"

namespace libpar::views {

size_t compact(Plan& plan, const Table& in, NodeId flag, const Table& out, Count use, bool keeps_rejects) {
    Table to{out.name, {}, in.size};
    Table from{in.name, {}, in.size};
    for (size_t k = 0; k < out.width(); ++k) {
        const Column& column = out.columns[k];
        if (column.is_discarded()) continue;
        // The name of the shortest is the one that an error gives.
        if (column.size < to.size) to = {column.name, to.columns, column.size};
        to.columns.push_back(column);
        from.columns.push_back(plan.converted(in.columns[k], column.type));
    }
    size_t count = 0;
    if (in.size == 0) {
        plan.run_empty_step();
        return count;
    }
    if (to.width() == 0) {
        const par_array total = packed_array(&count, 1, PAR_U64);
        plan.run({Fold{.in = plan.graph.source(plan.graph.convert(flag, PAR_U64), in.size),
                       .out = total,
                       .combine = {.builtin = PAR_OP_SUM}}});
        return count;
    }
    // A map gives only numbers, so beside records the computed columns are stored.
    const bool has_map =
        std::ranges::all_of(from.columns, [](const Column& column) { return column.value.has_value(); }) &&
        !std::ranges::all_of(from.columns, &Column::is_stored);
    const Table targets = plan.targets(to);
    std::vector<NodeId> values;
    std::vector<par_array> inputs;
    std::vector<par_array> outputs;
    for (size_t k = 0; k < to.width(); ++k) {
        has_map ? values.push_back(*from.columns[k].value) : inputs.push_back(plan.stored(from.columns[k]));
        outputs.push_back(subarray(*targets.columns[k].array, 0, to.size));
    }
    plan.run({Select{.in = has_map              ? plan.graph.source(values, in.size)
                           : inputs.size() == 1 ? inputs[0]
                                                : Source(inputs, in.size),
                     .out = {outputs, to.size, to.name.c_str()},
                     .test = plan.graph.source(flag, in.size),
                     .keeps_rejects = keeps_rejects,
                     .count = &count}},
             keeps_rejects || Plan::are_outputs(targets, to) ? use : Count::kNeeded);
    plan.deliver(targets, to, keeps_rejects ? in.size : count);
    return count;
}

size_t select(Plan& plan, Selection which, const par_array& in, List tested, const par_array& out,
              const par_op* op) {
    Table from = plan.operand("in", in);
    const Table to = plan.operand("out", out, Use::kWritten);
    require_same_types(to, from);
    const bool removes = which == Selection::kRemoveIf;
    const NodeId holds =
        plan.test(op, removes ? "drop" : "keep", plan.arguments("tested", tested.arrays, tested.count), from);
    const size_t size = from.known_size();
    if (which == Selection::kPartition) require_room_for_all("out", to.size, "in", size);
    plan.begin(InPlace::kAllowed);
    return compact(plan, from, removes ? plan.graph.apply("(x) => !x", {holds}) : holds, to,
                   Count::kOnlyReturned, which == Selection::kPartition);
}

size_t unique(Plan& plan, const par_array& keys, const par_array* values, const par_array& keys_out,
              const par_array* values_out) {
    Table key_table = plan.numbers("keys", keys);
    const Table keys_to = values != nullptr ? plan.optional_output("keys_out", keys_out, key_table.width())
                                            : plan.operand("out", keys_out, Use::kWritten);
    require_same_types(keys_to, key_table);
    Table value_table;
    Table values_to;
    if (values != nullptr) {
        value_table = plan.operand("values", *values);
        values_to = plan.operand("values_out", *values_out, Use::kWritten);
        require_same_types(values_to, value_table);
    }
    match_sizes(key_table, value_table);
    plan.begin(InPlace::kAllowed);
    return compact(plan, side_by_side(key_table, value_table), starts_run(plan, key_table),
                   side_by_side(keys_to, values_to));
}

Found find(Plan& plan, const par_array& in, const par_op* test, bool wanted) {
    Table table = plan.operand("in", in);
    if (test == nullptr) table.require_numbers();
    const NodeId holds =
        test != nullptr ? plan.test(test, "test", table, table) : plan.number(table.only_column());
    const size_t size = table.known_size();
    plan.begin();
    const size_t position = plan.first_where(wanted ? holds : plan.graph.apply("(x) => !x", {holds}), size);
    return {position, position != size};
}

}  // namespace libpar::views
