#include <bit>

#include "devices/composed/catalogue.h"
#include "devices/composed/ranks.h"
#include "request/builtins.h"

namespace libpar::composed {
namespace {

// A u64 holds a number's place from the bottom above its place from the top, each 0 for a NaN. Unlike
// ranks, these places tell the zeros apart, and can be turned back.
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

// The bins of par_histogram_even, and -1 for a number that is in none.
par_array even_bins(Steps& steps, const Request& request) {
    const size_t bins = request.outputs[0].size;
    const auto real = [](double value) { return par_value{std::bit_cast<uint64_t>(value), PAR_F64}; };
    return steps.transformed({"(x, low, high, bins) => x >= low && x <= high ? min((x - low) * bins / (high "
                              "- low), bins - 1) : -1",
                              {request.inputs[0]},
                              {real(request.low), real(request.high), real(static_cast<double>(bins))}},
                             request.size, Steps::position_type(bins));
}

void check_edges(Steps& steps, const par_array& edges) {
    const std::string text =
        concat("(edge, none, ", kRankParameters, ") => before = edge[i - 1]; ", is_nan("edge"),
               " || (i != 0 && ", rank("edge"), " < ", rank("before"), ") ? 2 * i : none");
    steps.check(
        {text, {as_bits(edges)}, with_rank_values({signed_value(kNoFault)}, edges.type, PAR_ASCENDING)},
        edges.size);
}

}  // namespace

void locate_extreme(Steps& steps, const Request& request) {
    const par_array& in = request.inputs[0];
    const par_array extreme = steps.temporary(1, in.type);
    steps.reduce(in, request.algorithm == Algorithm::kArgmin ? PAR_OP_MIN : PAR_OP_MAX, extreme);
    // An extreme is a NaN if there is any, and otherwise has an element's bits.
    const std::string text = concat("(x, extreme, last, ", kRankParameters, ") => x == extreme[0] || ",
                                    is_nan("x"), " ? i : last");
    const par_array position = steps.temporary(1, Steps::position_type(in.size));
    steps.reduce({text,
                  {as_bits(in), as_bits(extreme)},
                  with_rank_values({signed_value(in.size - 1)}, in.type, PAR_ASCENDING)},
                 in.size, {.builtin = PAR_OP_MIN}, position);
    steps.copy(position, request.outputs[0]);
}

void minmax(Steps& steps, const Request& request) {
    const par_array& in = request.inputs[0];
    if (in.size != 0 && size_of(in.type) <= sizeof(uint32_t))
        return minmax_in_one_word(steps, in, request.outputs[0]);
    for (const int32_t builtin : {PAR_OP_MIN, PAR_OP_MAX}) {
        const par_array out = subarray(request.outputs[0], builtin == PAR_OP_MIN ? 0 : 1, 1);
        if (in.size == 0) fill(steps, out, builtin_identity(builtin, in.type));
        steps.reduce(in, builtin, out);
    }
}

// Once the numbers are sorted, a bin's count is the distance between its edges among them.
void histogram(Steps& steps, const Request& request) {
    const size_t bins = request.outputs[0].size;
    const bool has_edges = request.inputs.size() > 1;
    if (has_edges) check_edges(steps, request.inputs[1]);
    const par_array sorted =
        has_edges ? steps.copied(request.inputs[0], request.inputs[0].type) : even_bins(steps, request);
    const par_array edges =
        has_edges ? request.inputs[1] : steps.transformed({"() => i"}, bins + 1, sorted.type);
    steps.sort({sorted}, PAR_ASCENDING);
    const par_array places = lower_bounds(steps, sorted, edges, PAR_ASCENDING);
    // The last bin holds its upper edge too.
    if (has_edges)
        steps.copy(upper_bounds(steps, sorted, subarray(edges, bins, 1), PAR_ASCENDING),
                   subarray(places, bins, 1));
    steps.copy(differences(steps, places), request.outputs[0]);
}

}  // namespace libpar::composed
