// Float sums and products of a block in the tree order of docs/algorithms.md. Any aligned power of two of
// elements is a node of that tree, so choosing the nodes to suit the vector width does not change the result.
#if defined(LIBPAR_TREE_BLOCK_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LIBPAR_TREE_BLOCK_INL_H
#undef LIBPAR_TREE_BLOCK_INL_H
#else
#define LIBPAR_TREE_BLOCK_INL_H
#endif

#include <utility>

#include "host/simd/reduce_block-inl.h"
#include "host/simd/scan_block-inl.h"

HWY_BEFORE_NAMESPACE();
namespace libpar::host::HWY_NAMESPACE {

#if HWY_TARGET == HWY_SCALAR
template <class T>
inline constexpr size_t kTreeLanes = 4;
#else
template <class T>
using TreeTag = hn::CappedTag<T, kScanGroupBytes / sizeof(T)>;
template <class T>
inline constexpr size_t kTreeLanes = hn::MaxLanes(TreeTag<T>());
#endif

// A reduce's fan-in. No input is loading while the upper levels are added, so doubles climb several at once.
template <class T>
inline constexpr size_t kReduceNode = sizeof(T) == 8 ? 16 : kTreeLanes<T>;

// A scan's fan-in. Scanning more than four elements within a vector takes longer than one more level.
template <class T>
inline constexpr size_t kScanNode = std::min<size_t>(kTreeLanes<T>, 4);

// The total of 1 to kMost elements.
template <Op kOp, size_t kMost, class In>
HWY_INLINE ElementOf<In> total_of_few(In in, size_t count) {
    if constexpr (kMost == 1) {
        return in[0];
    } else {
        constexpr size_t kHalf = kMost / 2;
        if (count <= kHalf) return total_of_few<kOp, kHalf>(in, count);
        return expr::apply<kOp>(total_of_few<kOp, kHalf>(in, kHalf),
                                total_of_few<kOp, kHalf>(in + kHalf, count - kHalf));
    }
}

// The scan of 0 to kMost - 1 elements.
template <Op kOp, size_t kMost, class T>
HWY_INLINE void scan_few(const T* in, T* out, size_t count, T carry) {
    if constexpr (kMost > 1) {
        constexpr size_t kHalf = kMost / 2;
        if (count < kHalf) return scan_few<kOp, kHalf>(in, out, count, carry);
        const T middle = expr::apply<kOp>(carry, total_of_few<kOp, kHalf>(in, kHalf));
        scan_few<kOp, kHalf>(in, out, kHalf - 1, carry);
        out[kHalf - 1] = middle;
        scan_few<kOp, kHalf>(in + kHalf, out + kHalf, count - kHalf, middle);
    }
}

#if HWY_TARGET != HWY_SCALAR

// Left to itself, g++ loads a vector again for each use, and half of those loads straddle cache lines.
template <class In>
HWY_INLINE auto load_once(In in) {
    auto vector = load_vector(TreeTag<ElementOf<In>>(), in);
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE4
    asm("" : "+x"(vector.raw));
#endif
    return vector;
}

// Gathers the even (kFirst = 0) or odd 4-byte lanes of a and then of b, within each 128-bit half.
template <int kFirst, class V>
HWY_INLINE V alternate_lanes(V a, V b) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
    return V{_mm256_shuffle_ps(a.raw, b.raw, kFirst == 0 ? 0x88 : 0xdd)};
#else
    const hn::DFromV<V> d;
    return kFirst == 0 ? hn::ConcatEven(d, b, a) : hn::ConcatOdd(d, b, a);
#endif
}

// Each step combines neighbouring parts of two vectors, and leaves the results side by side in one. After
// the last step, lane k is the total of node k.
template <Op kOp, size_t kNode, class In, class T = ElementOf<In>,
          size_t kVectors = std::min(kNode, kTreeLanes<T>)>
