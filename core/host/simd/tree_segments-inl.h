// Float sums and products of many short segments, each in a tree of its own. A branch on each length would be
// mispredicted, so a segment is rounded up to whole steps, which read and write into the segments after it.
#if defined(LIBPAR_TREE_SEGMENTS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LIBPAR_TREE_SEGMENTS_INL_H
#undef LIBPAR_TREE_SEGMENTS_INL_H
#else
#define LIBPAR_TREE_SEGMENTS_INL_H
#endif

#include "host/simd/tree_reduce-inl.h"
#include "host/simd/tree_scan-inl.h"

HWY_BEFORE_NAMESPACE();
namespace libpar::host::HWY_NAMESPACE {

// A batch takes the shortest of these steps that holds all but an eighth of a sample of its segments.
using Steps = std::index_sequence<1, 4, 8, 16, 32>;
inline constexpr size_t kLongestStep = 32;
inline constexpr size_t kSampledSegments = 16;
// A scan rounds longer segments up to a multiple of this, which leaves them fewer nodes to branch on.
inline constexpr size_t kScanRounding = 16;
// A segment's last vector is read first, so it must have been prefetched well before the segment's start.
inline constexpr size_t kPrefetchedSegmentBytes = 2 * kPrefetchedTreeBytes;

HWY_INLINE bool suits(SegmentBounds bounds, size_t step) {
    if (bounds.back() - bounds.front() > step * (bounds.size() - 1)) return false;
    const size_t sampled = std::min(bounds.size() - 1, kSampledSegments);
    size_t longer = 0;
    for (size_t index = 0; index < sampled; ++index)
        longer += bounds[index + 1] - bounds[index] > step ? 1 : 0;
    return 8 * longer <= sampled;
}

// Calls Loop::run<the batch's step>(bounds, arguments...). Where no step suits, the step is 0.
template <class Loop, size_t... kSteps, class... Arguments>
HWY_INLINE void run_in_steps(std::index_sequence<kSteps...> /*steps*/, SegmentBounds bounds,
                             Arguments... arguments) {
    const bool has_run =
        ((suits(bounds, kSteps) && (Loop::template run<kSteps>(bounds, arguments...), true)) || ...);
    if (!has_run) Loop::template run<0>(bounds, arguments...);
}

// A step's leaves, of which those from `count` on are replaced with the neutral element.
template <Op kOp, class T>
struct PaddedElements : Elements<T> {
    template <size_t kLanes>
    HWY_INLINE Lanes<T, kLanes> load(size_t first) const {
        using Vector = Lanes<T, kLanes>;
        typename Vector::Indices is_inside;
        std::memcpy(&is_inside, &kMasks[kLongestStep - count + first], sizeof is_inside);
        const auto bits = reinterpret_cast<typename Vector::Indices>(Vector::load(this->data + first).raw);
        const auto padding = reinterpret_cast<typename Vector::Indices>(Vector::of(neutral<kOp, T>()).raw);
        return {reinterpret_cast<typename Vector::Raw>((bits & is_inside) | (padding & ~is_inside))};
    }

    static constexpr auto kMasks = [] {
        std::array<BitsOf<T>, 2 * kLongestStep> masks{};
        std::fill_n(masks.begin(), kLongestStep, ~BitsOf<T>{0});
        return masks;
    }();

    size_t count;
};

// A short tree is read from its end, which a hardware prefetcher does not follow.
template <class T>
struct PrefetchingElements : Elements<T> {
    template <size_t kLanes>
    HWY_INLINE Lanes<T, kLanes> load(size_t first) const {
        prefetch_to_l1(reinterpret_cast<const std::byte*>(this->data + first) + kPrefetchedSegmentBytes, 1);
        return Elements<T>::template load<kLanes>(first);
    }
};

template <Op kOp, class T>
struct ReduceLoop {
    template <size_t kStep>
    static HWY_NOINLINE void run(SegmentBounds bounds, const T* in, T start, T empty, T* totals) {
        const uint64_t origin = bounds.front();
        const uint64_t limit = bounds.back();
        for (size_t index = 0; index + 1 < bounds.size(); ++index) {
            const uint64_t first = bounds[index];
            const size_t count = bounds[index + 1] - first;
            const std::array choices{
                expr::apply<kOp>(start, total_of<kStep>(in + (first - origin), count, limit - first)), empty};
            totals[index] = choices[count == 0 ? 1 : 0];
        }
    }

    // It may read `room` elements.
    template <size_t kStep>
    static HWY_INLINE T total_of(const T* in, size_t count, size_t room) {
        if constexpr (kStep == 1) {
            if (count == 1) [[likely]]
                return *in;
        } else if constexpr (kStep != 0) {
            if (count <= kStep && kStep <= room) [[likely]]
                return total_of_node<kOp, kStep>(PaddedElements<kOp, T>{{in}, count}, 0);
        } else if (constexpr size_t kLanes = kWidestLanes<T>; count > kReduceFanIn * kLanes) {
            return total_of_halves(in, count, room);
        } else if (count != 0 && round_up(count, kLanes) <= room) {
            const size_t vectors = (count - 1) / kLanes;
            const PaddedElements<kOp, T> last{{in + vectors * kLanes}, count - vectors * kLanes};
            prefetch_to_l1(reinterpret_cast<const std::byte*>(last.data) + kPrefetchedSegmentBytes, 1);
            return total_of_few<kOp>(PrefetchingElements<T>{{in}}, vectors, last.template load<kLanes>(0));
        }
        return total_in_tree<kOp>(Elements<T>{in}, count, 0);
    }

    static HWY_NOINLINE T total_of_halves(const T* in, size_t count, size_t room) {
        const size_t half = std::bit_floor(count - 1);
        const T left = total_of<0>(in, half, room);
        return expr::apply<kOp>(left, total_of<0>(in + half, count - half, room - half));
    }
};

template <Op kOp, class T>
struct ScanLoop {
    template <size_t kStep>
    static HWY_NOINLINE void run(SegmentBounds bounds, const T* in, const std::byte* init, T* out) {
        const uint64_t origin = bounds.front();
        const uint64_t limit = bounds.back();
        const T start = init != nullptr ? load<T>(init) : neutral<kOp, T>();
        for (size_t index = 0; index + 1 < bounds.size(); ++index) {
            const uint64_t first = bounds[index];
            const size_t count = bounds[index + 1] - first;
            const size_t place = first - origin;
            if constexpr (kStep != 0) {
                if (count <= kStep && first + kStep <= limit) [[likely]] {
                    scan_node<kOp, kStep>(in + place, out + place, &start, 1);
                    continue;
                }
            }
            const size_t rounded = round_up(count, kScanRounding);
            scan_in_tree<kOp>(in + place, out + place, first + rounded <= limit ? rounded : count, init);
        }
    }
};

template <Op kOp, class T>
void reduce_segments(SegmentBounds bounds, const std::byte* in, const std::byte* init, const std::byte* empty,
                     std::byte* totals) {
    run_in_steps<ReduceLoop<kOp, T>>(Steps(), bounds, reinterpret_cast<const T*>(in),
                                     init != nullptr ? load<T>(init) : neutral<kOp, T>(), load<T>(empty),
                                     reinterpret_cast<T*>(totals));
}

template <Op kOp, class T>
void scan_segments(SegmentBounds bounds, const std::byte* in, const std::byte* init, std::byte* out) {
    run_in_steps<ScanLoop<kOp, T>>(Steps(), bounds, reinterpret_cast<const T*>(in), init,
                                   reinterpret_cast<T*>(out));
}

}  // namespace libpar::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
