#include "host/runtime/arena.h"
#include "host/runtime/prefetcher.h"
#include "host/sort/strategies.h"

namespace libpar::host {
namespace {

// If there are only kMostDistinctKeys distinct keys, this many contain a repeat 99 times in 100.
constexpr size_t kKeysProbedForRepeats = 16;
// Each distinct key costs one SIMD pass over a piece, so a piece must stay in L1.
constexpr size_t kPieceBytes = size_t{8} << 10;

struct KeyCount {
    std::array<std::byte, sizeof(uint64_t)> key;  // padded with zeros
    size_t count;
};

KeyCount key_at(const SortJob& job, size_t index) {
    KeyCount entry{};
    with_element_size(job.keys.element_size, [&](auto size) {
        std::memcpy(entry.key.data(), job.keys.at(SortBuffer::kOutput, index),
                    std::min<size_t>(size, sizeof entry.key));
    });
    return entry;
}

// Counts how often each bit pattern occurs in one worker's part of the keys.
class alignas(kCacheLineBytes) Histogram {
public:
    std::span<KeyCount> entries() { return {entries_.data(), size_}; }

    KeyCount* find(const KeyCount& wanted) {
        const auto same = [&](const KeyCount& own) {
            return load<uint64_t>(own.key.data()) == load<uint64_t>(wanted.key.data());
        };
        const auto found = std::ranges::find_if(entries(), same);
        return found != entries().end() ? &*found : nullptr;
    }

    // `add` and `count` return false if there are too many distinct keys.
    bool add(const KeyCount& entry) {
        if (KeyCount* known = find(entry)) {
            known->count += entry.count;
        } else {
            if (size_ == entries_.size()) return false;
            entries_[size_++] = entry;
        }
        return true;
    }

    bool count(const SortJob& job, Span range) {
        const Keys keys = job.keys_in(SortBuffer::kOutput, range);
        const size_t bytes = range.count * job.keys.element_size;
        Prefetcher prefetcher(
            {std::span(keys.data + bytes, range.end() + range.count <= job.size ? bytes : 0)}, size_);
        size_t unseen = range.first;
        for (size_t index = 0, counted = 0; counted < range.count; ++index) {
            if (index == size_) {
                while (find(key_at(job, unseen)) != nullptr) ++unseen;
                if (!add(key_at(job, unseen))) return false;
            }
            prefetcher.step();
            const size_t copies = job.kernels.count_copies(keys, entries_[index].key.data());
            entries_[index].count += copies;
            counted += copies;
        }
        return true;
    }

private:
    std::array<KeyCount, kMostDistinctKeys> entries_;
    size_t size_ = 0;
};

class FewKeysSort {
public:
    FewKeysSort(Arena& arena, const SortJob& job, const Team& team)
        : job_(job), team_(team), histograms_(arena.take<Histogram>(team.size())) {}

    bool run() const {
        std::uninitialized_default_construct_n(histograms_, team_.size());
        if (!count()) return false;
        const std::span<KeyCount> entries = histograms_->entries();
        const auto rank = [&](const KeyCount& entry) {
            return job_.kernels.rank(entry.key.data(), job_.order);
        };
        std::ranges::sort(entries, {}, rank);
        // -0 and +0, or different NaNs, must keep their input order, which counts cannot restore.
        if (std::ranges::adjacent_find(entries, {}, rank) != entries.end()) return false;
        team_.for_each_piece(job_.size, piece_length(),
                             [&](Span part, uint32_t /*worker*/) { write(entries, part); });
        return true;
    }

private:
    size_t piece_length() const { return kChunkBytes / job_.keys.element_size; }

    // Merges all counts into the first histogram.
    bool count() const {
        const size_t step = kPieceBytes / job_.keys.element_size;
        bool are_few = team_.all_pieces(job_.size, piece_length(), [&](Span part, uint32_t worker) {
            for (size_t first = part.first; first < part.end(); first += step) {
                if (!histograms_[worker].count(job_, {first, std::min(step, part.end() - first)}))
                    return false;
            }
            return true;
        });
        for (Histogram& other : std::span(histograms_ + 1, team_.size() - 1)) {
            for (const KeyCount& entry : other.entries()) are_few = are_few && histograms_->add(entry);
        }
        return are_few;
    }

    void write(std::span<const KeyCount> entries, Span part) const {
        size_t run_end = 0;
        for (const KeyCount& entry : entries) {
            const size_t first = std::max(run_end, part.first);
            run_end += entry.count;
            const size_t end = std::min(run_end, part.end());
            if (first < end)
                job_.kernels.fill(job_.keys.at(SortBuffer::kOutput, first), end - first, entry.key.data());
        }
    }

    const SortJob& job_;
    const Team& team_;
    Histogram* histograms_;
};

bool starts_with_a_repeat(const SortJob& job) {
    Histogram first;
    for (size_t index = 0; index < kKeysProbedForRepeats; ++index) first.add(key_at(job, index));
    return first.entries().size() < kKeysProbedForRepeats;
}

}  // namespace

bool finish_if_few_distinct(const SortJob& job, const Team& team) {
    if (job.has_values() || job.size < kFewestKeysToCount || !starts_with_a_repeat(job)) return false;
    const Team counters = team_for_traffic(job.host, job.size, job.keys.element_size).limited_to(team.size());
    bool is_sorted = false;
    run_in_scratch(job.host.scratch, [&](Arena& arena) {
        FewKeysSort sort(arena, job, counters);
        is_sorted = !arena.measuring() && sort.run();
    });
    return is_sorted;
}

}  // namespace libpar::host