HWY_INLINE hn::Vec<TreeTag<T>> totals_of_vectors(In in, size_t first = 0) {
    if constexpr (kVectors == 1 && kNode > kTreeLanes<T>) {
        return totals_of_vectors<kOp, kNode / kTreeLanes<T>>(in + first * kNode);
    } else if constexpr (kVectors == 1) {
        return load_once(in + first * kTreeLanes<T>);
    } else {
        const TreeTag<T> d;
        constexpr size_t kPartBytes = kVectors / 2 * sizeof(T);
        const auto a = totals_of_vectors<kOp, kNode, In, T, kVectors / 2>(in, first);
        const auto b = totals_of_vectors<kOp, kNode, In, T, kVectors / 2>(in, first + kVectors / 2);
        if constexpr (sizeof(T) == 4 && kPartBytes < kHalfGroupBytes) {
            return apply_to_vectors<kOp>(alternate_lanes<0>(a, b), alternate_lanes<1>(a, b));
        } else if constexpr (kPartBytes == 8) {
            return apply_to_vectors<kOp>(hn::InterleaveLower(d, a, b), hn::InterleaveUpper(d, a, b));
        } else {
            // Sums and products commute, so a blend can stand in for one of two slow shuffles.
            return apply_to_vectors<kOp>(hn::ConcatUpperLower(d, b, a), hn::ConcatLowerUpper(d, b, a));
        }
    }
}

// The number of nodes that one scan_step scans.
template <class T>
inline constexpr size_t kStepNodes = sizeof(T) == 4       ? kTreeLanes<T> / 2
                                     : kTreeLanes<T> == 4 ? 4
                                                          : 1;

// Scans two vectors of 4-byte elements. The results at odd positions are the prefixes of whole pairs, and
// each of the others follows from the pair before it.
template <Op kOp, class T>
HWY_INLINE void scan_narrow_nodes(const T* in, T* out, const T* prefixes) {
    const TreeTag<T> d;
    const auto first = load_once(in);
    const auto second = load_once(in + kTreeLanes<T>);
    // These are the prefixes before and after each node.
    auto bounds = hn::Undefined(d);
    if constexpr (kTreeLanes<T> == 4) {
        bounds = hn::InterleaveLower(d, hn::LoadU(d, prefixes), hn::LoadU(d, prefixes + 1));
    } else {
        const hn::Half<TreeTag<T>> half;
        bounds = hn::Combine(d, hn::LoadU(half, prefixes + 1), hn::LoadU(half, prefixes));
    }
    const auto evens = alternate_lanes<0>(first, second);
    const auto middles =
        apply_to_vectors<kOp>(bounds, apply_to_vectors<kOp>(evens, alternate_lanes<1>(first, second)));
    const auto even_results = apply_to_vectors<kOp>(hn::OddEven(hn::DupEven(middles), bounds), evens);
    const auto odd_results = hn::OddEven(bounds, middles);
    hn::StoreU(hn::InterleaveLower(d, even_results, odd_results), d, out);
    hn::StoreU(hn::InterleaveUpper(d, even_results, odd_results), d, out + kTreeLanes<T>);
}

