#include <numeric>

#include "host/sort/strategies.h"

namespace libpar::host {
namespace {

template <class Key>
class CountingSort {
public:
    CountingSort(const SortJob& job, const Team& team)
        : scratch_(job.host.scratch,
                   (team.limited_to(job.size / kKeyCount).size() * kTables + 1) * kKeyCount * sizeof(size_t)),
          job_(job),
          team_(team.limited_to(job.size / kKeyCount)),
          keys_(reinterpret_cast<Key*>(job.keys.at(SortBuffer::kOutput, 0))),
          flip_(static_cast<Key>(job.kernels.rank(std::array<std::byte, sizeof(Key)>{}.data(), job.order))),
          ends_(reinterpret_cast<size_t*>(scratch_.data())) {}

    void run() {
        team_.for_each(team_.size(), [&](size_t stripe, uint32_t /*worker*/) { count(stripe); });
        team_.for_each_piece(kKeyCount, kRanksPerPiece,
                             [&](Span ranks, uint32_t /*worker*/) { add_tables(ranks); });
        std::inclusive_scan(ends_, ends_ + kKeyCount, ends_);
        team_.for_each_piece(job_.size, kKeysPerPiece, [&](Span part, uint32_t /*worker*/) { write(part); });
    }

private:
    static constexpr size_t kKeyCount = size_t{1} << (8 * sizeof(Key));
    // A thread takes this many counters at a time to add up, and this many keys to write.
    static constexpr size_t kRanksPerPiece = size_t{4} << 10;
    static constexpr size_t kKeysPerPiece = size_t{64} << 10;
    // Neighbouring keys use different tables, so that equal ones do not wait for each other's store.
    static constexpr size_t kTables = sizeof(Key) == 1 ? 4 : 1;

    size_t* table(size_t index) const { return ends_ + (index + 1) * kKeyCount; }

    void count(size_t stripe) const {
        size_t* counts = table(stripe * kTables);
        std::fill_n(counts, kTables * kKeyCount, 0);
        const Key* keys = keys_ + job_.size / team_.size() * stripe;
        const Key* end = stripe + 1 == team_.size() ? keys_ + job_.size : keys + job_.size / team_.size();
        for (; end - keys >= static_cast<ptrdiff_t>(kTables); keys += kTables) {
            for (size_t k = 0; k < kTables; ++k) ++counts[k * kKeyCount + keys[k]];
        }
        for (; keys != end; ++keys) ++counts[*keys];
    }

    void add_tables(Span ranks) const {
        std::fill_n(ends_ + ranks.first, ranks.count, 0);
        for (size_t index = 0; index < team_.size() * kTables; ++index) {
            const size_t* counts = table(index);
            for (size_t rank = ranks.first; rank < ranks.end(); ++rank) ends_[rank] += counts[rank ^ flip_];
        }
    }

    void write(Span part) const {
        size_t rank = std::upper_bound(ends_, ends_ + kKeyCount, part.first) - ends_;
        for (size_t first = part.first; first < part.end(); ++rank) {
            const size_t end = std::min(ends_[rank], part.end());
            std::fill(keys_ + first, keys_ + end, static_cast<Key>(rank ^ flip_));
            first = end;
        }
    }

    Scratch scratch_;
    const SortJob& job_;
    Team team_;
    Key* keys_;
    Key flip_;      // an integer's rank is its bits XOR the rank of 0
    size_t* ends_;  // where each rank's run ends in the output
};

}  // namespace

bool suits_counting_sort(const SortJob& job) {
    const size_t key_bytes = job.keys.element_size;
    return !job.has_values() && key_bytes <= 2 && job.size >= kCountingSortElementsPerKey << (8 * key_bytes);
}

void counting_sort(const SortJob& job, const Team& team) {
    if (job.keys.element_size == 1) return CountingSort<uint8_t>(job, team).run();
    CountingSort<uint16_t>(job, team).run();
}

}  // namespace libpar::host
