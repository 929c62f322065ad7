#include <bit>

#include "devices/composed/catalogue.h"
#include "devices/composed/ranks.h"

namespace libpar::composed {
namespace {

// An expression has no loops. Two passes of this many halvings search 2^32 keys.
constexpr size_t kHalvingsPerPass = 16;

// Each halving tries to pass `step` more keys. A needle passes those that it equals if `slack` is 1.
std::string search_text() {
    std::string text = concat("(passed, needle, sorted, size, step, slack, ", kRankParameters,
                              ") => wanted = ", rank("needle"), "; found = i64(passed); ");
    for (size_t halving = 0; halving < kHalvingsPerPass; ++halving) {
        text +=
            concat("next = found + (step >> ", halving, "); key = sorted[next - 1]; key = ", rank("key"),
                   "; found = next <= size && (key < wanted || (slack && key == wanted)) ? next : found; ");
    }
    return text + "found";
}

par_array bounds(Steps& steps, const par_array& sorted, const par_array& needles, par_order order,
                 int slack) {
    const par_array passed = steps.temporary(needles.size, Steps::position_type(sorted.size));
    fill(steps, passed, nullptr);
    const std::string text = search_text();
    for (size_t step = std::bit_floor(sorted.size); step != 0; step >>= kHalvingsPerPass) {
        steps.transform(
            {text,
             {passed, as_bits(needles), as_bits(sorted)},
             with_rank_values({signed_value(sorted.size), signed_value(step), signed_value(slack)},
                              sorted.type, order)},
            passed);
    }
    return passed;
}

}  // namespace

par_array lower_bounds(Steps& steps, const par_array& sorted, const par_array& needles, par_order order) {
    return bounds(steps, sorted, needles, order, 0);
}

par_array upper_bounds(Steps& steps, const par_array& sorted, const par_array& needles, par_order order) {
    return bounds(steps, sorted, needles, order, 1);
}

void search(Steps& steps, const Request& request) {
    const auto find = request.algorithm == Algorithm::kLowerBound ? lower_bounds : upper_bounds;
    steps.copy(find(steps, request.inputs[0], request.inputs[1], request.order), request.outputs[0]);
}

// An element's place is its own position, and the number of the other side's that go before it.
void merge(Steps& steps, const Request& request) {
    for (const size_t side : {0, 1}) {
        const par_array& own = request.inputs[side];
        const par_array others =
            (side == 0 ? lower_bounds : upper_bounds)(steps, request.inputs[1 - side], own, request.order);
        const par_array places = steps.transformed({"(others) => i + others", {others}}, own.size,
                                                   Steps::position_type(request.size));
        for (size_t column = 0; column < request.outputs.size(); ++column)
            scatter(steps, request.inputs[2 * column + side], places, request.outputs[column]);
    }
}

void top_k(Steps& steps, const Request& request) {
    const par_array& keys_out = request.outputs[0];
    const par_array& indices_out = request.outputs[1];
    const par_array first = subarray(steps.argsort(request.inputs[0], request.order), 0,
                                     std::max(keys_out.size, indices_out.size));
    if (indices_out.type != 0) steps.copy(first, indices_out);
    if (keys_out.type != 0) gather(steps, request.inputs[0], first, keys_out);
}

}  // namespace libpar::composed
