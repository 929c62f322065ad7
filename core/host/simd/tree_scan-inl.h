// Sklansky's scan of float sums and products: in each aligned node of 2, 4, 8, ... elements, the right half
// gets the left half's total. Each result is therefore the pairwise total of the elements so far.
#if defined(LIBPAR_TREE_SCAN_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LIBPAR_TREE_SCAN_INL_H
#undef LIBPAR_TREE_SCAN_INL_H
#else
#define LIBPAR_TREE_SCAN_INL_H
#endif

#include "host/runtime/prefetcher.h"
#include "host/simd/builtins.h"
#include "host/simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace libpar::host::HWY_NAMESPACE {

// This many vectors are scanned in registers. Their additions are independent, which hides the latency.
inline constexpr size_t kScanVectors = 8;

template <class T>
inline constexpr size_t kScanGroup = kScanVectors * kWidestLanes<T>;

template <size_t kSpan>
constexpr size_t last_of_each(size_t lane) {
    return lane | (kSpan - 1);
}

template <size_t kHalf>
constexpr size_t last_of_left_half(size_t lane) {
    return (lane & ~(2 * kHalf - 1)) + kHalf - 1;
}

template <size_t kLanes, size_t kHalf>
constexpr size_t left_totals_from_second(size_t lane) {
    return (lane & kHalf) != 0 ? kLanes + last_of_left_half<kHalf>(lane) : lane;
}

// Gives block kBlock of each of two vectors that have two blocks.
template <size_t kLanes, size_t kBlock>
constexpr size_t block_of_each(size_t lane) {
    return lane / (kLanes / 2) * kLanes + kBlock * kLanes / 2 + lane % (kLanes / 2);
}

// Gives the right half of each 2 * kHalf lanes the last value of the left half.
template <Op kOp, size_t kHalf, class T, size_t kLanes>
HWY_INLINE Lanes<T, kLanes> join_halves(Lanes<T, kLanes> values) {
    if constexpr (kHalf * sizeof(T) == 8) {
        // One shuffle brings both the totals and neutral elements, so no blend is needed.
        const auto neutrals = Lanes<T, kLanes>::of(neutral<kOp, T>());
        return apply_on_other_units<kOp>(shuffle<left_totals_from_second<kLanes, kHalf>>(neutrals, values),
                                         values);
    } else {
        const auto totals = shuffle<last_of_left_half<kHalf>>(values, values);
        return blend_halves<kHalf>(values, apply_to_lanes<kOp>(totals, values));
    }
}

// Consecutive elements in registers.
template <Op kOp, class T, size_t kCount>
class Strip {
public:
    HWY_INLINE explicit Strip(const T* in) {
#pragma GCC unroll 16
        for (size_t k = 0; k < kVectors; ++k) vectors_[k] = Vector::load(in + k * kLanes);
    }

    // Returns the total. kCount is a power of two.
    HWY_INLINE T scan() {
        if constexpr (kScansHalves) {
            return scan_halves();
        } else {
            return scan_spans().raw[0];
        }
    }

    HWY_INLINE void prepend(const T* totals, size_t depth) {
        while (depth != 0) {
            const Vector total = Vector::of(totals[--depth]);
#pragma GCC unroll 16
            for (size_t k = 0; k < kVectors; ++k) prepend_to(k, total);
        }
    }

    template <Stores kStores = Stores::kCached>
    HWY_INLINE void store(T* out) const {
#pragma GCC unroll 16
        for (size_t k = 0; k < kVectors; ++k) {
            if constexpr (kStores == Stores::kCached) {
                vectors_[k].store(out + k * kLanes);
            } else {
                vectors_[k].stream(out + k * kLanes);
            }
        }
    }

private:
    static constexpr size_t kLanes = std::min(kCount, kWidestLanes<T>);
    static constexpr size_t kVectors = kCount / kLanes;
    using Vector = Lanes<T, kLanes>;
    // Shuffles between two blocks are slow, so each half of the strip is then scanned in one block of every
    // vector.
    static constexpr bool kScansHalves = sizeof(Vector) == 2 * kShuffleBlockBytes && kVectors > 1;
    static constexpr size_t kSpan = kScansHalves ? kLanes / 2 : kLanes;

