// A parallel multi-selection. For each boundary between two ranks, every rank keeps a window of its keys in
// which the cut must lie. Each round draws pivots from the windows, sums every rank's count of the keys
// before them, and narrows the windows to the nearest pivots. A window of equal keys is cut by rank and
// position, so duplicates take no more rounds.
#include "splitters.h"

#include <algorithm>
#include <numeric>

#include "par/cpp/detail/philox.hpp"

namespace libpar::mpi {
namespace {

// A round divides a window by about half its number of pivots. More pivots save rounds, but each costs every
// rank two binary searches.
constexpr size_t kPivotsInRound = 512;
constexpr size_t kFewestPivotsInWindow = 4;

// A place in the sorted order: the number of keys before it, on this rank and on all.
struct Place {
    uint64_t own;
    uint64_t all;
};

// The keys from one place up to another.
struct Range {
    Place low;
    Place high;
};

struct Window : Range {
    bool is_open() const { return !has_equal_keys && low.all != boundary && high.all != boundary; }

    uint64_t boundary;  // This many keys go to the ranks before it.
    bool has_equal_keys = false;
    uint64_t on_lower_ranks = 0;  // This many of its keys are there.
};

class Selection {
public:
    Selection(const Call& call, const Table& keys, par_order order)
        : call_(call), keys_(keys), order_(order), layout_(keys.types()) {
        const uint64_t own_size = keys.size();
        const Bytes gathered = call.network.all_gather(std::as_bytes(std::span(&own_size, 1)));
        const std::span sizes(reinterpret_cast<uint64_t*>(gathered.data()), call.network.ranks());
        std::partial_sum(sizes.begin(), sizes.end(), sizes.begin());
        for (const uint64_t boundary : sizes.first(sizes.size() - 1))
            windows_.push_back({{{0, 0}, {own_size, sizes.back()}}, boundary});
    }

    std::vector<uint64_t> run() {
        for (locate_windows(); std::ranges::any_of(windows_, &Window::is_open); locate_windows())
            narrow(equal_ranges(draw_pivots()));
        std::vector<uint64_t> counts;
        for (const Window& window : windows_) {
            const uint64_t wanted = window.boundary - window.low.all;
            const uint64_t left = wanted - std::min(wanted, window.on_lower_ranks);
            counts.push_back(std::min(window.low.own + left, window.high.own));
        }
        counts.push_back(keys_.size());
        std::adjacent_difference(counts.begin(), counts.end(), counts.begin());
        return counts;
    }

private:
    struct Pivots {
        Bytes rows;
        size_t count;
    };

    void locate_windows() {
        std::vector<uint64_t> sizes(windows_.size());
        for (size_t k = 0; k < sizes.size(); ++k) sizes[k] = windows_[k].high.own - windows_[k].low.own;
        for (size_t k = 0; const uint64_t before : call_.network.sums_before(sizes))
            windows_[k++].on_lower_ranks = before;
    }

    // This is a stratified sample. All ranks draw the same positions, and each supplies the keys that it has.
    Pivots draw_pivots() {
        const auto open = static_cast<size_t>(std::ranges::count_if(windows_, &Window::is_open));
        const size_t most = std::max(kFewestPivotsInWindow, kPivotsInRound / open);
        std::vector<uint64_t> own_positions;
        std::vector<size_t> own_pivots;
        size_t count = 0;
        for (const Window& window : windows_) {
            if (!window.is_open()) continue;
            const uint64_t size = window.high.all - window.low.all;
            const uint64_t strata = std::min<uint64_t>(most, size);
            for (uint64_t stratum = 0; stratum < strata; ++stratum, ++count) {
                const uint64_t start = stratum * (size / strata) + std::min(stratum, size % strata);
                const uint64_t length = size / strata + (stratum < size % strata ? 1 : 0);
                // It wraps round for a key of a lower rank.
                const uint64_t own =
                    start + par::detail::Philox::block(0, draws_++, 0) % length - window.on_lower_ranks;
                if (own >= window.high.own - window.low.own) continue;
                own_positions.push_back(window.low.own + own);
                own_pivots.push_back(count);
            }
        }
        const size_t bytes = layout_.row_bytes();
        const Bytes own_rows(own_positions.size() * bytes);
        check(par_gather(context(), keys_,
                         par_host_array(own_positions.data(), own_positions.size(), PAR_U64),
                         layout_.table(own_rows.data(), own_positions.size())));
        Pivots pivots{Bytes((count * bytes + sizeof(uint64_t) - 1) / sizeof(uint64_t) * sizeof(uint64_t)),
                      count};
        for (size_t k = 0; k < own_pivots.size(); ++k)
            std::copy_n(own_rows.data() + k * bytes, bytes, pivots.rows.data() + own_pivots[k] * bytes);
        call_.network.overlay(pivots.rows);
        return pivots;
    }

    // Gives the keys that equal each pivot, in ascending order of their places.
    std::vector<Range> equal_ranges(const Pivots& pivots) const {
        const size_t count = pivots.count;
        const Table needles = layout_.table(pivots.rows.data(), count, keys_.descending());
        std::vector<uint64_t> own(2 * count);
        check(par_lower_bound(context(), keys_, needles, par_host_array(own.data(), count, PAR_U64), order_));
        check(
            par_upper_bound(context(), keys_, needles, par_host_array(&own[count], count, PAR_U64), order_));
        std::vector<uint64_t> all = own;
        call_.network.sum(all);
        std::vector<Range> ranges(count);
        for (size_t k = 0; k < count; ++k) ranges[k] = {{own[k], all[k]}, {own[count + k], all[count + k]}};
        std::ranges::sort(ranges, {}, [](const Range& range) { return range.low.all; });
        return ranges;
    }

    // Any window's pivots serve all the windows.
    void narrow(const std::vector<Range>& pivots) {
        for (Window& window : windows_) {
            if (!window.is_open()) continue;
            const auto next = std::ranges::lower_bound(pivots, window.boundary, {},
                                                       [](const Range& range) { return range.high.all; });
            if (next != pivots.end() && next->low.all <= window.boundary) {
                window = {*next, window.boundary, true};
                continue;
            }
            if (next != pivots.end() && next->low.all < window.high.all) window.high = next->low;
            if (next != pivots.begin() && next[-1].high.all > window.low.all) window.low = next[-1].high;
        }
    }

    // A context that names a device would copy all the host's keys there for each search.
    par_context* context() const { return keys_.space() != 0 ? call_.context : call_.serial; }

    const Call& call_;
    const Table& keys_;
    par_order order_;
    RowLayout layout_;
    std::vector<Window> windows_;
    uint64_t draws_ = 0;
};

}  // namespace

std::vector<uint64_t> split_exactly(const Call& call, const Table& keys, par_order order) {
    return Selection(call, keys, order).run();
}

}  // namespace libpar::mpi
