#include "devices/composed/ranks.h"

#include "support/key_order.h"

namespace libpar::composed {

Values with_rank_values(Values first, par_type type, par_order order) {
    const auto constants = per_type([order]<class T>(T /*zero*/) -> std::array<uint64_t, 4> {
        using R = Rank<T>;
        return {R::kAllOnes, R::kFloat ? R::kSign : 0U, R::kInfinity, R::flip_for(order)};
    });
    for (const uint64_t value : constants[type]) first.push_back(unsigned_value(value));
    return first;
}

std::string is_nan(std::string_view bits) { return concat("((", bits, " & ~negative) > infinity)"); }

std::string rank(std::string_view bits) {
    return concat('(', is_nan(bits), " ? ones : ((", bits, " & negative ? negative - ", bits, " : ", bits,
                  ") ^ flip) & ones)");
}

}  // namespace libpar::composed
