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
// Where nothing else needs registers, more of the sixteen hide more of it.
inline constexpr size_t kPrependedVectors = 12;

template <size_t kHalf>
constexpr size_t last_of_left_half(size_t lane) {
    return (lane & ~(2 * kHalf - 1)) + kHalf - 1;
}

template <size_t kLanes, size_t kHalf>
constexpr size_t left_totals_from_second(size_t lane) {
    return (lane & kHalf) != 0 ? kLanes + last_of_left_half<kHalf>(lane) : lane;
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
        const auto totals = 2 * kHalf == kLanes ? broadcast<kHalf - 1>(values)
                                                : shuffle<last_of_left_half<kHalf>>(values, values);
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
        scan_within_vectors<1>();
#pragma GCC unroll 4
        for (size_t half = 1; half < kVectors; half *= 2) {
#pragma GCC unroll 16
            for (size_t k = 0; k < kVectors; ++k) {
                if ((k & half) != 0) prepend_to(k, last_of((k & -half) - 1));
            }
        }
        return last_of(kVectors - 1).raw[0];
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

    template <size_t kHalf>
    HWY_INLINE void scan_within_vectors() {
        if constexpr (kHalf != kLanes) {
#pragma GCC unroll 16
            for (size_t k = 0; k < kVectors; ++k) vectors_[k] = join_halves<kOp, kHalf>(vectors_[k]);
            scan_within_vectors<2 * kHalf>();
        }
    }

    HWY_INLINE void prepend_to(size_t k, Vector totals) {
        vectors_[k] = k % 2 != 0 ? apply_on_other_units<kOp>(totals, vectors_[k])
                                 : apply_to_lanes<kOp>(totals, vectors_[k]);
    }

    HWY_INLINE Vector last_of(size_t k) const { return broadcast<kLanes - 1>(vectors_[k]); }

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

// There is at most a chunk. `init` and `upcoming` may be null.
template <Op kOp, class T>
HWY_NOINLINE void scan_in_tree(const T* in, T* out, size_t count, const std::byte* init,
                               const Ahead* upcoming) {
    constexpr size_t kGroup = kScanVectors * kWidestLanes<T>;
    // After the init, these are a binary counter: a node's total for each set bit of the elements so far.
    std::array<T, std::bit_width(kChunkBytes)> totals;
    size_t depth = 0;
    if (init != nullptr) totals[depth++] = load<T>(init);
    for (size_t group = 0; group < count / kGroup; ++group) {
        const size_t first = group * kGroup;
        if (upcoming != nullptr) {
            prefetch_to_l2(upcoming->in + first * sizeof(T), kGroup * sizeof(T));
            prefetch_to_l1(upcoming->out + first * sizeof(T), kGroup * sizeof(T));
        }
        T total = scan_node<kOp, kGroup>(in + first, out + first, totals.data(), depth);
        for (size_t carries = group; (carries & 1) != 0; carries /= 2)
            total = expr::apply<kOp>(totals[--depth], total);
        totals[depth++] = total;
    }
    if (count % kGroup != 0) scan_small_nodes<kOp, kGroup / 2>(in, out, count, totals.data(), depth);
}

// Takes strips of kCount from `first` on, as many as end by `end`, and returns where they end.
template <Op kOp, size_t kCount, Stores kStores, class T>
HWY_INLINE size_t prepend_to_strips(Totals totals, const T* in, T* out, size_t first, size_t end) {
    for (; first + kCount <= end; first += kCount) {
        Strip<kOp, T, kCount> strip(in + first);
        strip.prepend(reinterpret_cast<const T*>(totals.data), totals.depth);
        strip.template store<kStores>(out + first);
    }
    return first;
}

// This is BuiltinKernels::prepend. The vectors' stores are aligned.
template <Op kOp, Stores kStores, class T>
HWY_NOINLINE void prepend_totals(Totals totals, const T* in, T* out, size_t count) {
    constexpr size_t kLanes = kWidestLanes<T>;
    const size_t head = std::min(count, -reinterpret_cast<uintptr_t>(out) % kCacheLineBytes / sizeof(T));
    size_t done = prepend_to_strips<kOp, 1, Stores::kCached>(totals, in, out, 0, head);
    done = prepend_to_strips<kOp, kPrependedVectors * kLanes, kStores>(totals, in, out, done, count);
    done = prepend_to_strips<kOp, kLanes, kStores>(totals, in, out, done, count);
    prepend_to_strips<kOp, 1, Stores::kCached>(totals, in, out, done, count);
}

}  // namespace libpar::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
