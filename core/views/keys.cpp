#include "views/keys.h"

#include <bit>

#include "views/encodings.h"

namespace libpar::views {
namespace {

par_order order_of(const Column& key, par_order order) {
    return key.is_descending == (order == PAR_DESCENDING) ? PAR_ASCENDING : PAR_DESCENDING;
}

NodeId before(Graph& graph) { return graph.apply("() => i - 1", {}); }

// No type holds both a negative number and every u64.
void require_not_negative(Plan& plan, const Column& keys, const Column& others) {
    plan.defer([&plan, keys, others] {
        // A column that has no size of its own is a constant or counts up.
        const size_t size = keys.size != PAR_ANY_SIZE ? keys.size : 1;
        if (const size_t position = plan.first_where(plan.graph.apply("(x) => x < 0", {*keys.value}), size);
            position != size)
            reject(keys.name, '[', position, "] is negative, but ", others.name,
                   " is u64; give both one type");
    });
}

}  // namespace

Ranks ranks_of(Plan& plan, const Table& keys, par_order order) {
    Ranks ranks;
    for (const Column& key : keys.columns)
        ranks.push_back(rank_of(plan.graph, *key.value, key.type, order_of(key, order)));
    return ranks;
}

Ranks at(Graph& graph, Ranks ranks, NodeId position) {
    for (NodeId& rank : ranks) rank = graph.at(rank, position);
    return ranks;
}

NodeId goes_before(Graph& graph, const Ranks& a, const Ranks& b) {
    NodeId result = graph.apply("(a, b) => a < b", {a.back(), b.back()});
    for (size_t k = a.size() - 1; k-- > 0;)
        result = graph.apply("(a, b, later) => a == b ? later : a < b", {a[k], b[k], result});
    return result;
}

NodeId are_equal(Graph& graph, const Ranks& a, const Ranks& b) {
    NodeId result = graph.apply("(a, b) => a == b", {a[0], b[0]});
    for (size_t k = 1; k < a.size(); ++k)
        result = graph.apply("(a, b, earlier) => earlier & (a == b)", {a[k], b[k], result});
    return result;
}

NodeId starts_run(Plan& plan, const Table& keys) {
    const Ranks own = ranks_of(plan, keys, PAR_ASCENDING);
    return plan.graph.apply("(continues) => !continues || i == 0",
                            {are_equal(plan.graph, own, at(plan.graph, own, before(plan.graph)))});
}

size_t first_descent(Plan& plan, const Table& keys, par_order order) {
    const Ranks own = ranks_of(plan, keys, order);
    const NodeId descends = goes_before(plan.graph, own, at(plan.graph, own, before(plan.graph)));
    return plan.first_where(plan.graph.apply("(descends) => descends && i != 0", {descends}), keys.size);
}

std::vector<NodeId> words_of(Plan& plan, const Table& keys, par_order order) {
    std::vector<NodeId> words;
    size_t used = 0;
    for (size_t k = 0; const NodeId rank : ranks_of(plan, keys, order)) {
        const size_t bytes = size_of(keys.columns[k++].type);
        if (words.empty() || used + bytes > sizeof(uint64_t)) {
            words.push_back(rank);
            used = bytes;
            continue;
        }
        used += bytes;
        const NodeId high = plan.graph.convert(words.back(), used > sizeof(uint32_t) ? PAR_U64 : PAR_U32);
        words.back() =
            plan.graph.apply(concat("(high, low) => (high << ", 8 * bytes, ") | low"), {high, rank});
    }
    return words;
}

Table keys_of_word(Plan& plan, NodeId word, Table keys, par_order order) {
    size_t shift = 0;
    for (size_t k = keys.width(); k-- > 0; shift += 8 * size_of(keys.columns[k].type)) {
        Column& key = keys.columns[k];
        const NodeId rank = shift == 0 ? word : plan.graph.apply(concat("(word) => word >> ", shift), {word});
        key = {key.name,
               key.type,
               key.size,
               {},
               integer_of_rank(plan.graph, rank, key.type, order_of(key, order))};
    }
    return keys;
}

void make_comparable(Plan& plan, Table& a, Table& b) {
    require_same_types(b, a);
    for (size_t k = 0; k < a.width(); ++k) {
        Column& x = a.columns[k];
        Column& y = b.columns[k];
        // The common type changes neither's values, where a narrower one would make different keys equal.
        if (x.type != y.type) {
            const par_type p = arithmetic_type(x.type);
            const par_type q = arithmetic_type(y.type);
            const par_type common =
                is_float(p) || is_float(q) ? par_type{PAR_F64} : std::max<par_type>({p, q, PAR_I64});
            if (common == PAR_U64 && is_signed(p)) require_not_negative(plan, x, y);
            if (common == PAR_U64 && is_signed(q)) require_not_negative(plan, y, x);
            x = plan.converted(x, common);
            y = plan.converted(y, common);
        }
        x.is_descending = y.is_descending = x.is_descending || y.is_descending;
    }
}

// This is an LSD radix sort whose digits are words.
par_array sorted_order(Plan& plan, const Table& keys, par_order order, const Source& offsets, size_t limit) {
    std::vector<NodeId> words = words_of(plan, keys, order);
    const bool is_top_k = words.size() == 1 && limit < keys.size;
    const par_array positions = plan.temporary(is_top_k ? limit : keys.size, position_type(keys.size));
    const Table column = Plan::table_of(plan.column_of(positions));
    if (offsets) {
        plan.write(Plan::table_of(plan.column_of(plan.graph.index(), keys.size)), column);
    } else {
        const par_array last = plan.stored(plan.column_of(words.back(), keys.size));
        plan.run({Sort{.in = last, .indices = positions, .is_top_k = is_top_k}});
        words.pop_back();
    }
    if (words.empty()) return positions;
    const par_array room = plan.temporary(keys.size, PAR_U64);
    for (; !words.empty(); words.pop_back()) {
        const NodeId word = plan.graph.at(words.back(), *column.columns[0].value);
        const par_array digits{room.data, keys.size, 0, plan.graph.type(word), room.space};
        if (keys.size != 0) plan.run({Map{.in = plan.graph.source(word, keys.size), .out = digits}});
        plan.run({Sort{.keys = digits, .values = positions, .offsets = offsets}});
    }
    return positions;
}

NodeId bounds(Plan& plan, const Table& sorted, const Table& needles, par_bound bound, par_order order) {
    Graph& graph = plan.graph;
    const Column& key = sorted.columns[0];
    if (sorted.width() == 1 && needles.columns[0].is_stored() && !is_half(key.type)) {
        const par_array found = plan.temporary(needles.size, position_type(sorted.size));
        plan.run({Search{.sorted = *key.array,
                         .needles = *needles.columns[0].array,
                         .out = found,
                         .bound = bound,
                         .order = order_of(key, order)}});
        return graph.convert(graph.input(found), PAR_I64);
    }
    // The binary search is unrolled, and so fuses with the needles. Rounding its steps up leaves few kernels.
    constexpr size_t kStepMultiple = 4;
    const Ranks keys = ranks_of(plan, sorted, order);
    const Ranks wanted = ranks_of(plan, needles, order);
    const NodeId size = graph.bound(sorted.size);
    NodeId found = graph.literal(0);
    for (size_t bit = std::min<size_t>(round_up(std::bit_width(sorted.size), kStepMultiple), 62);
         bit-- > 0;) {
        const NodeId last = graph.apply("(found, skipped) => found + skipped",
                                        {found, graph.literal((int64_t{1} << bit) - 1)});
        const Ranks tried = at(graph, keys, last);
        const NodeId passes = bound == PAR_LOWER_BOUND
                                  ? goes_before(graph, tried, wanted)
                                  : graph.apply("(x) => !x", {goes_before(graph, wanted, tried)});
        found = graph.apply("(found, last, size, passes) => last < size && passes ? last + 1 : found",
                            {found, last, size, passes});
    }
    return found;
}

}  // namespace libpar::views
