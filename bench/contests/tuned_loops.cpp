// This file is compiled with -ffast-math, which the C library asks for before it offers its vector functions.
#include "tuned_loops.h"

#include <hwy/highway.h>
#include <omp.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

namespace bench::tuned {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// One thread's part of a range.
struct Share {
    explicit Share(size_t size)
        : thread(omp_get_thread_num()),
          threads(omp_get_num_threads()),
          first(size * thread / threads / 64 * 64),
          end(is_last() ? size : size * (thread + 1) / threads / 64 * 64) {}

    bool is_last() const { return thread + 1 == threads; }

    size_t thread;
    size_t threads;
    size_t first;
    size_t end;
};

// Each thread offers a number, and learns the sum of those before its own.
template <class T>
class Exchange {
public:
    T sum_before(const Share& share, T own, size_t turn = 0) {
        slots_[share.thread].values[turn % 2] = own;
#pragma omp barrier
        return total(share.thread, turn);
    }

    T total(size_t threads, size_t turn) const {
        T all = 0;
        for (size_t thread = 0; thread < threads; ++thread) all += slots_[thread].values[turn % 2];
        return all;
    }

private:
    struct alignas(128) Slot {
        std::array<T, 2> values;
    };

    std::vector<Slot> slots_ = std::vector<Slot>(omp_get_max_threads());
};

template <class T>
T sum_alone(const T* in, size_t size) {
    constexpr size_t kChains = 256 / sizeof(T);
    std::array<T, kChains> chains{};
    size_t done = 0;
    for (; done + kChains <= size; done += kChains) {
#pragma omp simd
        for (size_t j = 0; j < kChains; ++j) chains[j] += in[done + j];
    }
    return std::accumulate(in + done, in + size, std::accumulate(chains.begin(), chains.end(), T{0}));
}

}  // namespace

template <class T>
T sum(std::span<const T> in) {
    T total = 0;
#pragma omp parallel reduction(+ : total)
    {
        const Share share(in.size());
        total += sum_alone(in.data() + share.first, share.end - share.first);
    }
    return total;
}

// A round is short enough for the scan to find in the cache what the sum has read.
template <class T>
void scan(std::span<const T> in, T* out) {
    const size_t round = omp_get_max_threads() * (size_t{256} << 10) / sizeof(T);
    Exchange<T> totals;
#pragma omp parallel
    {
        T carry = 0;
        for (size_t turn = 0; turn * round < in.size(); ++turn) {
            const Share share(std::min(round, in.size() - turn * round));
            const size_t first = turn * round + share.first;
            const size_t end = turn * round + share.end;
            T running = carry + totals.sum_before(share, sum_alone(in.data() + first, end - first), turn);
            carry += totals.total(share.threads, turn);
#pragma omp simd reduction(inscan, + : running)
            for (size_t j = first; j < end; ++j) {
                running += in[j];
#pragma omp scan inclusive(running)
                out[j] = running;
            }
        }
    }
}

size_t copy_negative(std::span<const int32_t> in, int32_t* out) {
    Exchange<size_t> counts;
    size_t total = 0;
#pragma omp parallel
    {
        const Share share(in.size());
        uint32_t own = 0;
        for (size_t j = share.first; j < share.end; ++j) own += static_cast<uint32_t>(in[j]) >> 31;
        size_t next = counts.sum_before(share, own);
        const size_t end = next + own;
        const hn::ScalableTag<int32_t> d;
        size_t j = share.first;
        for (; next + hn::Lanes(d) <= end; j += hn::Lanes(d)) {
            const auto numbers = hn::LoadU(d, &in[j]);
            const auto is_kept = hn::Lt(numbers, hn::Zero(d));
            hn::StoreU(hn::Compress(numbers, is_kept), d, out + next);
            next += hn::CountTrue(d, is_kept);
        }
        std::copy_if(in.data() + j, in.data() + share.end, out + next, [](int32_t x) { return x < 0; });
        if (share.is_last()) total = end;
    }
    return total;
}

void merge(std::span<const int32_t> a, std::span<const int32_t> b, int32_t* out) {
    const auto taken_from_a = [&](size_t written) {
        size_t low = written - std::min(written, b.size());
        for (size_t high = std::min(written, a.size()); low < high;) {
            const size_t middle = std::midpoint(low, high);
            b[written - middle - 1] < a[middle] ? high = middle : low = middle + 1;
        }
        return low;
    };
#pragma omp parallel
    {
        const Share share(a.size() + b.size());
        const int32_t* left = a.data() + taken_from_a(share.first);
        const int32_t* const left_end = a.data() + taken_from_a(share.end);
        const int32_t* right = b.data() + (share.first - (left - a.data()));
        const int32_t* const right_end = b.data() + (share.end - (left_end - a.data()));
        int32_t* next = out + share.first;
        while (left != left_end && right != right_end) {
            const auto takes_right = static_cast<size_t>(*right < *left);
            *next++ = std::min(*left, *right);
            right += takes_right;
            left += takes_right ^ 1;
        }
        std::copy(right, right_end, std::copy(left, left_end, next));
    }
}

