// Float sums and products of a block in the tree order of docs/algorithms.md. A vector of elements is one
// node of that tree, so the vector's width does not show in the result.
#if defined(LIBPAR_TREE_BLOCK_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LIBPAR_TREE_BLOCK_INL_H
#undef LIBPAR_TREE_BLOCK_INL_H
#else
#define LIBPAR_TREE_BLOCK_INL_H
#endif

#include "host/simd/scan_block-inl.h"

HWY_BEFORE_NAMESPACE();
namespace libpar::host::HWY_NAMESPACE {

#if HWY_TARGET == HWY_SCALAR
template <class T>
inline constexpr size_t kNodeElements = 4;
#else
template <class T>
using NodeTag = hn::CappedTag<T, kScanGroupBytes / sizeof(T)>;
template <class T>
inline constexpr size_t kNodeElements = hn::MaxLanes(NodeTag<T>());
#endif

// The total of 1 to kMost elements.
template <Op kOp, size_t kMost, class T>
HWY_INLINE T total_of_few(const T* in, size_t count) {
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

// Each step combines neighbouring parts of two vectors, and leaves the results side by side in one. After
// as many vectors as there are lanes, lane k is the total of vector k.
template <Op kOp, size_t kVectors, class T>
HWY_INLINE auto totals_of_vectors(const T* in) {
    const NodeTag<T> d;
    if constexpr (kVectors == 1) {
        return hn::LoadU(d, in);
    } else {
        constexpr size_t kPartBytes = kVectors / 2 * sizeof(T);
        const auto a = totals_of_vectors<kOp, kVectors / 2>(in);
        const auto b = totals_of_vectors<kOp, kVectors / 2>(in + kVectors / 2 * kNodeElements<T>);
        if constexpr (kPartBytes == 4) {
            return apply_to_vectors<kOp>(hn::OddEven(b, a), hn::Shuffle2301(hn::OddEven(a, b)));
        } else if constexpr (kPartBytes == 8) {
            const hn::Repartition<double, NodeTag<T>> wide;
            const auto wide_a = hn::BitCast(wide, a);
            const auto wide_b = hn::BitCast(wide, b);
            return apply_to_vectors<kOp>(hn::BitCast(d, hn::InterleaveLower(wide, wide_a, wide_b)),
                                         hn::BitCast(d, hn::InterleaveUpper(wide, wide_a, wide_b)));
        } else {
            return apply_to_vectors<kOp>(hn::ConcatLowerLower(d, b, a), hn::ConcatUpperUpper(d, b, a));
        }
    }
}

// The lanes that hold the prefix of n elements, where n has this bit.
template <size_t kBit, class T>
HWY_INLINE auto lanes_with_bit() {
    const hn::RebindToSigned<NodeTag<T>> d;
    return hn::RebindMask(NodeTag<T>(), hn::TestBit(hn::Iota(d, 1), hn::Set(d, kBit)));
}

#endif

template <Op kOp, class T>
HWY_INLINE void total_nodes(const T* in, size_t nodes, T* totals) {
    constexpr size_t kNode = kNodeElements<T>;
    size_t node = 0;
#if HWY_TARGET != HWY_SCALAR
    for (; node + kNode <= nodes; node += kNode)
        hn::StoreU(totals_of_vectors<kOp, kNode>(in + node * kNode), NodeTag<T>(), totals + node);
#endif
    for (; node < nodes; ++node) totals[node] = total_of_few<kOp, kNode>(in + node * kNode, kNode);
}

// prefixes[k] is of all that comes before node k.
template <Op kOp, class T>
HWY_INLINE void scan_nodes(const T* in, T* out, size_t nodes, const T* prefixes) {
    constexpr size_t kNode = kNodeElements<T>;
#if HWY_TARGET == HWY_SCALAR
    for (size_t node = 0; node < nodes; ++node, in += kNode, out += kNode) {
        scan_few<kOp, kNode>(in, out, kNode - 1, prefixes[node]);
        out[kNode - 1] = prefixes[node + 1];
    }
#else
    const NodeTag<T> d;
    const auto neutrals = hn::Set(d, neutral<kOp, T>());
    // Logic in place of blends: it is as quick on every CPU, and a sum's neutral costs one OR.
    const auto only = [&](auto lanes, auto values) HWY_ATTR {
        return hn::Or(hn::IfThenElseZero(lanes, values), hn::IfThenZeroElse(lanes, neutrals));
    };
    for (size_t node = 0; node < nodes; ++node, in += kNode, out += kNode) {
        const auto elements = hn::LoadU(d, in);
        auto results = hn::Set(d, prefixes[node]);
        if constexpr (kNode == 8) {
            const auto pairs = apply_to_vectors<kOp>(elements, hn::Shuffle2301(elements));
            const auto fours = apply_to_vectors<kOp>(pairs, hn::Shuffle1032(pairs));
            results = apply_to_vectors<kOp>(
                results, only(lanes_with_bit<4, T>(), hn::ConcatLowerLower(d, fours, fours)));
            results = apply_to_vectors<kOp>(results, only(lanes_with_bit<2, T>(), hn::Broadcast<0>(pairs)));
        } else if constexpr (kNode == 4) {
            const auto pair = apply_to_vectors<kOp>(hn::Set(d, in[0]), hn::Set(d, in[1]));
            results = apply_to_vectors<kOp>(results, only(lanes_with_bit<2, T>(), pair));
        }
        hn::StoreU(apply_to_vectors<kOp>(results, only(lanes_with_bit<1, T>(), elements)), d, out);
        out[kNode - 1] = prefixes[node + 1];
    }
#endif
}

template <Op kOp, class T>
void reduce_tree(const std::byte* in_bytes, size_t count, std::byte* total) {
    constexpr size_t kNode = kNodeElements<T>;
    const auto* in = reinterpret_cast<const T*>(in_bytes);
    HWY_ALIGN_MAX std::array<T, kBlockBytes / sizeof(T) / kNode> totals;
    for (; count > kNode; count = divide_up(count, kNode), in = totals.data()) {
        const size_t nodes = count / kNode;
        total_nodes<kOp>(in, nodes, totals.data());
        if (count % kNode != 0) totals[nodes] = total_of_few<kOp, kNode>(in + nodes * kNode, count % kNode);
    }
    *reinterpret_cast<T*>(total) = total_of_few<kOp, kNode>(in, count);
}

// Returns the elements' total, if `count` is a power of two. The levels above go in `space`.
template <Op kOp, class T>
T scan_level(const T* in, T* out, size_t count, T carry, T* space) {
    constexpr size_t kNode = kNodeElements<T>;
    const size_t nodes = count / kNode;
    T* prefixes = space;
    prefixes[0] = carry;
    T total;
    if (nodes == 0) {
        total = total_of_few<kOp, kNode>(in, count);
    } else {
        total_nodes<kOp>(in, nodes, prefixes + 1);
        total = scan_level<kOp>(prefixes + 1, prefixes + 1, nodes, carry, prefixes + 1 + nodes);
        scan_nodes<kOp>(in, out, nodes, prefixes);
    }
    scan_few<kOp, kNode>(in + nodes * kNode, out + nodes * kNode, count % kNode, prefixes[nodes]);
    return total;
}

template <Op kOp, class T>
void scan_tree(const std::byte* in, std::byte* out, size_t count, const std::byte* carry, std::byte* total) {
    // Each level has at most half as many as the one below, and one more.
    constexpr size_t kBlock = kBlockBytes / sizeof(T);
    std::array<T, kBlock + std::bit_width(kBlock)> space;
    *reinterpret_cast<T*>(total) =
        scan_level<kOp>(reinterpret_cast<const T*>(in), reinterpret_cast<T*>(out), count,
                        carry != nullptr ? load<T>(carry) : neutral<kOp, T>(), space.data());
}

}  // namespace libpar::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
