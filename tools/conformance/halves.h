// The reference for half floats and bools. It works on values, where libpar works on bits.
#pragma once

#include "conformance/column.h"

namespace conformance {

// The type in which a column's elements are computed.
constexpr par_type arithmetic_type(par_type type) {
    if (type == PAR_BOOL) return PAR_U8;
    return is_half(type) ? par_type{PAR_F32} : type;
}

float half_value(par_type type, const std::byte* element);

// Half floats become f32, and bools u8.
Column widened(const Column& column);

Column rounded_to_halves(const Column& singles, par_type type);
Column truth_values(const Column& doubles);

}  // namespace conformance
