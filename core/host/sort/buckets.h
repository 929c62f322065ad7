// Chooses the buckets of an MSD partition: equal ranges of ranks as in a radix sort, or from a sample.
#pragma once

#include "host/runtime/arena.h"
#include "host/sort/job.h"

namespace libpar::host {

// Below the first level, each partition splits the exact range of ranks at least this many ways. Any sort's
// tables have room for that.
inline constexpr size_t kFewestInnerBuckets = 256;

// Maps keys to buckets. The map is monotone: no key is in an earlier bucket than a smaller key.
struct Buckets {
    Binning binning;
    size_t count;
    const uint16_t* bucket_of_bin;             // null if each bin is a bucket
    std::optional<ValueBinning> by_value{};    // if set, it replaces `binning` and `bucket_of_bin`
    std::optional<LogBinning> by_logarithm{};  // if set, it replaces `binning`

    void classify(const KeyKernels& kernels, Keys keys, uint32_t* out) const;
};

// At most `most` buckets of equal width, where `most` is a power of two.
Buckets even_buckets(RankRange ranks, size_t most);

// The best number of buckets for `size` elements, which is a power of two.
size_t bucket_count_for(size_t size);

// Chooses buckets of about equal size from a sample, which saves a pass over the keys and is not misled
// by outliers, or by floats crowding into few exponents.
class BucketSampler {
public:
    BucketSampler(Arena& arena, const SortJob& job);

    // Returns nothing if nearly all of the sample is one key.
    std::optional<Buckets> choose() const;

private:
    std::span<const uint64_t> sorted_sample() const;
    std::optional<Buckets> even_by_value(std::span<const uint64_t> sample) const;
    LogBinning logarithmic_bins(std::span<const uint64_t> sample) const;
    // Fills the table, and returns how many buckets there are.
    template <class Bins>
    size_t merge_fine_bins(std::span<const uint64_t> sample, const Bins& bins) const;

    const SortJob& job_;
    size_t bucket_count_;
    size_t fine_bin_count_;
    uint64_t* sample_;
    uint16_t* bucket_of_bin_;
};

}  // namespace libpar::host
