// A stable parallel merge sort, which par_sort_by_comparison uses too. Every step moves each element exactly
// once whatever the comparison answers, so one that is inconsistent, or has failed, still leaves a
// permutation.
#pragma once

#include <cstddef>
#include <initializer_list>

namespace par::detail {

// Threads take tiles of elements. Their length is a power of two, so that no tile of output spans two merges.
struct Tiling {
    static constexpr size_t kInsertionRun = 8;
    static constexpr size_t kElementsPerThread = 2048;
    static constexpr size_t kTilesPerThread = 4;

    Tiling(size_t elements, size_t threads) : size(elements) {
        const size_t useful = threads < size / kElementsPerThread ? threads : size / kElementsPerThread;
        const size_t wanted = useful <= 1 ? 1 : useful * kTilesPerThread;
        while (length * wanted < size) length *= 2;
        count = (size + length - 1) / length;
    }

    size_t size;
    size_t length = kInsertionRun;
    size_t count;
};

// `Elements` has these, none of which throws:
//     width()                    the bytes in an element
//     less(a, b)
//     relocate(to, from, count)  leaves no element at `from`
//     for_each_tile(task)        calls task(index) for each tile
//     prefetch(element)          starts to load what else a comparison of it will read
template <class Elements>
class MergeSort {
public:
    // `spare` is a buffer of the same size as `data`, and `splits` has one entry for each tile.
    MergeSort(Elements& elements, const Tiling& tiling, std::byte* data, std::byte* spare, size_t* splits)
        : elements_(elements), tiling_(tiling), data_(data), spare_(spare), splits_(splits) {}

    void run() {
        // The merge passes alternate between the two buffers, and the last one must write to `data`.
        std::byte* from = data_;
        for (size_t run = tiling_.length; run < tiling_.size; run *= 2) from = other_side(from);
        elements_.for_each_tile([&](size_t tile) { sort_into(from, tile * tiling_.length, tiling_.length); });
        for (size_t run = tiling_.length; run < tiling_.size; run *= 2) {
            merge_level(from, run);
            from = other_side(from);
        }
    }

private:
    struct Span {
        size_t first;
        size_t count;

        size_t end() const { return first + count; }
    };

    static size_t least(size_t a, size_t b) { return a < b ? a : b; }

    std::byte* other_side(const std::byte* side) const { return side == data_ ? spare_ : data_; }
    std::byte* at(std::byte* side, size_t index) const { return side + index * elements_.width(); }

    // The span is clamped to the end of the array.
    Span span(size_t first, size_t length) const {
        const size_t start = least(first, tiling_.size);
        return {start, least(length, tiling_.size - start)};
    }

    // The recursion is depth first, so short runs are merged while they are in the cache.
    void sort_into(std::byte* to, size_t first, size_t length) {
        if (first >= tiling_.size) return;
        std::byte* const from = other_side(to);
        if (length == Tiling::kInsertionRun) {
            const size_t count = span(first, length).count;
            if (to == data_) elements_.relocate(at(spare_, first), at(data_, first), count);
            return insert(at(from, first), count, at(to, first));
        }
        const size_t half = length / 2;
        for (const size_t start : {first, first + half}) sort_into(from, start, half);
        merge(from, span(first, half), span(first + half, half), at(to, first));
    }

    void insert(std::byte* from, size_t count, std::byte* to) {
        const auto width = elements_.width();
        for (size_t j = 0; j < count; ++j, from += width) {
            std::byte* place = to + j * width;
            for (; place != to && elements_.less(from, place - width); place -= width)
                elements_.relocate(place, place - width, 1);
            elements_.relocate(place, from, 1);
        }
    }

    void merge(std::byte* from, Span left, Span right, std::byte* to) {
        const auto width = elements_.width();
        std::byte* a = at(from, left.first);
        std::byte* b = at(from, right.first);
        std::byte* const a_end = at(from, left.end());
        std::byte* const b_end = at(from, right.end());
        const bool in_order = a == a_end || b == b_end || !elements_.less(b, a_end - width);
        for (; !in_order && a != a_end && b != b_end; to += width) {
            // This is branchless, since a branch would be mispredicted half the time.
            const bool takes_right = elements_.less(b, a);
            elements_.relocate(to, takes_right ? b : a, 1);
            b += width * size_t{takes_right};
            a += width * size_t{!takes_right};
            prefetch_ahead(takes_right ? b : a, takes_right ? b_end : a_end);
        }
        elements_.relocate(to, a, static_cast<size_t>(a_end - a) / width);
        elements_.relocate(to + (a_end - a), b, static_cast<size_t>(b_end - b) / width);
    }

    void prefetch_ahead(const std::byte* next, const std::byte* end) const {
        constexpr size_t kElementsAhead = 8;
        const size_t ahead = kElementsAhead * elements_.width();
        if (static_cast<size_t>(end - next) > ahead) elements_.prefetch(next + ahead);
    }

    // A merge path search: returns how many of the first `count` outputs come from the left run.
    size_t find_split(std::byte* from, Span left, Span right, size_t count) {
        size_t low = count - least(count, right.count);
        size_t high = least(count, left.count);
        while (low < high) {
            const size_t middle = low + (high - low) / 2;
            if (elements_.less(at(from, right.first + count - middle - 1), at(from, left.first + middle))) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }

    // Merges each pair of neighbouring sorted runs of length `run`.
    void merge_level(std::byte* from, size_t run) {
        const auto left_of = [&](size_t tile) {
            return span(tile * tiling_.length / (2 * run) * 2 * run, run);
        };
        for (size_t tile = 0; tile < tiling_.count; ++tile) {
            const Span left = left_of(tile);
            const size_t before = tile * tiling_.length - left.first;
            splits_[tile] = before == 0 ? 0 : find_split(from, left, span(left.end(), run), before);
            if (before == 0) continue;
            // An inconsistent comparison could give splits that cross.
            if (splits_[tile] < splits_[tile - 1]) splits_[tile] = splits_[tile - 1];
            splits_[tile] = least(splits_[tile], splits_[tile - 1] + tiling_.length);
        }
        elements_.for_each_tile([&](size_t tile) {
            const Span out = span(tile * tiling_.length, tiling_.length);
            const Span left = left_of(tile);
            const Span right = span(left.end(), run);
            const size_t split = splits_[tile];
            const size_t from_left = (out.end() == right.end() ? left.count : splits_[tile + 1]) - split;
            const Span right_part = {right.first + (out.first - left.first - split), out.count - from_left};
            merge(from, {left.first + split, from_left}, right_part, at(other_side(from), out.first));
        });
    }

    Elements& elements_;
    Tiling tiling_;
    std::byte* data_;
    std::byte* spare_;
    size_t* splits_;
};

}  // namespace par::detail