// Scans four nodes of four 8-byte elements. Lane k of the prefixes serves node k, which saves shuffles.
template <Op kOp, class T>
HWY_INLINE void scan_wide_nodes(const T* in, T* out, const T* prefixes) {
    const TreeTag<T> d;
    const auto first = load_once(in);
    const auto second = load_once(in + 4);
    const auto third = load_once(in + 8);
    const auto fourth = load_once(in + 12);
    const auto early_evens = hn::InterleaveLower(d, first, second);
    const auto late_evens = hn::InterleaveLower(d, third, fourth);
    const auto early_pairs = apply_to_vectors<kOp>(early_evens, hn::InterleaveUpper(d, first, second));
    const auto late_pairs = apply_to_vectors<kOp>(late_evens, hn::InterleaveUpper(d, third, fourth));
    const auto starts = load_once(prefixes);
    const auto ends = load_once(prefixes + 1);
    const auto middles = apply_to_vectors<kOp>(starts, hn::ConcatLowerLower(d, late_pairs, early_pairs));

    const auto store_two = [&](auto evens, auto odds, T* to) HWY_ATTR {
        hn::StoreU(hn::InterleaveLower(d, evens, odds), d, to);
        hn::StoreU(hn::InterleaveUpper(d, evens, odds), d, to + 4);
    };
    store_two(apply_to_vectors<kOp>(hn::ConcatLowerLower(d, middles, starts), early_evens),
              hn::ConcatLowerLower(d, ends, middles), out);
    store_two(apply_to_vectors<kOp>(hn::ConcatUpperUpper(d, middles, starts), late_evens),
              hn::ConcatUpperUpper(d, ends, middles), out + 8);
}

// Node k's carry is prefixes[k].
template <Op kOp, class T>
HWY_INLINE void scan_step(const T* in, T* out, const T* prefixes) {
    if constexpr (sizeof(T) == 4) {
        scan_narrow_nodes<kOp>(in, out, prefixes);
    } else if constexpr (kStepNodes<T> == 4) {
        scan_wide_nodes<kOp>(in, out, prefixes);
    } else {
        const TreeTag<T> d;
        const auto first = hn::OddEven(hn::Set(d, neutral<kOp, T>()), load_once(in));
        hn::StoreU(apply_to_vectors<kOp>(hn::LoadU(d, prefixes), first), d, out);
    }
}

#endif

template <Op kOp, size_t kNode, class In, class T>
HWY_INLINE void total_nodes(In in, size_t nodes, T* totals, [[maybe_unused]] size_t ahead) {
    size_t node = 0;
#if HWY_TARGET != HWY_SCALAR
    const TreeTag<T> d;
    const size_t in_vectors = nodes / kTreeLanes<T> * kTreeLanes<T>;
#pragma GCC unroll 4
    for (; node < in_vectors; node += kTreeLanes<T>) {
        if (ahead != 0) prefetch_ahead(in + node * kNode, ahead, kTreeLanes<T> * kNode * sizeof(T));
        auto vector = totals_of_vectors<kOp, kNode>(in + node * kNode);
        if constexpr (kNode < kTreeLanes<T>) {
            // Each vector held two nodes, so the even ones' totals are in the lower half.
            static constexpr std::array<int32_t, 8> kInOrder{0, 4, 1, 5, 2, 6, 3, 7};
            vector = hn::TableLookupLanes(vector, hn::SetTableIndices(d, kInOrder.data()));
        }
        hn::StoreU(vector, d, totals + node);
    }
#endif
    for (; node < nodes; ++node) totals[node] = total_of_few<kOp, kNode>(in + node * kNode, kNode);
}

// prefixes[k] is the total of everything before node k. A few entries past the last may be read.
template <Op kOp, class T>
HWY_INLINE void scan_nodes(const T* in, T* out, size_t nodes, const T* prefixes,
                           [[maybe_unused]] const Ahead* ahead) {
    constexpr size_t kNode = kScanNode<T>;
    size_t node = 0;
#if HWY_TARGET != HWY_SCALAR
#pragma GCC unroll 4
    for (; node + kStepNodes<T> <= nodes; node += kStepNodes<T>) {
        if (ahead != nullptr) {
            constexpr size_t kNodeBytes = kNode * sizeof(T);
            prefetch_to_l2(ahead->in + node * kNodeBytes, kStepNodes<T> * kNodeBytes);
            prefetch_to_l1(ahead->out + node * kNodeBytes, kStepNodes<T> * kNodeBytes);
        }
        scan_step<kOp>(in + node * kNode, out + node * kNode, prefixes + node);
    }
#endif
    for (; node < nodes; ++node) {
        scan_few<kOp, kNode>(in + node * kNode, out + node * kNode, kNode - 1, prefixes[node]);
        out[node * kNode + kNode - 1] = prefixes[node + 1];
    }
}

