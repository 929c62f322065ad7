// Half floats, bools and the order of keys, as operations on a column's stored bits.
#pragma once

#include "par/sort.h"
#include "views/graph.h"

namespace libpar::views {

// These go between a type's storage_type and numbers.
NodeId decode(Graph& graph, NodeId stored, par_type type);
NodeId encode(Graph& graph, NodeId number, par_type type);

// Decodes one half float on the host.
float decode_half(const void* element, par_type type);

// Gives the rank of support/key_order.h, in the low bits of a u32 or u64.
NodeId rank_of(Graph& graph, NodeId stored, par_type type, par_order order);
// This is the inverse, for integers. It ignores the bits above the rank.
NodeId integer_of_rank(Graph& graph, NodeId rank, par_type type, par_order order);

}  // namespace libpar::views
