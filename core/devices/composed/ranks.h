// The ranks of support/key_order.h as expression text. It works on a key's bits, so all keys of one width
// share a kernel, whatever their type and order, and the device needs no floating point.
#pragma once

#include "devices/composed/steps.h"

namespace libpar::composed {

// An expression that uses `rank` or `is_nan` must end its parameter list with these.
inline constexpr std::string_view kRankParameters = "ones, negative, infinity, flip";

// Returns `first`, followed by the values of kRankParameters.
Values with_rank_values(Values first, par_type type, par_order order);

// `bits` is the text that reads a key from an input that was passed through as_bits.
std::string is_nan(std::string_view bits);
std::string rank(std::string_view bits);

}  // namespace libpar::composed
