// A bottom-up merge sort. Every step moves each element exactly once whatever the comparison answers,
// so a comparison that is inconsistent, or fails, still leaves a permutation.
#include <bit>
#include <exception>

#include "host/arena.h"
#include "host/callbacks.h"
#include "host/copy.h"
#include "host/team.h"

namespace libpar::host {
namespace {

// After the program's comparison has failed, this says "no" without asking it.
class Comparison {
public:
    explicit Comparison(const Request& request) : less_(request.less), user_(request.user) {}

    bool operator()(const std::byte* a, const std::byte* b) {
        if (failed()) return false;
        try {
            const int32_t answer = catching_exceptions("the comparison", [&] { return less_(user_, a, b); });
            if (answer < 0)
                fail(PAR_ERROR_CALLBACK, "the comparison returned ", answer,
                     "; it returns 1 for less, else 0");
            return answer != 0;
        } catch (const std::exception&) {
            if (!failed_.exchange(true)) failure_ = std::current_exception();
            return false;
        }
    }

    bool failed() const { return failed_.load(std::memory_order_relaxed); }

    void throw_if_failed() const {
        if (failure_) std::rethrow_exception(failure_);
    }

private:
    par_less_fn less_;
    void* user_;
    std::atomic<bool> failed_ = false;
    std::exception_ptr failure_;
};

// `Size` is the element size, as a constant or not.
template <class Size>
class MergeSort {
public:
    MergeSort(Arena& arena, const Host& host, const par_array& data, Size size, Comparison* less)
        : host_(host),
          team_(host, data.size / kComparisonElementsPerThread),
          data_(data),
          size_(size),
          less_(*less),
          tile_(tile_length(data.size, team_.size())),
          spare_(arena.take(data.size * size)),
          splits_(arena.take<size_t>(divide_up(data.size, tile_))) {}

    void run() {
        auto* from = static_cast<std::byte*>(data_.data);
        std::byte* to = spare_;
        team_.for_each_piece(data_.size, tile_,
                             [&](Span tile, uint32_t /*worker*/) { sort_tile(from, to, tile); });
        if (std::countr_zero(tile_ / kInsertionRun) % 2 == 0) std::swap(from, to);
        for (size_t run = tile_; run < data_.size && !less_.failed(); run *= 2) {
            merge_level(from, to, run);
            std::swap(from, to);
        }
        copy(host_, packed_array(from, data_.size, data_.type), data_);
    }

private:
    // A power of two, so that no tile of output spans two merges, and a few for each thread.
    static size_t tile_length(size_t count, size_t threads) {
        return std::max(std::bit_ceil(divide_up(count, threads == 1 ? 1 : threads * 4)), kInsertionRun);
    }

    // The two runs that are merged at `position`.
    std::pair<Span, Span> runs_at(size_t position, size_t run) const {
        const Span left = piece(data_.size, run, position / (2 * run) * 2);
        return {left, {left.end(), std::min(run, data_.size - left.end())}};
    }

    // Every tile changes sides the same number of times.
    void sort_tile(std::byte* from, std::byte* to, Span tile) {
        for (size_t first = tile.first; first < tile.end(); first += kInsertionRun) {
            insert(from + first * size_, std::min(kInsertionRun, tile.end() - first), to + first * size_);
        }
        for (size_t run = kInsertionRun; run < tile_; run *= 2) {
            std::swap(from, to);
            for (size_t first = tile.first; first < tile.end(); first += 2 * run) {
                const auto [left, right] = runs_at(first, run);
                merge(from, left, right, to + first * size_);
            }
        }
    }

    void insert(const std::byte* from, size_t count, std::byte* to) {
        for (size_t j = 0; j < count; ++j, from += size_) {
            std::byte* place = to + j * size_;
            for (; place != to && less_(from, place - size_); place -= size_)
                std::memcpy(place, place - size_, size_);
            std::memcpy(place, from, size_);
        }
    }

    void merge(const std::byte* from, Span left, Span right, std::byte* to) {
        const std::byte* a = from + left.first * size_;
        const std::byte* b = from + right.first * size_;
        const std::byte* const a_end = from + left.end() * size_;
        const std::byte* const b_end = from + right.end() * size_;
        const bool in_order = a == a_end || b == b_end || !less_(b, a_end - size_);
        for (; !in_order && a != a_end && b != b_end; to += size_) {
            // Arithmetic instead of a branch, which would be mispredicted half the time.
            const bool takes_right = less_(b, a);
            std::memcpy(to, takes_right ? b : a, size_);
            b += size_ * size_t{takes_right};
            a += size_ * size_t{!takes_right};
        }
        std::memcpy(to, a, a_end - a);
        std::memcpy(to + (a_end - a), b, b_end - b);
    }

    // How many of the merge's first `count` elements come from the left run.
    size_t find_split(const std::byte* from, Span left, Span right, size_t count) {
        size_t low = count - std::min(count, right.count);
        size_t high = std::min(count, left.count);
        while (low < high) {
            const size_t middle = low + (high - low) / 2;
            if (less_(from + (right.first + count - middle - 1) * size_,
                      from + (left.first + middle) * size_)) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }

    void merge_level(const std::byte* from, std::byte* to, size_t run) {
        const size_t tiles = divide_up(data_.size, tile_);
        for (size_t index = 0; index < tiles; ++index) {
            const auto [left, right] = runs_at(index * tile_, run);
            const size_t before = index * tile_ - left.first;
            // An inconsistent comparison could give splits that cross.
            splits_[index] = before == 0 ? 0
                                         : std::clamp(find_split(from, left, right, before),
                                                      splits_[index - 1], splits_[index - 1] + tile_);
        }
        team_.for_each(tiles, [&](size_t index, uint32_t /*worker*/) {
            const Span tile = piece(data_.size, tile_, index);
            const auto [left, right] = runs_at(tile.first, run);
            const size_t split = splits_[index];
            const size_t from_left = (tile.end() == right.end() ? left.count : splits_[index + 1]) - split;
            const Span right_part{right.first + (tile.first - left.first - split), tile.count - from_left};
            merge(from, {left.first + split, from_left}, right_part, to + tile.first * size_);
        });
    }

    const Host& host_;
    Team team_;
    par_array data_;
    Size size_;
    Comparison& less_;
    size_t tile_;
    std::byte* spare_;
    size_t* splits_;
};

}  // namespace

void comparison_sort(const Host& host, const Request& request) {
    const par_array& records = request.outputs[0];
    PackedArray packed(host, records);
    packed.read_in();
    Comparison less(request);
    with_element_size(size_of(records.type), [&](auto size) {
        const par_array data = packed_array(packed.data(), records.size, records.type);
        run_in_scratch<MergeSort<decltype(size)>>(host.scratch, host, data, size, &less);
    });
    packed.write_back();
    less.throw_if_failed();
}

}  // namespace libpar::host
