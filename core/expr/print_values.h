// Prints the operations that have no effect as C expressions. Node k is the variable vk.
#pragma once

#include "expr/tree.h"

namespace libpar::expr {

inline std::string c_type(par_type type) { return concat("par_", type_name(type)); }
inline size_t bits_in(par_type type) { return 8 * size_of(type); }

// These give the test that the index is in the range of the node's array, and that element's address.
std::string is_in_range(const Node& node, const std::string& index);
std::string address_of(const Node& node, const std::string& index);

// `operands` have the C names of the node's, and the first has `operand_type`.
std::string print_value(const Node& node, std::vector<std::string> operands, par_type operand_type);

}  // namespace libpar::expr
