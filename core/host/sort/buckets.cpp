#include "host/sort/buckets.h"

#include <bit>
#include <cmath>
#include <utility>

#include "host/simd/quicksort.h"
#include "support/key_order.h"

namespace libpar::host {
namespace {

// With fewer buckets, one bucket of floats would span several exponents, and so be unevenly filled.
constexpr size_t kFewestBuckets = 64;
// This oversampling factor is enough to show an imbalance, and keeps the sample quick to sort.
constexpr size_t kSamplesPerBucket = 8;
// The sample is trimmed in proportion to its size, so that a few outliers do not stretch the range.
constexpr size_t kFewestIgnoredExtremes = 2;
constexpr size_t kSamplesPerIgnoredExtreme = 2048;
// Equal-width buckets are used unless one gets this many times its share of the sample.
constexpr size_t kMostImbalance = 4;
// Skewed keys get buckets merged from fine bins. This many split the commonest exponent of normal f64 data.
constexpr size_t kFineBinsPerBucket = 128;
constexpr size_t kMostFineBins = size_t{1} << 16;  // keeps their table within L2

// Counts the neighbours in the sorted sample that differ, but share a bin.
template <class Bins>
size_t collisions(std::span<const uint64_t> sample, const Bins& bins) {
    size_t count = 0;
    for (size_t j = 1; j < sample.size(); ++j)
        count += sample[j - 1] != sample[j] && bins.bin_of(sample[j - 1]) == bins.bin_of(sample[j]) ? 1 : 0;
    return count;
}

// Checks, at intervals, that no run of the sorted sample that is too long for a bucket falls in a single one.
template <class BucketOf>
bool is_balanced(std::span<const uint64_t> sample, size_t buckets, const BucketOf& bucket_of) {
    const size_t step = divide_up(sample.size(), buckets);
    const size_t too_many = kMostImbalance * step;
    for (size_t j = too_many; j < sample.size(); j += step) {
        if (bucket_of(sample[j - too_many]) == bucket_of(sample[j])) return false;
    }
    return true;
}

// Decodes a rank back to its float.
class FloatOfRank {
public:
    FloatOfRank(const SortJob& job, uint64_t rank) : is_narrow_(size_of(job.key_type) == sizeof(float)) {
        constexpr uint64_t kNothingAbove = 0;
        job.kernels.decode(&kNothingAbove, 1, rank, job.order, bytes_.data());
    }

