#include "devices/composed/ranks.h"

namespace libpar::composed {

Values with_rank_values(Values first, par_type type, par_order order) {
    const uint64_t ones = all_ones(type);
    const uint64_t sign = ones ^ (ones >> 1);
    const uint64_t infinity = type == PAR_F32 ? 0x7f800000 : type == PAR_F64 ? 0x7ff0000000000000 : ones;
    const uint64_t flip =
        (is_float(type) || is_signed(type) ? sign : 0) ^ (order == PAR_DESCENDING ? ones : 0);
    for (const uint64_t value : {ones, is_float(type) ? sign : 0, infinity, flip})
        first.push_back(unsigned_value(value));
    return first;
}

std::string is_nan(std::string_view bits) { return concat("((", bits, " & ~negative) > infinity)"); }

std::string rank(std::string_view bits) {
    return concat('(', is_nan(bits), " ? ones : ((", bits, " & negative ? negative - ", bits, " : ", bits,
                  ") ^ flip) & ones)");
}

}  // namespace libpar::composed
