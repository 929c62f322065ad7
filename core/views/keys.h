// Tuples of keys compare column by column, each by its rank.
#pragma once

#include "views/plan.h"

namespace libpar::views {

// There is a rank for each column.
using Ranks = std::vector<NodeId>;

Ranks ranks_of(Plan& plan, const Table& keys, par_order order);
Ranks at(Graph& graph, Ranks ranks, NodeId position);
NodeId goes_before(Graph& graph, const Ranks& a, const Ranks& b);
NodeId are_equal(Graph& graph, const Ranks& a, const Ranks& b);

// Gives 1 for the first key of each run, and else 0.
NodeId starts_run(Plan& plan, const Table& keys);
// Gives the position of the first key that goes before the one before it, or else the keys' size.
size_t first_descent(Plan& plan, const Table& keys, par_order order);

// Packs the ranks into as few unsigned words as they fit in. The first word is the most significant.
std::vector<NodeId> words_of(Plan& plan, const Table& keys, par_order order);
// This is the inverse, for integers that fit in one word.
Table keys_of_word(Plan& plan, NodeId word, Table keys, par_order order);

// Converts the computed columns of either to the other's types. Both get the directions that either has.
void make_comparable(Plan& plan, Table& a, Table& b);

// Gives a stable sort's positions, whole or by segment. With a `limit`, only that many may be given.
par_array sorted_order(Plan& plan, const Table& keys, par_order order, const Source& offsets = {},
                       size_t limit = SIZE_MAX);
// Gives each needle's lower or upper bound, as an i64. `sorted` is stored.
NodeId bounds(Plan& plan, const Table& sorted, const Table& needles, par_bound bound, par_order order);

}  // namespace libpar::views
