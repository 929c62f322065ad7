#include "host/sort/strategies.h"

namespace libpar::host {
namespace {

// Unsorted input nearly always shows within this many keys, which are checked before any thread is woken.
constexpr size_t kProbedKeys = 16;
// So few pairs are checked faster in one pass, without that probe.
constexpr size_t kMostUnprobedPairs = 128;

enum class Neighbours : uint8_t { kNeverDescend, kAlwaysDescend };

bool all_neighbours(const SortJob& job, const Team& team, par_order order, Neighbours wanted) {
    const auto hold = [&](Span pairs) {
        const size_t descents = job.kernels.count_descents(
            {job.keys.at(SortBuffer::kInput, pairs.first), pairs.count + 1, order});
        return descents == (wanted == Neighbours::kAlwaysDescend ? pairs.count : 0);
    };
    const size_t pairs = job.size - 1;
    if (pairs <= kMostUnprobedPairs) return hold({0, pairs});
    if (!hold({0, kProbedKeys})) return false;
    return team.all_pieces(pairs, kSortElementsPerThread,
                           [&](Span part, uint32_t /*worker*/) { return hold(part); });
}

// Swaps `front` with the range that mirrors it.
void swap_with_mirror(const Column& column, size_t total, Span front) {
    std::byte* low = column.at(SortBuffer::kOutput, front.first);
    std::byte* high = column.at(SortBuffer::kOutput, total - 1 - front.first);
    with_element_size(column.element_size, [=](auto size) {
        for (size_t j = 0; j < front.count; ++j) {
            if constexpr (std::is_same_v<decltype(size), size_t>) {
                std::swap_ranges(low + j * size, low + (j + 1) * size, high - j * size);
            } else {
                using Element = std::array<std::byte, size>;
                const auto kept = load<Element>(low + j * size);
                store(low + j * size, load<Element>(high - j * size));
                store(high - j * size, kept);
            }
        }
    });
}

void reverse(const SortJob& job, const Team& team) {
    team.for_each_piece(job.is_argsort ? job.size : job.size / 2, kSortElementsPerThread,
                        [&](Span part, uint32_t /*worker*/) {
                            if (job.is_argsort) {
                                const size_t highest = job.size - 1 - part.first;
                                return job.write_positions(job.values.at(SortBuffer::kOutput, part.first),
                                                           part.count, [=](size_t j) { return highest - j; });
                            }
                            swap_with_mirror(job.keys, job.size, part);
                            if (job.has_values()) swap_with_mirror(job.values, job.size, part);
                        });
}

}  // namespace

bool finish_if_presorted(const SortJob& job, const Team& team) {
    if (all_neighbours(job, team, job.order, Neighbours::kNeverDescend)) {
        job.move_to_output(team, SortBuffer::kInput, {0, job.size});
        return true;
    }
    // Reversing swaps equal keys, which breaks stability unless they are integers without values.
    const bool ties_show = job.has_values() || is_float(job.key_type);
    const par_order other_order = job.order == PAR_ASCENDING ? PAR_DESCENDING : PAR_ASCENDING;
    const bool reversed = ties_show ? all_neighbours(job, team, job.order, Neighbours::kAlwaysDescend)
                                    : all_neighbours(job, team, other_order, Neighbours::kNeverDescend);
    if (reversed) reverse(job, team);
    return reversed;
}

}  // namespace libpar::host
