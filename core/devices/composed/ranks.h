// The ranks of support/key_order.h in expressions. They work on a key's bits, so keys of one width share a kernel
// whatever their type and order, and a device needs no floats for them.
#pragma once

#include "devices/composed/steps.h"

namespace libpar::composed {

// The last parameters of an expression that uses `rank` or `is_nan`.
inline constexpr std::string_view kRankParameters = "ones, negative, infinity, flip";

// `first`, and then the values for those.
Values with_rank_values(Values first, par_type type, par_order order);

// `bits` is a name, or a read, of an input that is given as_bits.
std::string is_nan(std::string_view bits);
std::string rank(std::string_view bits);

}  // namespace libpar::composed