    HWY_INLINE T scan_halves() {
        constexpr size_t kHalf = kVectors / 2;
        const Strip loaded = *this;
#pragma GCC unroll 16
        for (size_t k = 0; k < kHalf; ++k) take_blocks(2 * k, 2 * k + 1, loaded, k, kHalf + k);
        const Vector totals = scan_spans();
        const Strip scanned = *this;
        const Vector left_total = shuffle<block_of_each<kLanes, 0>>(totals, totals);
#pragma GCC unroll 16
        for (size_t k = 0; k < kHalf; ++k) {
            take_blocks(k, kHalf + k, scanned, 2 * k, 2 * k + 1);
            prepend_to(kHalf + k, left_total);
        }
        return expr::apply<kOp>(T{totals.raw[0]}, T{totals.raw[kSpan]});
    }

    // Vector `low` gets the first blocks of vectors a and b, and `high` the second ones.
    HWY_INLINE void take_blocks(size_t low, size_t high, const Strip& from, size_t a, size_t b) {
        vectors_[low] = shuffle<block_of_each<kLanes, 0>>(from.vectors_[a], from.vectors_[b]);
        vectors_[high] = shuffle<block_of_each<kLanes, 1>>(from.vectors_[a], from.vectors_[b]);
    }

    // Scans each kSpan lanes on through all the vectors, and returns their total in each of those lanes.
    HWY_INLINE Vector scan_spans() {
        scan_within_vectors<1>();
        // Each node's total is added up in all lanes, since taking it from a result would wait for a shuffle.
        Vector totals[kVectors];  // NOLINT(modernize-avoid-c-arrays): as for `vectors_`
#pragma GCC unroll 16
        for (size_t last = 0; last < kVectors; ++last) {
            totals[last] = shuffle<last_of_each<kSpan>>(vectors_[last], vectors_[last]);
#pragma GCC unroll 4
            for (size_t half = 1; (last & half) != 0; half *= 2) {
#pragma GCC unroll 16
                for (size_t k = last + 1 - half; k <= last; ++k) prepend_to(k, totals[last - half]);
                totals[last] = apply_to_lanes<kOp>(totals[last - half], totals[last]);
            }
        }
        return totals[kVectors - 1];
    }

    template <size_t kHalf>
    HWY_INLINE void scan_within_vectors() {
        if constexpr (kHalf != kSpan) {
#pragma GCC unroll 16
            for (size_t k = 0; k < kVectors; ++k) vectors_[k] = join_halves<kOp, kHalf>(vectors_[k]);
            scan_within_vectors<2 * kHalf>();
        }
    }

    HWY_INLINE void prepend_to(size_t k, Vector totals) {
        vectors_[k] = k % 2 != 0 ? apply_on_other_units<kOp>(totals, vectors_[k])
                                 : apply_to_lanes<kOp>(totals, vectors_[k]);
    }

    Vector vectors_[kVectors];  // NOLINT(modernize-avoid-c-arrays): std::array is compiled for the baseline
};

// Scans one node after the `depth` totals, and returns its own total.
template <Op kOp, size_t kCount, class T>
HWY_INLINE T scan_node(const T* in, T* out, const T* totals, size_t depth) {
    Strip<kOp, T, kCount> node(in);
    const T total = node.scan();
    node.prepend(totals, depth);
    node.store(out);
    return total;
}

// Scans a node for each set bit of `count`, from kBit down.
template <Op kOp, size_t kBit, class T>
HWY_INLINE void scan_small_nodes(const T* in, T* out, size_t count, T* totals, size_t depth) {
    if constexpr (kBit != 0) {
        if ((count & kBit) != 0) {
            const size_t first = count & ~(2 * kBit - 1);
            totals[depth] = scan_node<kOp, kBit>(in + first, out + first, totals, depth);
            ++depth;
        }
        scan_small_nodes<kOp, kBit / 2>(in, out, count, totals, depth);
    }
}

