// Float sums and products as pairwise trees, in the order of docs/algorithms.md. Any aligned power of two of
// elements is a node of that tree, so choosing the nodes to suit the vector width does not change the result.
#if defined(LIBPAR_TREE_REDUCE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LIBPAR_TREE_REDUCE_INL_H
#undef LIBPAR_TREE_REDUCE_INL_H
#else
#define LIBPAR_TREE_REDUCE_INL_H
#endif

#include "host/runtime/prefetcher.h"
#include "host/simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace libpar::host::HWY_NAMESPACE {

// A long reduce climbs this many levels in registers, and then makes a second pass. That pass interrupts the
// stream of loads from memory, which costs a sixth of the speed if there are only four levels.
inline constexpr size_t kLevelsInRegisters = 6;
inline constexpr size_t kReduceFanIn = size_t{1} << kLevelsInRegisters;
// The nodes of this level are groups. Each prefetches its own share, and a short reduce loops over them.
inline constexpr size_t kLevelOfGroups = 3;

// A reduce reads its leaves through one of these two.
template <class T>
struct Elements {
    using Element = T;

    template <size_t kLanes>
    HWY_INLINE Lanes<T, kLanes> load(size_t first) const {
        return Lanes<T, kLanes>::load(data + first);
    }
    HWY_INLINE void prefetch(size_t first, size_t count) const {
        prefetch_to_l1(reinterpret_cast<const std::byte*>(data + first), count * sizeof(T));
    }
    HWY_INLINE Elements from(size_t first) const { return {data + first}; }

    const T* data;
};

// Each product is rounded as if it had been stored.
template <class T>
struct Products {
    using Element = T;

    template <size_t kLanes>
    HWY_INLINE Lanes<T, kLanes> load(size_t first) const {
        return apply_to_lanes<Op::kMultiply>(x.template load<kLanes>(first), y.template load<kLanes>(first));
    }
    HWY_INLINE void prefetch(size_t first, size_t count) const {
        x.prefetch(first, count);
        y.prefetch(first, count);
    }
    HWY_INLINE Products from(size_t first) const { return {x.from(first), y.from(first)}; }

    Elements<T> x;
    Elements<T> y;
};

// How one level packs the parents of two vectors' nodes into one vector. Within each `span` of lanes,
// siblings are `unit` apart, and the first vector's parents go before the second's.
struct Packing {
    size_t span;
    size_t unit;
};

// The first levels shuffle within blocks and the next ones move whole blocks, which together leave the nodes
// in order. That cycle repeats as often as it fits in the levels in registers, and slower shuffles do the
// rest.
template <class T, size_t kLanes>
constexpr Packing packing_at(size_t level) {
    constexpr size_t kBlock = std::min(kLanes, kShuffleBlockBytes / sizeof(T));
    constexpr size_t kCycle = std::countr_zero(kLanes);
    if (level >= kLevelsInRegisters / kCycle * kCycle) return {kLanes, 1};
    return size_t{1} << level % kCycle < kBlock ? Packing{kBlock, 1} : Packing{kLanes, kBlock};
}

// Picks the left (kSide = 0) or right siblings of a and b.
template <size_t kLanes, Packing kPacking, size_t kSide>
constexpr size_t siblings(size_t lane) {
    const auto [span, unit] = kPacking;
    const size_t place = lane % span;
    const bool is_from_b = place >= span / 2;
    // Sums and products commute. Of two units, swapping b's turns the first shuffle into a quicker blend.
    const size_t side = span == 2 * unit && is_from_b ? 1 - kSide : kSide;
    const size_t parent = place % (span / 2) / unit;
    return (is_from_b ? kLanes : 0) + lane - place + (2 * parent + side) * unit + place % unit;
}

template <Op kOp, size_t kLevel, class T, size_t kLanes>
HWY_INLINE Lanes<T, kLanes> combine_siblings(Lanes<T, kLanes> a, Lanes<T, kLanes> b) {
    constexpr Packing kPacking = packing_at<T, kLanes>(kLevel);
    const auto lefts = kPacking.span == 2 * kPacking.unit ? blend_halves<kPacking.unit>(a, b)
                                                          : shuffle<siblings<kLanes, kPacking, 0>>(a, b);
    return apply_on_other_units<kOp>(lefts, shuffle<siblings<kLanes, kPacking, 1>>(a, b));
}

