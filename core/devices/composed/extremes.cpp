#include "devices/composed/composed.h"
#include "devices/composed/ranks.h"
#include "request/builtins.h"

namespace libpar::composed {
namespace {

// One reduce finds both extremes: a u64 holds a number's place in ascending order and in descending order,
// each 0 for a NaN. Unlike ranks, these places tell -0 from +0, and can be decoded.
void minmax_in_one_word(Steps& steps, const par_array& in, const par_array& out) {
    const Values values = with_rank_values({}, in.type, PAR_ASCENDING);
    const par_array both = steps.temporary(1, PAR_U64);
    const std::string encode =
        concat("(x, ", kRankParameters, ") => place = x ^ (x & negative ? ones : flip); ", is_nan("x"),
               " ? 0 : place << 32 | (place ^ ones)");
    const Operation least_halves = fit_own_expression(
        "(a, b) => min(a >> 32, b >> 32) << 32 | min(u32(a), u32(b))", std::array{both, both}, {}, PAR_U64);
    steps.reduce({encode, {as_bits(in)}, values}, in.size, least_halves, both);
    const std::string decode = concat("(both, ", kRankParameters,
                                      ") => place = i == 0 ? both[0] >> 32 : u32(both[0]) ^ ones; place ^ "
                                      "(~place & negative ? ones : flip)");
    steps.transform({decode, {both}, values}, as_bits(out));
}

}  // namespace

void find_extreme(Steps& steps, const Fold& fold) {
    const par_array& in = fold.in.array();
    const par_array extreme = steps.temporary(1, in.type);
    steps.reduce(in, fold.combine.builtin, extreme);
    // An extreme is a NaN if there is any, and otherwise has an element's bits.
    const std::string text = concat("(x, extreme, last, ", kRankParameters, ") => x == extreme[0] || ",
                                    is_nan("x"), " ? i : last");
    const par_array position = steps.temporary(1, position_type(in.size));
    steps.reduce({text,
                  {as_bits(in), as_bits(extreme)},
                  with_rank_values({signed_value(in.size - 1)}, in.type, PAR_ASCENDING)},
                 in.size, {.builtin = PAR_OP_MIN}, position);
    steps.copy(position, fold.out.array());
}

void min_and_max(Steps& steps, const Fold& fold) {
    const par_array& in = fold.in.array();
    if (in.size != 0 && size_of(in.type) <= sizeof(uint32_t))
        return minmax_in_one_word(steps, in, fold.out.array());
    for (const int32_t builtin : {PAR_OP_MIN, PAR_OP_MAX}) {
        const par_array out = subarray(fold.out.array(), builtin == PAR_OP_MIN ? 0 : 1, 1);
        if (in.size == 0) fill(steps, out, builtin_identity(builtin, in.type));
        steps.reduce(in, builtin, out);
    }
}

}  // namespace libpar::composed