// After an init, these are a binary counter: a node's total for each set bit of the elements so far.
template <class T>
using ScanTotals = std::array<T, std::bit_width(kChunkBytes)>;

// Scans the group of this number, and returns the new depth of the totals.
template <Op kOp, class T>
HWY_INLINE size_t scan_group(const T* in, T* out, size_t group, T* totals, size_t depth) {
    const size_t first = group * kScanGroup<T>;
    T total = scan_node<kOp, kScanGroup<T>>(in + first, out + first, totals, depth);
    for (size_t carries = group; (carries & 1) != 0; carries /= 2)
        total = expr::apply<kOp>(totals[--depth], total);
    totals[depth] = total;
    return depth + 1;
}

// There is at most a chunk. `init` may be null.
template <Op kOp, class T>
HWY_NOINLINE void scan_in_tree(const T* in, T* out, size_t count, const std::byte* init) {
    ScanTotals<T> totals;
    size_t depth = 0;
    if (init != nullptr) totals[depth++] = load<T>(init);
    for (size_t group = 0; group < count / kScanGroup<T>; ++group)
        depth = scan_group<kOp>(in, out, group, totals.data(), depth);
    if (count % kScanGroup<T> != 0)
        scan_small_nodes<kOp, kScanGroup<T> / 2>(in, out, count, totals.data(), depth);
}

// Finishes an UnfinishedScan a group at a time. The vectors' stores are aligned.
template <Op kOp, Stores kStores, class T>
class Finisher {
public:
    HWY_INLINE explicit Finisher(const UnfinishedScan& scan) : scan_(scan) {
        const size_t head =
            std::min(scan.count, -reinterpret_cast<uintptr_t>(scan.out) % kCacheLineBytes / sizeof(T));
        while (done_ != head) take<1, Stores::kCached>();
    }

    HWY_INLINE bool is_done() const { return done_ == scan_.count; }

    // Takes a group, or all that is left if that is less.
    HWY_INLINE void step() {
        if (scan_.count - done_ >= kScanGroup<T>) [[likely]]
            return take<kScanGroup<T>, kStores>();
        while (scan_.count - done_ >= kWidestLanes<T>) take<kWidestLanes<T>, kStores>();
        while (!is_done()) take<1, Stores::kCached>();
    }

private:
    template <size_t kCount, Stores kOwnStores>
    HWY_INLINE void take() {
        Strip<kOp, T, kCount> strip(reinterpret_cast<const T*>(scan_.in) + done_);
        strip.prepend(reinterpret_cast<const T*>(scan_.totals.data), scan_.totals.depth);
        strip.template store<kOwnStores>(reinterpret_cast<T*>(scan_.out) + done_);
        done_ += kCount;
    }

    UnfinishedScan scan_;
    size_t done_ = 0;
};

// This is BuiltinKernels::scan_and_finish. The two alternate, so that the one's stores overlap the other's
// loads and hide its latency. The finisher keeps a group ahead of the results that overwrite its input.
template <Op kOp, Stores kStores, class T>
HWY_NOINLINE void scan_while_finishing(const T* in, T* out, size_t count, size_t ahead,
                                       const UnfinishedScan& previous) {
    Finisher<kOp, kStores, T> finisher(previous);
    if (count != kChunkBytes / sizeof(T)) {
        while (!finisher.is_done()) finisher.step();
        return scan_in_tree<kOp>(in, out, count, nullptr);
    }
    finisher.step();
    ScanTotals<T> totals;
    for (size_t group = 0, depth = 0; group < count / kScanGroup<T>; ++group) {
        if (ahead != 0)
            prefetch_to_l2(reinterpret_cast<const std::byte*>(in + group * kScanGroup<T>) + ahead,
                           kScanGroup<T> * sizeof(T));
        finisher.step();
        depth = scan_group<kOp>(in, out, group, totals.data(), depth);
    }
}

}  // namespace libpar::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
