#include "host/sort/census.h"

#include "host/runtime/arena.h"
#include "host/runtime/prefetcher.h"

namespace libpar::host {
namespace {

// Of this many keys with kMostCensusValues values, two are equal 99 times in 100.
constexpr size_t kFirstLook = 16;
// Each value costs a pass over this much, which stays in L1.
constexpr size_t kPieceBytes = size_t{8} << 10;

struct Tally {
    std::array<std::byte, sizeof(uint64_t)> key;  // padded with zeros
    size_t count;
};

Tally tally_of(const SortJob& job, size_t index) {
    Tally tally{};
    with_element_size(job.keys.element_size, [&](auto size) {
        std::memcpy(tally.key.data(), job.keys.at(Side::kHome, index),
                    std::min<size_t>(size, sizeof tally.key));
    });
    return tally;
}

// How often each bit pattern occurs in part of the keys.
class alignas(kCacheLineBytes) Census {
public:
    std::span<Tally> tallies() { return {tallies_.data(), size_}; }

    Tally* find(const Tally& wanted) {
        const auto same = [&](const Tally& own) {
            return load<uint64_t>(own.key.data()) == load<uint64_t>(wanted.key.data());
        };
        const auto found = std::ranges::find_if(tallies(), same);
        return found != tallies().end() ? &*found : nullptr;
    }

    // These are false if there are too many patterns.
    bool add(const Tally& tally) {
        if (Tally* known = find(tally)) {
            known->count += tally.count;
        } else {
            if (size_ == tallies_.size()) return false;
            tallies_[size_++] = tally;
        }
        return true;
    }

    bool count(const SortJob& job, Span range) {
        const Keys keys = job.keys_in(Side::kHome, range);
        const size_t bytes = range.count * job.keys.element_size;
        Prefetcher prefetcher(
            {std::span(keys.data + bytes, range.end() + range.count <= job.size ? bytes : 0)}, size_);
        size_t stranger = range.first;
        for (size_t index = 0, counted = 0; counted < range.count; ++index) {
            if (index == size_) {
                while (find(tally_of(job, stranger)) != nullptr) ++stranger;
                if (!add(tally_of(job, stranger))) return false;
            }
            prefetcher.step();
            const size_t copies = job.kernels.count_copies(keys, tallies_[index].key.data());
            tallies_[index].count += copies;
            counted += copies;
        }
        return true;
    }

private:
    std::array<Tally, kMostCensusValues> tallies_;
    size_t size_ = 0;
};

class CensusSort {
public:
    CensusSort(Arena& arena, const SortJob& job, const Team& team)
        : job_(job), team_(team), censuses_(arena.take<Census>(team.size())) {}

    bool run() const {
        std::uninitialized_default_construct_n(censuses_, team_.size());
        if (!count()) return false;
        const std::span<Tally> tallies = censuses_->tallies();
        const auto rank = [&](const Tally& tally) { return job_.kernels.rank(tally.key.data(), job_.order); };
        std::ranges::sort(tallies, {}, rank);
        // The two zeros, or two NaNs, must keep their order, which counts do not tell.
        if (std::ranges::adjacent_find(tallies, {}, rank) != tallies.end()) return false;
        team_.for_each_piece(job_.size, piece_length(),
                             [&](Span part, uint32_t /*worker*/) { write(tallies, part); });
        return true;
    }

private:
    size_t piece_length() const { return kChunkBytes / job_.keys.element_size; }

    // Leaves the whole count in the first census.
    bool count() const {
        std::atomic<bool> are_few = true;
        const size_t step = kPieceBytes / job_.keys.element_size;
        team_.share(divide_up(job_.size, piece_length()), [&](WorkQueue& queue, uint32_t worker) {
            while (const auto item = queue.take()) {
                const Span part = piece(job_.size, piece_length(), *item);
                for (size_t first = part.first; first < part.end(); first += step) {
                    if (censuses_[worker].count(job_, {first, std::min(step, part.end() - first)})) continue;
                    are_few = false;
                    queue.cancel();
                    return;
                }
            }
        });
        for (Census& other : std::span(censuses_ + 1, team_.size() - 1)) {
            for (const Tally& tally : other.tallies()) are_few = are_few && censuses_->add(tally);
        }
        return are_few;
    }

    void write(std::span<const Tally> tallies, Span part) const {
        size_t run_end = 0;
        for (const Tally& tally : tallies) {
            const size_t first = std::max(run_end, part.first);
            run_end += tally.count;
            const size_t end = std::min(run_end, part.end());
            if (first < end)
                job_.kernels.fill(job_.keys.at(Side::kHome, first), end - first, tally.key.data());
        }
    }

    const SortJob& job_;
    const Team& team_;
    Census* censuses_;
};

bool starts_with_a_repeat(const SortJob& job) {
    Census first;
    for (size_t index = 0; index < kFirstLook; ++index) first.add(tally_of(job, index));
    return first.tallies().size() < kFirstLook;
}

}  // namespace

bool finish_by_census(const SortJob& job, const Team& team) {
    if (job.has_values() || job.size < kFewestCensusKeys || !starts_with_a_repeat(job)) return false;
    const Team counters = team_for_traffic(job.host, job.size, job.keys.element_size).limited_to(team.size());
    return run_in_scratch<CensusSort>(job.host.scratch, job, counters);
}

}  // namespace libpar::host
