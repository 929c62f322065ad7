#include "host/search/search.h"

#include "host/move/batches.h"
#include "support/key_order.h"

namespace libpar::host {
namespace {

// Several branchless binary searches take each step together, so that their cache misses overlap.
template <class T>
void search_in_step(const par_array& sorted, BitsOf<T> flip, par_bound bound, uint64_t* ranks, size_t count) {
    const auto* const keys = static_cast<const std::byte*>(sorted.data);
    const ptrdiff_t stride = stride_of(sorted);
    const auto rank_at = [=](ptrdiff_t offset) {
        return Rank<T>::rank_of(load<BitsOf<T>>(keys + offset), flip);
    };
    const uint64_t below = bound == PAR_LOWER_BOUND ? 1 : 0;
    std::array<ptrdiff_t, kSearchesInStep> offsets{};
    std::array<uint64_t, kSearchesInStep> places{};
    for (size_t length = sorted.size; length > 1;) {
        const size_t half = length / 2;
        length -= half;
        const ptrdiff_t step = static_cast<ptrdiff_t>(half) * stride;
        const ptrdiff_t next_step = static_cast<ptrdiff_t>(length / 2) * stride;
        for (size_t j = 0; j < count; ++j) {
            const uint64_t passes = 0 - uint64_t{rank_at(offsets[j] + step) <= ranks[j] - below};
            offsets[j] += step & static_cast<ptrdiff_t>(passes);
            places[j] += half & passes;
            __builtin_prefetch(keys + offsets[j] + next_step);
        }
    }
    for (size_t j = 0; j < count; ++j)
        ranks[j] = ranks[j] < below ? 0 : places[j] + (rank_at(offsets[j]) <= ranks[j] - below ? 1 : 0);
}

template <class T>
void search_all(const par_array& sorted, par_order order, par_bound bound, uint64_t* ranks, size_t count) {
    using Unsigned = std::conditional_t<std::is_integral_v<T>, BitsOf<T>, T>;
    for (size_t first = 0; first < count; first += kSearchesInStep)
        search_in_step<Unsigned>(sorted, Rank<T>::flip_for(order), bound, ranks + first,
                                 std::min(kSearchesInStep, count - first));
}

}  // namespace

void find_bounds(const par_array& sorted, par_order order, par_bound bound, uint64_t* ranks, size_t count) {
    static constexpr auto kSearches = per_type([]<class T>(T /*zero*/) { return &search_all<T>; });
    if (sorted.size == 0) return void(std::fill_n(ranks, count, 0));
    kSearches[sorted.type](sorted, order, bound, ranks, count);
}

void search(const Host& host, const Search& search) {
    const par_array& sorted = search.sorted.array();
    const Team team =
        team_for_traffic(host, search.size(), sizeof(uint64_t) * std::bit_width(2 * sorted.size + 1));
    team.for_each_piece(search.size(), kBatchElements, [&](Span batch, uint32_t /*worker*/) {
        WordBatch ranks;
        load_ranks(host, subarray(search.needles.array(), batch), search.order, ranks.data());
        find_bounds(sorted, search.order, search.bound, ranks.data(), batch.count);
        store_indices(ranks.data(), subarray(search.out.array(), batch));
    });
}

}  // namespace libpar::host