// A thread has the runs that start in its share. Each element overwrites its run's result, which needs no
// branch.
size_t sum_by_key(std::span<const int32_t> keys, const int32_t* values, int32_t* keys_out, int32_t* sums) {
    const auto next_start = [&](size_t j) {
        while (j != 0 && j < keys.size() && keys[j] == keys[j - 1]) ++j;
        return j;
    };
    Exchange<size_t> counts;
    size_t total = 0;
#pragma omp parallel
    {
        const Share share(keys.size());
        const size_t first = next_start(share.first);
        const size_t end = next_start(share.end);
        uint32_t own = first < end ? 1 : 0;
        for (size_t j = first + 1; j < end; ++j) own += keys[j] != keys[j - 1] ? 1 : 0;
        size_t run = counts.sum_before(share, own);
        if (share.is_last()) total = run + own;
        int32_t previous = first < end ? keys[first] : 0;
        int32_t running = 0;
        for (size_t j = first; j < end; ++j) {
            const auto starts = static_cast<int32_t>(keys[j] != previous);
            run += starts;
            keys_out[run] = previous = keys[j];
            sums[run] = running = (running & (starts - 1)) + values[j];
        }
    }
    return total;
}

template <class T>
void sum_segments(const T* in, std::span<const int32_t> offsets, T* sums) {
#pragma omp parallel for schedule(static)
    for (size_t segment = 0; segment < offsets.size() - 1; ++segment)
        sums[segment] = std::accumulate(in + offsets[segment], in + offsets[segment + 1], T{0});
}

// Vectors find a batch's bins. Four tables keep neighbours in one bin from waiting for each other.
void histogram(std::span<const float> in, int32_t* counts) {
    constexpr size_t kBatch = 256;
    constexpr size_t kTables = 4;
    constexpr auto kOutside = static_cast<int32_t>(kBins);
    std::fill_n(counts, kBins, 0);
#pragma omp parallel
    {
        const Share share(in.size());
        std::array<std::array<int32_t, kBins + 8>, kTables> tables{};
        std::array<int32_t, kBatch> bins{};
        for (size_t first = share.first; first < share.end; first += kBatch) {
            const size_t count = std::min(kBatch, share.end - first);
#pragma omp simd
            for (size_t j = 0; j < count; ++j) {
                const float x = in[first + j];
                const int32_t bin = std::min(static_cast<int32_t>(x * kBins), kOutside - 1);
                const int32_t unless_low = x >= 0 ? bin : kOutside;
                bins[j] = x <= 1 ? unless_low : kOutside;
            }
            std::fill(bins.begin() + count, bins.end(), kOutside);
#pragma GCC unroll 4
            for (size_t j = 0; j < kBatch; ++j) ++tables[j % kTables][bins[j]];
        }
#pragma omp critical
        for (const auto& table : tables)
            std::transform(counts, counts + kBins, table.begin(), counts, std::plus());
    }
}

// A thread keeps what beats the least of its best so far, which soon is hardly anything.
void largest(std::span<const float> in, std::span<float> out) {
    const auto k = static_cast<ptrdiff_t>(out.size());
    std::vector<float> finalists;
#pragma omp parallel
    {
        const Share share(in.size());
        const hn::ScalableTag<float> d;
        const size_t step = 2 * hn::Lanes(d);
        std::vector<float> kept(3 * out.size() + 2 * step);
        ptrdiff_t count = 0;
        float least = std::numeric_limits<float>::lowest();
        size_t j = share.first;
        for (; j + step <= share.end; j += step) {
            const std::array numbers{hn::LoadU(d, &in[j]), hn::LoadU(d, &in[j + hn::Lanes(d)])};
            if (hn::AllFalse(d, hn::Gt(hn::Max(numbers[0], numbers[1]), hn::Set(d, least)))) continue;
            for (const auto& each : numbers) {
                const auto is_kept = hn::Gt(each, hn::Set(d, least));
                hn::StoreU(hn::Compress(each, is_kept), d, &kept[count]);
                count += static_cast<ptrdiff_t>(hn::CountTrue(d, is_kept));
            }
            if (count < 3 * k) continue;
            std::nth_element(kept.begin(), kept.begin() + k - 1, kept.begin() + count, std::greater());
            count = k;
            least = kept[k - 1];
        }
        kept.resize(count);
        kept.insert(kept.end(), in.data() + j, in.data() + share.end);
#pragma omp critical
        finalists.insert(finalists.end(), kept.begin(), kept.end());
    }
    std::ranges::partial_sort_copy(finalists, out, std::greater());
}

template <Function kFunction, class T>
void apply(std::span<const T> in, T* out) {
#pragma omp parallel for simd schedule(simd : static)
    for (size_t j = 0; j < in.size(); ++j) {
        out[j] = kFunction == Function::kExp   ? std::exp(in[j])
                 : kFunction == Function::kLog ? std::log(in[j])
                                               : std::sin(in[j]);
    }
}

template int32_t sum(std::span<const int32_t>);
template float sum(std::span<const float>);
template double sum(std::span<const double>);
template void scan(std::span<const int32_t>, int32_t*);
template void scan(std::span<const int64_t>, int64_t*);
template void scan(std::span<const float>, float*);
template void scan(std::span<const double>, double*);
template void sum_segments(const int32_t*, std::span<const int32_t>, int32_t*);
template void sum_segments(const float*, std::span<const int32_t>, float*);
template void apply<Function::kExp>(std::span<const float>, float*);
template void apply<Function::kExp>(std::span<const double>, double*);
template void apply<Function::kLog>(std::span<const float>, float*);
template void apply<Function::kLog>(std::span<const double>, double*);
template void apply<Function::kSin>(std::span<const float>, float*);
template void apply<Function::kSin>(std::span<const double>, double*);

}  // namespace bench::tuned
