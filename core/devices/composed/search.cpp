// Binary search, and what is built on it: merges and histograms.
#include <bit>

#include "devices/composed/composed.h"
#include "devices/composed/ranks.h"
#include "request/even_edges.h"

namespace libpar::composed {
namespace {

// An expression has no loops, so the search is unrolled. Two passes of this many halvings search 2^32 keys.
constexpr size_t kHalvingsPerPass = 16;

// Each halving tries to skip `step` more keys. For an upper bound, `slack` is 1 and equal keys are skipped
// too.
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

// Once the numbers are sorted, a bin's count is the distance between the lower bounds of its edges.
void count_between(Steps& steps, const par_array& in, const par_array& edges, const par_array& counts) {
    if (steps.try_step({Scatter{.in = in, .out = counts, .edges = edges}}) && in.size != 0) return;
    const par_array sorted = steps.copied(in, in.type);
    steps.sort(sorted);
    const par_array places = bounds(steps, PAR_LOWER_BOUND, sorted, edges);
    // The last bin holds its upper edge too.
    steps.copy(bounds(steps, PAR_UPPER_BOUND, sorted, subarray(edges, counts.size, 1)),
               subarray(places, counts.size, 1));
    steps.copy(adjacent_differences(steps, places), counts);
}

}  // namespace

par_array bounds(Steps& steps, par_bound bound, const par_array& sorted, const par_array& needles,
                 par_order order) {
    const par_array passed = steps.temporary(needles.size, position_type(sorted.size));
    fill(steps, passed, nullptr);
    const std::string text = search_text();
    for (size_t step = std::bit_floor(sorted.size); step != 0; step >>= kHalvingsPerPass) {
        steps.transform({text,
                         {passed, as_bits(needles), as_bits(sorted)},
                         with_rank_values({signed_value(sorted.size), signed_value(step),
                                           signed_value(bound == PAR_UPPER_BOUND)},
                                          sorted.type, order)},
                        passed);
    }
    return passed;
}

void run(Steps& steps, const Search& search) {
    steps.copy(bounds(steps, search.bound, search.sorted.array(), search.needles.array(), search.order),
               search.out.array());
}

// An element's place is its own position plus the number of the other side's elements that go before it.
void run(Steps& steps, const Merge& merge) {
    for (const size_t side : {0, 1}) {
        const par_array& own = merge.keys[side].array();
        const par_array others = bounds(steps, side == 0 ? PAR_LOWER_BOUND : PAR_UPPER_BOUND,
                                        merge.keys[1 - side].array(), own, merge.order);
        const par_array places =
            steps.transformed({"(others) => i + others", {others}}, own.size, position_type(merge.size()));
        scatter(steps, own, places, merge.keys_out.array());
        if (merge.values_out) scatter(steps, merge.values[side].array(), places, merge.values_out.array());
    }
}

void histogram(Steps& steps, const Scatter& histogram) {
    const par_array& in = histogram.in.array();
    const par_array& counts = histogram.out.array();
    if (histogram.edges) return count_between(steps, in, histogram.edges.array(), counts);
    std::vector<AnyNumber> edges(counts.size + 1);
    const size_t used = write_even_edges(histogram, edges.data());
    fill(steps, subarray(counts, used, counts.size - used), nullptr);
    if (used != 0)
        count_between(steps, in, steps.copied(packed_array(edges.data(), used + 1, in.type), in.type),
                      subarray(counts, 0, used));
}

}  // namespace libpar::composed