template <Op kOp, class In, class T = ElementOf<In>>
T total_in_tree(In in, size_t count, size_t ahead) {
    constexpr size_t kNode = kReduceNode<T>;
    if (count <= kNode) return total_of_few<kOp, kNode>(in, count);
    HWY_ALIGN_MAX std::array<T, kTreeReduceBlockBytes / sizeof(T) / kNode> totals;
    const auto climb = [&](auto level, size_t distance) HWY_ATTR {
        const size_t nodes = count / kNode;
        total_nodes<kOp, kNode>(level, nodes, totals.data(), distance);
        if (count % kNode != 0)
            totals[nodes] = total_of_few<kOp, kNode>(level + nodes * kNode, count % kNode);
        return divide_up(count, kNode);
    };
    const T* const level = totals.data();
    count = climb(in, ahead);
    while (count > kNode) count = climb(level, 0);
    return total_of_few<kOp, kNode>(level, count);
}

// So few elements are done by scalar code, since each vector level would wait for the stores of the last.
inline constexpr size_t kTopElements = 16;

// Each level of a block's tree holds the totals of the nodes below it. It is aligned to a vector, and has
// room for one prefix before it.
template <class T>
HWY_INLINE T* level_after(T* level, size_t count) {
    return level + round_up(count + 1, kTreeLanes<T>);
}

// The up-sweep. `total` is valid only if `count` is a power of two.
template <Op kOp, class T>
void build_tree(const std::byte* in_bytes, size_t count, std::byte* tree, std::byte* total, size_t ahead) {
    const auto* in = reinterpret_cast<const T*>(in_bytes);
    for (T* level = level_after(reinterpret_cast<T*>(tree), 0); count > kTopElements;
         level = level_after(level, count)) {
        total_nodes<kOp, kScanNode<T>>(in, count /= kScanNode<T>, level, std::exchange(ahead, 0));
        in = level;
    }
    *reinterpret_cast<T*>(total) = total_of_few<kOp, kTopElements>(in, count);
}

// The down-sweep. It turns the levels above into prefixes, and then scans this one.
template <Op kOp, class T>
void scan_level(const T* in, T* out, size_t count, T carry, T* above, const Ahead* ahead) {
    if (count <= kTopElements) {
        const T last = expr::apply<kOp>(carry, total_of_few<kOp, kTopElements>(in, count));
        scan_few<kOp, kTopElements>(in, out, std::min(count, kTopElements - 1), carry);
        if (count == kTopElements) out[kTopElements - 1] = last;
        return;
    }
    constexpr size_t kNode = kScanNode<T>;
    const size_t nodes = count / kNode;
    T* prefixes = above - 1;
    prefixes[0] = carry;
    scan_level<kOp>(above, above, nodes, carry, level_after(above, nodes), nullptr);
    scan_nodes<kOp>(in, out, nodes, prefixes, ahead);
    scan_few<kOp, kNode>(in + nodes * kNode, out + nodes * kNode, count % kNode, prefixes[nodes]);
}

template <Op kOp, class T>
void scan_tree(const std::byte* in, std::byte* out, size_t count, const std::byte* carry, std::byte* tree,
               const Ahead* ahead) {
    scan_level<kOp>(reinterpret_cast<const T*>(in), reinterpret_cast<T*>(out), count,
                    carry != nullptr ? load<T>(carry) : neutral<kOp, T>(),
                    level_after(reinterpret_cast<T*>(tree), 0), ahead);
}

// This includes the room before each level, and the entries that are read past the last.
template <class T>
size_t tree_bytes(size_t count) {
    return round_up((count / (kScanNode<T> - 1) + 8 * kTreeLanes<T>)*sizeof(T), kCacheLineBytes);
}

}  // namespace libpar::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
