#include "host/simd/segment_sort.h"

#include <algorithm>

#include "host/runtime/tuning.h"
#include "host/simd/dispatch.h"
#include "support/arrays.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "host/simd/segment_sort.cpp"
#include <hwy/foreach_target.h>

#include "host/simd/sorting_network-inl.h"

HWY_BEFORE_NAMESPACE();
namespace libpar::host::HWY_NAMESPACE {
namespace {

#if HWY_TARGET != HWY_SCALAR

// A matrix with a segment in each column, padded with the greatest word. It is worked on a tile of rows at a
// time. The lanes are signed, since x86 compares 64-bit lanes only as signed.
template <class Word>
class ColumnSort {
    using Signed = std::make_signed_t<Word>;
    using Tag = hn::CappedTag<Signed, kTileRows>;
    using Tile = Rows<Tag, kTileRows>;

public:
    static constexpr size_t kLanes = hn::MaxLanes(Tag());

    // `starts` has the start of each column, and the end of the last.
    HWY_INLINE void run(const Word* in, const std::array<size_t, kLanes + 1>& starts, Word* out) {
        size_t longest = 0;
        for (size_t lane = 0; lane < kLanes; ++lane)
            longest = std::max(longest, starts[lane + 1] - starts[lane]);
        tiles_ = divide_up(longest, kTileRows);
        for (size_t tile = 0; tile < tiles_; ++tile)
            load_and_sort(reinterpret_cast<const Signed*>(in), starts, tile);
        for (size_t run = 1; run < tiles_; run *= 2) merge_runs(run);
        for (size_t tile = 0; tile < tiles_; ++tile) transpose(tile);
        for (size_t lane = 0; lane < kLanes; ++lane)
            store_column(lane, starts[lane + 1] - starts[lane], out + starts[lane]);
    }

private:
    static constexpr size_t kVectorsPerColumn = kTileRows / kLanes;

    HWY_INLINE static hn::Vec<Tag> with_other_sign(hn::Vec<Tag> words) {
        return hn::Xor(words, hn::Set(Tag(), std::numeric_limits<Signed>::min()));
    }
    HWY_INLINE Signed* place(size_t tile, size_t index) {
        return &matrix_[(tile * kTileRows + index) * kLanes];
    }
    HWY_INLINE hn::Vec<Tag> row(size_t tile, size_t index) { return hn::Load(Tag(), place(tile, index)); }

    HWY_INLINE Tile load(size_t tile) {
        Tile rows;
#pragma GCC unroll 16
        for (size_t index = 0; index < kTileRows; ++index) rows.at[index] = row(tile, index);
        return rows;
    }

    HWY_INLINE void store(const Tile& rows, size_t tile) {
#pragma GCC unroll 16
        for (size_t index = 0; index < kTileRows; ++index)
            hn::Store(rows.at[index], Tag(), place(tile, index));
    }

    HWY_NOINLINE void load_and_sort(const Signed* in, const std::array<size_t, kLanes + 1>& starts,
                                    size_t tile) {
        const Tag d;
        Tile rows;
#pragma GCC unroll 16
        for (size_t lane = 0; lane < kLanes; ++lane) {
            const size_t first = std::min(starts[lane] + tile * kTileRows, starts[lane + 1]);
            const auto left = hn::Set(d, static_cast<Signed>(starts[lane + 1] - first));
#pragma GCC unroll 8
            for (size_t k = 0; k < kVectorsPerColumn; ++k) {
                rows.at[lane * kVectorsPerColumn + k] =
                    hn::IfThenElse(hn::Lt(hn::Iota(d, static_cast<Signed>(k * kLanes)), left),
                                   with_other_sign(hn::LoadU(d, in + first + k * kLanes)),
                                   hn::Set(d, std::numeric_limits<Signed>::max()));
            }
        }
        // With a round for each bit of a row's number, a transposition is undone.
        rows.template transpose<kTileRows>();
        rows.sort_columns();
        store(rows, tile);
    }

    HWY_NOINLINE void exchange(size_t low, size_t high, size_t mirror) {
#pragma GCC unroll 16
        for (size_t index = 0; index < kTileRows; ++index) {
            const auto a = row(low, index);
            const auto b = row(high, index ^ mirror);
            hn::Store(hn::Min(a, b), Tag(), place(low, index));
            hn::Store(hn::Max(a, b), Tag(), place(high, index ^ mirror));
        }
    }

    // This is the bitonic merge whose first step mirrors the second run. All its comparators point one way,
    // so those that would reach past the last tile can be left out.
    HWY_NOINLINE void merge_runs(size_t run) {
        for (size_t distance = run; distance != 0; distance /= 2) {
            for (size_t high = 0; high < tiles_; ++high) {
                if ((high & distance) == 0) continue;
                distance == run ? exchange(high ^ (2 * run - 1), high, kTileRows - 1)
                                : exchange(high ^ distance, high, 0);
            }
        }
        for (size_t tile = 0; tile < tiles_ && ((tile | run) & ~(run - 1)) < tiles_; ++tile) {
            Tile rows = load(tile);
            rows.sort_bitonic_columns();
            store(rows, tile);
        }
    }

    HWY_NOINLINE void transpose(size_t tile) {
        Tile rows = load(tile);
        rows.transpose();
#pragma GCC unroll 16
        for (auto& words : rows.at) words = with_other_sign(words);
        store(rows, tile);
    }

    // A tile that is all padding goes past the column's end, where the next column overwrites it.
    HWY_INLINE void store_column(size_t lane, size_t length, Word* out) {
        for (size_t tile = 0, tiles = tiles_; tile < tiles; ++tile)
            std::memcpy(out + std::min(tile * kTileRows, length), place(tile, lane * kVectorsPerColumn),
                        kTileRows * sizeof(Word));
    }

    alignas(kCacheLineBytes) std::array<Signed, kLongestBatchedSort * kLanes> matrix_;
    size_t tiles_;
};

template <class Word>
void sort_segments(const Word* in, SegmentBounds bounds, Word* out) {
    constexpr size_t kLanes = ColumnSort<Word>::kLanes;
    ColumnSort<Word> columns;  // NOLINT(cppcoreguidelines-pro-type-member-init): each run fills what it reads
    for (size_t first = 0; first + 1 < bounds.size(); first += kLanes) {
        std::array<size_t, kLanes + 1> starts{};
        for (size_t lane = 0; lane <= kLanes; ++lane)
            starts[lane] = bounds[std::min(first + lane, bounds.size() - 1)] - bounds[0];
        columns.run(in, starts, out);
    }
}

#else

template <class Word>
void sort_segments(const Word* in, SegmentBounds bounds, Word* out) {
    std::copy_n(in, bounds.back() - bounds[0], out);
    for (size_t k = 1; k < bounds.size(); ++k)
        std::sort(out + (bounds[k - 1] - bounds[0]), out + (bounds[k] - bounds[0]));
}

#endif

}  // namespace
}  // namespace libpar::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace libpar::host {

template <class Word>
SegmentSort<Word> segment_sort_kernel(InstructionSet instruction_set) {
    static constexpr auto kKernels = LIBPAR_PER_INSTRUCTION_SET(sort_segments<Word>);
    return kKernels[instruction_set];
}

template SegmentSort<uint32_t> segment_sort_kernel(InstructionSet);
template SegmentSort<uint64_t> segment_sort_kernel(InstructionSet);

}  // namespace libpar::host
#endif