    const std::byte* data() const { return bytes_.data(); }
    double value() const { return is_narrow_ ? load<float>(data()) : load<double>(data()); }

private:
    AnyNumber bytes_{};
    bool is_narrow_;
};

}  // namespace

void Buckets::classify(const KeyKernels& kernels, Keys keys, uint32_t* out) const {
    if (by_value) return kernels.bins_by_value(keys, *by_value, out);
    by_logarithm ? kernels.log_bins(keys, *by_logarithm, out) : kernels.bins(keys, binning, out);
    const uint16_t* table = bucket_of_bin;
    if (table == nullptr) return;
#pragma GCC unroll 4
    for (size_t j = 0; j < keys.count; ++j) out[j] = table[out[j]];
}

Buckets even_buckets(RankRange ranks, size_t most) {
    const auto range_bits = static_cast<int>(std::bit_width(ranks.high - ranks.low));
    const Binning binning{ranks, static_cast<unsigned>(std::max(range_bits - std::countr_zero(most), 0))};
    return {binning, binning.bin_count(), nullptr};
}

size_t bucket_count_for(size_t size) {
    return std::clamp(std::bit_floor(size / kBucketElements), kFewestBuckets, kMostBuckets);
}

BucketSampler::BucketSampler(Arena& arena, const SortJob& job)
    : job_(job),
      bucket_count_(bucket_count_for(job.size)),
      fine_bin_count_(std::min(bucket_count_ * kFineBinsPerBucket, kMostFineBins)),
      sample_(arena.take<uint64_t>(bucket_count_ * kSamplesPerBucket)),
      bucket_of_bin_(arena.take<uint16_t>(fine_bin_count_)) {}

std::optional<Buckets> BucketSampler::choose() const {
    std::span<const uint64_t> sample = sorted_sample();
    if (is_float(job_.key_type)) {
        // NaNs rank far above all numbers, and can share the last bucket.
        sample = sample.first(std::ranges::lower_bound(sample, nan_rank(job_.key_type)) - sample.begin());
    }
    const size_t ignored = std::max(kFewestIgnoredExtremes, sample.size() / kSamplesPerIgnoredExtreme);
    if (sample.size() <= 2 * ignored) return std::nullopt;
    sample = sample.subspan(ignored, sample.size() - 2 * ignored);
    const RankRange ranks{sample.front(), sample.back()};
    if (ranks.low == ranks.high) return std::nullopt;

    const Buckets even = even_buckets(ranks, bucket_count_);
    const auto bucket_of = [&](uint64_t rank) { return even.binning.bin_of(rank); };
    if (even.binning.shift == 0 || is_balanced(sample, even.count, bucket_of)) return even;
    if (const std::optional<Buckets> by_value = even_by_value(sample)) return by_value;
    const Binning fine = even_buckets(ranks, fine_bin_count_).binning;
    const LogBinning logarithmic = logarithmic_bins(sample);
    // Even bins are quicker to compute, so they are used unless they leave many keys together.
    if (collisions(sample, fine) <= collisions(sample, logarithmic) + sample.size() / kMostImbalance / 2)
        return Buckets{fine, merge_fine_bins(sample, fine), bucket_of_bin_};
    return Buckets{.count = merge_fine_bins(sample, logarithmic),
                   .bucket_of_bin = bucket_of_bin_,
                   .by_logarithm = logarithmic};
}

// These suit a power law. The centre is where the sample is densest.
LogBinning BucketSampler::logarithmic_bins(std::span<const uint64_t> sample) const {
    constexpr size_t kWindows = 16;
    const size_t window = sample.size() / kWindows;
    size_t densest = 0;
    for (size_t j = 0; j + window < sample.size(); ++j) {
        if (sample[j + window] - sample[j] < sample[densest + window] - sample[densest]) densest = j;
    }
    LogBinning bins{{sample.front(), sample.back()}, sample[densest + window / 2], 0};
    while (bins.bin_count() > fine_bin_count_) ++bins.shift;
    return bins;
}

// Floats are often spread evenly by value, and then need no table. The width is a power of two and divides
// the origin, so only the buckets that touch zero span exponents.
std::optional<Buckets> BucketSampler::even_by_value(std::span<const uint64_t> sample) const {
    // This is far enough from a float's limits that no step overflows or is slowed by denormals.
    constexpr double kWidestRange = 0x1p64;
    if (job_.kernels.bins_by_value == nullptr) return std::nullopt;
    const double first = FloatOfRank(job_, sample.front()).value();
    const double range = FloatOfRank(job_, sample.back()).value() - first;
    if (std::abs(range) > kWidestRange || std::abs(range) < 1 / kWidestRange) return std::nullopt;

    const double width = std::copysign(
        std::exp2(std::ceil(std::log2(std::abs(range) / static_cast<double>(bucket_count_)))), range);
    const double origin = std::floor(first / width) * width;
    const size_t count = std::min(static_cast<size_t>((first + range - origin) / width) + 1, bucket_count_);
    const Buckets buckets{.count = count,
                          .by_value = {{origin, 1 / width, static_cast<uint32_t>(count - 1)}}};
    const auto bucket_of = [&](uint64_t rank) {
        uint32_t bucket = 0;
        buckets.classify(job_.kernels, {FloatOfRank(job_, rank).data(), 1, job_.order}, &bucket);
        return bucket;
    };
    return is_balanced(sample, count, bucket_of) ? std::optional(buckets) : std::nullopt;
}

std::span<const uint64_t> BucketSampler::sorted_sample() const {
    const size_t count = bucket_count_ * kSamplesPerBucket;
    const size_t spacing = job_.size / count;
    for (size_t j = 0; j < count; ++j)
        sample_[j] =
            job_.kernels.rank(job_.keys.at(SortBuffer::kInput, sample_position(j, spacing)), job_.order);
    quicksort(job_.host.instruction_set, sample_, count);
    return {sample_, count};
}

template <class Bins>
size_t BucketSampler::merge_fine_bins(std::span<const uint64_t> sample, const Bins& bins) const {
    // A bucket is closed before the bin that would overfill it, so a typical one is a little short.
    constexpr size_t kFull = kSamplesPerBucket * 3 / 2;
    size_t bucket = 0;
    size_t in_bucket = 0;
    size_t mapped = 0;
    uint64_t octave = 0;
    const size_t most = std::max(bucket_count_, kFewestInnerBuckets);
    const auto map_up_to = [&](size_t end, size_t samples) {
        if (end == mapped) return;
        if (in_bucket != 0 && in_bucket + samples > kFull && bucket + 1 < most) {
            ++bucket;
            in_bucket = 0;
        }
        in_bucket += samples;
        std::fill(bucket_of_bin_ + std::exchange(mapped, end), bucket_of_bin_ + end,
                  static_cast<uint16_t>(bucket));
    };
    for (auto next = sample.begin(); next != sample.end();) {
        const size_t bin = bins.bin_of(*next);
        const auto end =
            std::find_if(next, sample.end(), [&](uint64_t rank) { return bins.bin_of(rank) != bin; });
        map_up_to(bin, 0);
        // Within an octave, a power law is even enough for the leaves' own bins.
        if constexpr (std::is_same_v<Bins, LogBinning>) {
            const uint64_t own_octave = bins.octave_of(*next);
            if (own_octave != octave && in_bucket != 0) in_bucket = kFull;
            octave = own_octave;
        }
        map_up_to(bin + 1, end - next);
        next = end;
    }
    return bucket + 1;
}

}  // namespace libpar::host