// Climbs kLevels levels from 2^kLevels vectors of leaves.
template <Op kOp, size_t kLanes, size_t kLevels, class Leaves>
HWY_INLINE auto climb(const Leaves& leaves, size_t first, size_t ahead = 0) {
    if (kLevels == kLevelOfGroups && ahead != 0) [[unlikely]]
        leaves.prefetch(first + ahead, kLanes << kLevels);
    if constexpr (kLevels == 0) {
        auto vector = leaves.template load<kLanes>(first);
#if HWY_ARCH_X86
        // Otherwise g++ loads the vector again for each shuffle, and out of order, which defeats prefetching.
        if constexpr (sizeof vector >= kShuffleBlockBytes) asm volatile("" : "+v"(vector.raw));
#endif
        return vector;
    } else {
        const auto left = climb<kOp, kLanes, kLevels - 1>(leaves, first, ahead);
        const auto right = climb<kOp, kLanes, kLevels - 1>(leaves, first + (kLanes << (kLevels - 1)), ahead);
        return combine_siblings<kOp, kLevels - 1>(left, right);
    }
}

// Climbs on from the groups to kLevel.
template <Op kOp, size_t kLevel, class T, size_t kLanes>
HWY_INLINE Lanes<T, kLanes> climb_from_groups(const Lanes<T, kLanes>* groups) {
    if constexpr (kLevel == kLevelOfGroups) {
        return *groups;
    } else {
        constexpr size_t kHalf = size_t{1} << (kLevel - 1 - kLevelOfGroups);
        return combine_siblings<kOp, kLevel - 1>(climb_from_groups<kOp, kLevel - 1>(groups),
                                                 climb_from_groups<kOp, kLevel - 1>(groups + kHalf));
    }
}

// Gives how many lanes apart the siblings of `level` are, in a vector that was packed up to `packed_levels`.
template <class T, size_t kLanes>
constexpr size_t sibling_distance(size_t packed_levels, size_t level) {
    // Each bit of a lane's number tells siblings apart at one level.
    std::array<size_t, std::countr_zero(kLanes)> levels{};
    for (size_t bit = 0; bit < levels.size(); ++bit) levels[bit] = bit;
    for (size_t packed = 0; packed < packed_levels; ++packed) {
        const auto [span, unit] = packing_at<T, kLanes>(packed);
        const auto end = levels.begin() + std::countr_zero(span);
        std::shift_left(levels.begin() + std::countr_zero(unit), end, 1);
        end[-1] = levels.size() + packed;
    }
    return size_t{1} << (std::ranges::find(levels, level) - levels.begin());
}

// Gives the total of a vector that has climbed kPacked levels, by a butterfly reduction.
template <Op kOp, size_t kPacked, size_t kLevel = kPacked, class T, size_t kLanes>
HWY_INLINE T climb_to_root(Lanes<T, kLanes> nodes) {
    if constexpr (size_t{1} << (kLevel - kPacked) == kLanes) {
        return nodes.raw[0];
    } else {
        const auto others = shuffle<other_lane<sibling_distance<T, kLanes>(kPacked, kLevel)>>(nodes, nodes);
        return climb_to_root<kOp, kPacked, kLevel + 1>(apply_to_lanes<kOp>(nodes, others));
    }
}

// kCount is a power of two.
template <Op kOp, size_t kCount, class Leaves>
HWY_INLINE auto total_of_node(const Leaves& leaves, size_t first) {
    constexpr size_t kLanes = std::min(kCount, kWidestLanes<typename Leaves::Element>);
    constexpr size_t kLevels = std::countr_zero(kCount / kLanes);
    return climb_to_root<kOp, kLevels>(climb<kOp, kLanes, kLevels>(leaves, first));
}

// Gives the total of the leaves after the last whole vector. Each set bit of their number stands for a node.
template <Op kOp, size_t kBit = 1, class Leaves, class T>
HWY_INLINE T total_of_remainder(const Leaves& leaves, size_t count, T rest) {
    if constexpr (kBit == kWidestLanes<T>) {
        return rest;
    } else {
        if ((count & kBit) != 0)
            rest = expr::apply<kOp>(total_of_node<kOp, kBit>(leaves, count & ~(2 * kBit - 1)), rest);
        return total_of_remainder<kOp, 2 * kBit>(leaves, count, rest);
    }
}

