// Searches, merges and set operations.
#include "routing/submit.h"
#include "views/keys.h"
#include "views/lowered.h"

namespace libpar::views {
namespace {

// A search reads its keys many times over.
Table searchable(Plan& plan, const Table& keys) {
    return std::ranges::all_of(keys.columns, &Column::is_stored) ? keys : plan.copied(keys);
}

NodeId has_key_at(Plan& plan, const Table& sorted, NodeId position, const Table& needles) {
    Graph& graph = plan.graph;
    const NodeId is_equal = are_equal(graph, at(graph, ranks_of(plan, sorted, PAR_ASCENDING), position),
                                      ranks_of(plan, needles, PAR_ASCENDING));
    return graph.apply("(is_equal, position, size) => is_equal && position < size",
                       {is_equal, position, graph.bound(sorted.size)});
}

void require_sorted(Plan& plan, const Table& keys, par_order order) {
    const size_t position = first_descent(plan, keys, order);
    if (position != keys.size)
        throw DataCheck{.kind = DataCheck::Kind::kOrder,
                        .array = packed_array(nullptr, keys.size, 0),
                        .name = keys.name.c_str(),
                        .order = order}
            .error(fault_at(position));
}

// Keys that differ only in their fractions would come out as duplicates.
void require_to_keep_fractions(const Table& out, const Table& keys) {
    for (size_t k = 0; k < out.width(); ++k) {
        const Column& column = out.columns[k];
        if (is_float(arithmetic_type(keys.columns[k].type)) && is_integer(arithmetic_type(column.type)))
            reject(column.name, " is ", type_name(column.type),
                   ", but the keys are compared as floats; give them one type");
    }
}

Table joined(Plan& plan, const Table& a, const Table& b, const std::vector<par_type>& types) {
    Table both = plan.temporaries(types, a.size + b.size);
    plan.write(a, both);
    plan.write(b, plan.slice(both, a.size, b.size));
    for (size_t k = 0; k < a.width(); ++k) both.columns[k].is_descending = a.columns[k].is_descending;
    return both;
}

// Gives the positions of the stable merge of the first `split` keys and the rest.
NodeId merged_order(Plan& plan, const Table& keys, size_t split, par_order order) {
    const std::vector<NodeId> words = words_of(plan, keys, order);
    if (words.size() > 1) return plan.graph.input(sorted_order(plan, keys, order));
    const NodeId index = plan.graph.convert(plan.graph.index(), position_type(keys.size));
    const Table in =
        plan.copied({"", {plan.column_of(words[0], keys.size), plan.column_of(index, keys.size)}, keys.size});
    const Table a = plan.slice(in, 0, split);
    const Table b = plan.slice(in, split, keys.size - split);
    const Table out = plan.temporaries(in.types(), keys.size);
    plan.run({Merge{.keys = {*a.columns[0].array, *b.columns[0].array},
                    .values = {*a.columns[1].array, *b.columns[1].array},
                    .keys_out = *out.columns[0].array,
                    .values_out = *out.columns[1].array}});
    return *out.columns[1].value;
}

// The n-th of equal keys is matched if the other side has at least n of them.
NodeId is_matched(Plan& plan, const Table& own, const Table& other, par_order order) {
    const NodeId partner = plan.graph.apply(
        "(own, other) => other + (i - own)",
        {bounds(plan, own, own, PAR_LOWER_BOUND, order), bounds(plan, other, own, PAR_LOWER_BOUND, order)});
    return has_key_at(plan, other, partner, own);
}

NodeId is_unmatched(Plan& plan, const Table& own, const Table& other, par_order order) {
    return plan.graph.apply("(x) => !x", {is_matched(plan, own, other, order)});
}

Table unmatched_keys(Plan& plan, const Table& own, const Table& other, par_order order) {
    Table room = plan.temporaries(own.types(), own.size);
    for (size_t k = 0; k < own.width(); ++k) room.columns[k].is_descending = own.columns[k].is_descending;
    return plan.slice(room, 0,
                      compact(plan, own, is_unmatched(plan, own, other, order), room, Count::kNeeded));
}

bool is_plain_column(const Table& keys) {
    const Column& first = keys.columns[0];
    return keys.width() == 1 && first.is_stored() && is_number(first.type) && !first.is_descending;
}

}  // namespace

void search(Plan& plan, std::optional<par_bound> bound, const par_array& sorted, const par_array& needles,
            const par_array& out, par_order order) {
    Table keys = plan.numbers("sorted", sorted);
    Table wanted = plan.numbers("needles", needles);
    Table to = plan.numbers("out", out, Use::kWritten);
    make_comparable(plan, keys, wanted);
    match_sizes(to, wanted);
    to.only_column();
    keys.known_size();
    if (bound) to.require_to_hold("index", keys.size);
    checked_order(order);
    plan.begin();
    keys = searchable(plan, keys);
    const NodeId found = bounds(plan, keys, wanted, bound.value_or(PAR_LOWER_BOUND), order);
    plan.write(Plan::table_of(plan.column_of(bound ? found : has_key_at(plan, keys, found, wanted), to.size)),
               to);
}

void merge(Plan& plan, std::span<const par_array, 3> keys, std::span<const par_array> values,
           par_order order) {
    const bool has_values = !values.empty();
    Table a = plan.numbers(has_values ? "a_keys" : "a", keys[0]);
    Table b = plan.numbers(has_values ? "b_keys" : "b", keys[1]);
    Table to = plan.operand(has_values ? "keys_out" : "out", keys[2], Use::kWritten);
    Table a_values = has_values ? plan.operand("a_values", values[0]) : Table{};
    Table b_values = has_values ? plan.operand("b_values", values[1]) : Table{};
    Table values_to = has_values ? plan.operand("values_out", values[2], Use::kWritten) : Table{};
    for (const Table* side : {&a, &b}) require_same_types(to, *side);
    for (const Table* side : {&a_values, &b_values}) require_same_types(values_to, *side);
    make_comparable(plan, a, b);
    require_to_keep_fractions(to, a);
    const size_t size = match_sizes(a_values, a) + match_sizes(b_values, b);
    for (Table* out : {&to, &values_to}) out->require_size(size, "the merge");
    checked_order(order);
    plan.begin();
    for (const Table* side : {&a, &b}) require_sorted(plan, *side, order);
    const Table both = joined(plan, a, b, a.types());
    const Table from = side_by_side(both, joined(plan, a_values, b_values, values_to.types()));
    plan.write(plan.permuted(from, merged_order(plan, both, a.size, order), size),
               side_by_side(to, values_to));
}

size_t set_operation(Plan& plan, uint64_t keeps, const par_array& a, const par_array& b, const par_array& out,
                     par_order order) {
    Table first = plan.numbers("a", a);
    Table second = plan.numbers("b", b);
    const Table to = plan.operand("out", out, Use::kWritten);
    for (const Table* side : {&first, &second}) require_same_types(to, *side);
    make_comparable(plan, first, second);
    require_to_keep_fractions(to, first);
    for (const Table* side : {&first, &second}) side->known_size();
    checked_order(order);
    plan.begin();
    if (plan.backend_can(PAR_CAN_SETS) && is_plain_column(first) && is_plain_column(second) &&
        is_plain_column(to)) {
        size_t count = 0;
        const par_array results =
            subarray(*to.columns[0].array, 0, std::min(to.size, first.size + second.size));
        plan.run({Merge{.keys = {Source(*first.columns[0].array, "a"), Source(*second.columns[0].array, "b")},
                        .keys_out = {results, "out"},
                        .order = order,
                        .count = &count,
                        .keeps = keeps}},
                 Count::kOnlyReturned);
        return count;
    }
    for (Table* side : {&first, &second}) {
        require_sorted(plan, *side, order);
        *side = searchable(plan, *side);
    }
    if (keeps == PAR_KEEP_PAIRED) return compact(plan, first, is_matched(plan, first, second, order), to);
    if (keeps == PAR_KEEP_REST_OF_A)
        return compact(plan, first, is_unmatched(plan, first, second, order), to);
    const Table left = (keeps & PAR_KEEP_PAIRED) != 0 ? first : unmatched_keys(plan, first, second, order);
    const Table both = joined(plan, left, unmatched_keys(plan, second, first, order), first.types());
    if (both.size > to.size) throw LackOfRoom("out", to.size, both.size);
    plan.write(plan.permuted(both, merged_order(plan, both, left.size, order), both.size), to);
    return both.size;
}

}  // namespace libpar::views