// The functions below take the leaves as a number of whole `vectors` and one `last` vector, which is padded
// with the neutral element. This one takes the last vector from kLevel to the next level.
template <Op kOp, size_t kLevel, class Leaves, class T, size_t kLanes>
HWY_INLINE Lanes<T, kLanes> lift_last(const Leaves& leaves, size_t vectors, Lanes<T, kLanes> last) {
    constexpr size_t kBit = size_t{1} << kLevel;
    if ((vectors & kBit) == 0)
        return combine_siblings<kOp, kLevel>(last, Lanes<T, kLanes>::of(neutral<kOp, T>()));
    const size_t first = (vectors & ~(2 * kBit - 1)) * kLanes;
    return combine_siblings<kOp, kLevel>(climb<kOp, kLanes, kLevel>(leaves, first), last);
}

// The leaves are less than a group.
template <Op kOp, size_t kLevel = 0, class Leaves, class T, size_t kLanes>
HWY_INLINE T total_within_group(const Leaves& leaves, size_t vectors, Lanes<T, kLanes> last) {
    if constexpr (kLevel != kLevelOfGroups) {
        if (vectors >> kLevel != 0)
            return total_within_group<kOp, kLevel + 1>(leaves, vectors,
                                                       lift_last<kOp, kLevel>(leaves, vectors, last));
    }
    return climb_to_root<kOp, kLevel>(last);
}

// There are fewer than kReduceFanIn vectors. Whole groups are read in order, for the hardware prefetcher.
template <Op kOp, class Leaves, class T, size_t kLanes>
HWY_INLINE T total_of_few(const Leaves& leaves, size_t vectors, Lanes<T, kLanes> last) {
    const size_t whole = vectors >> kLevelOfGroups;
    if (whole == 0) return total_within_group<kOp>(leaves, vectors, last);
    // NOLINTNEXTLINE(modernize-avoid-c-arrays): std::array would be compiled for the baseline
    Lanes<T, kLanes> groups[kReduceFanIn >> kLevelOfGroups];
    for (auto& group : groups) group = Lanes<T, kLanes>::of(neutral<kOp, T>());
#pragma GCC unroll 1
    for (size_t index = 0; index < whole; ++index)
        groups[index] = climb<kOp, kLanes, kLevelOfGroups>(leaves, index * kLanes << kLevelOfGroups);
    static_assert(kLevelOfGroups == 3);
    groups[whole] = lift_last<kOp, 2>(
        leaves, vectors, lift_last<kOp, 1>(leaves, vectors, lift_last<kOp, 0>(leaves, vectors, last)));
    return climb_to_root<kOp, kLevelsInRegisters>(climb_from_groups<kOp, kLevelsInRegisters>(groups));
}

template <size_t kLanes>
constexpr size_t first_from_second(size_t lane) {
    return lane == 0 ? kLanes : lane;
}

// The leaves fill at most kReduceFanIn vectors. This reads nothing past them.
template <Op kOp, class Leaves, class T = typename Leaves::Element>
HWY_NOINLINE T total_of_short(Leaves leaves, size_t count) {
    constexpr size_t kLanes = kWidestLanes<T>;
    auto last = Lanes<T, kLanes>::of(neutral<kOp, T>());
    if (count % kLanes != 0 || count == 0) {
        const T remainder = total_of_remainder<kOp>(leaves, count, neutral<kOp, T>());
        if (count < kLanes) return remainder;
        last = shuffle<first_from_second<kLanes>>(last, Lanes<T, kLanes>::of(remainder));
    } else {
        last = leaves.template load<kLanes>(count - kLanes);
    }
    return total_of_few<kOp>(leaves, (count - 1) / kLanes, last);
}

// There is at most a chunk of leaves. It prefetches `ahead` bytes past where it reads.
template <Op kOp, class Leaves, class T = typename Leaves::Element>
HWY_NOINLINE T total_in_tree(Leaves leaves, size_t count, size_t ahead) {
    constexpr size_t kLanes = kWidestLanes<T>;
    constexpr size_t kGroup = kReduceFanIn * kLanes;
    if (count <= kGroup) return total_of_short<kOp>(leaves, count);
    static_assert(kChunkBytes / sizeof(T) / kReduceFanIn <= kGroup);
    HWY_ALIGN_MAX std::array<T, kChunkBytes / sizeof(T) / kReduceFanIn> totals;
    size_t nodes = 0;
    for (; count >= kGroup; count -= kGroup, leaves = leaves.from(kGroup), nodes += kLanes)
        climb<kOp, kLanes, kLevelsInRegisters>(leaves, 0, ahead / sizeof(T)).store(&totals[nodes]);
    // The rest are less than the next vector of nodes, so their total may stand for all of that.
    if (count != 0) totals[nodes++] = total_of_short<kOp>(leaves, count);
    return total_of_short<kOp>(Elements<T>{totals.data()}, nodes);
}

}  // namespace libpar::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
