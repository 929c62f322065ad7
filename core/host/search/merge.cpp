// The output is cut into equal tiles, and a binary search finds the parts of a and b that make each.
#include "host/move/batches.h"
#include "host/move/copy.h"
#include "host/runtime/catalogue.h"
#include "host/simd/keys.h"

namespace libpar::host {
namespace {

struct Parts {
    Span a;
    Span b;

    size_t size() const { return a.count + b.count; }
};

// How many of the merge's first `count` elements are a's. b_is_first(j, k) compares a[j] and b[k].
template <class Compare>
size_t find_split(Parts parts, size_t count, const Compare& b_is_first) {
    size_t low = count - std::min(count, parts.b.count);
    for (size_t high = std::min(count, parts.a.count); low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (b_is_first(parts.a.first + middle, parts.b.first + count - middle - 1)) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return low;
}

// What follows each side's ranks, and so is never taken unless a key has that rank too.
constexpr uint64_t kSentinel = UINT64_MAX;
enum class Ends : uint8_t { kBySentinel, kChecked };

// Within a tile.
using Position = uint16_t;
static_assert(kBatchElements + 1 <= UINT16_MAX);

// `ranks` are a's, a sentinel, b's and a sentinel. passed[j] is how many of a's go before place j. A step
// waits for the load before it, so several chains of steps run side by side, and meanwhile `wanted_lines` are
// fetched.
template <Ends kEnds>
void merge_ranks(const uint64_t* ranks, size_t a_count, size_t size, Position* __restrict passed,
                 std::span<const std::byte* const> wanted_lines) {
    constexpr size_t kChains = 4;
    // A constant distance between the chains saves registers.
    constexpr size_t kSteps = kBatchElements / kChains;
    const uint64_t* const b_ranks = ranks + a_count + 1;
    const auto step = [=](size_t& a, size_t place) {
        passed[place] = static_cast<Position>(a);
        a += (ranks[a] <= b_ranks[place - a]) & (kEnds == Ends::kBySentinel || a < a_count);
    };
    std::array<size_t, kChains> next_a{};
    if (size == kBatchElements) {
        for (size_t chain = 1; chain < kChains; ++chain)
            next_a[chain] = find_split({{0, a_count}, {0, size - a_count}}, chain * kSteps,
                                       [=](size_t a, size_t b) { return b_ranks[b] < ranks[a]; });
        for (size_t done = 0; done < kSteps; ++done) {
            if (done < wanted_lines.size()) __builtin_prefetch(wanted_lines[done]);
#pragma GCC unroll 4
            for (size_t chain = 0; chain < kChains; ++chain) step(next_a[chain], chain * kSteps + done);
        }
    } else {
        for (size_t place = 0; place < size; ++place) step(next_a[0], place);
    }
    passed[size] = static_cast<Position>(a_count);
}

// Where each element comes from, among a's, a gap, and b's.
void to_origins(const Position* __restrict passed, size_t a_count, size_t size,
                Position* __restrict origins) {
    auto b = static_cast<Position>(a_count + 1);
    for (size_t place = 0; place < size; ++place, ++b)
        origins[place] =
            passed[place + 1] != passed[place] ? passed[place] : static_cast<Position>(b - passed[place]);
}

class Merger {
public:
    Merger(Arena& arena, const Host& host, const Request& request)
        : request_(request),
          kernels_(key_kernels(host.instruction_set, request.inputs[0].type)),
          tile_(std::min({batch_capacity(widest_type(request.outputs)), kBatchElements, request.size})),
          ranks_(arena.take<uint64_t>(tile_ + 2)),
          passed_(arena.take<Position>(tile_ + 1)),
          origins_(arena.take<Position>(tile_)),
          lines_(arena.take<const std::byte*>(tile_)),
          both_(arena.take((tile_ + 2) * size_of(widest_type(request.outputs)))) {}

    void run(WorkQueue& queue) const {
        const Parts all{{0, request_.inputs[0].size}, {0, request_.inputs[1].size}};
        while (const auto item = queue.take()) {
            const Span out = piece(request_.size, kItemElements, *item);
            Parts rest = all;
            take(rest, out.first);
            for (Parts own = take(rest, out.count); own.size() != 0;)
                merge_tile(take(own, std::min(tile_, own.size())));
        }
    }

private:
    // Cuts the first `count` of their merge off the parts.
    Parts take(Parts& parts, size_t count) const {
        const auto rank = [&](size_t input, size_t index) {
            return kernels_.rank(element(request_.inputs[input], index), request_.order);
        };
        const size_t from_a =
            find_split(parts, count, [&](size_t a, size_t b) { return rank(1, b) < rank(0, a); });
        const Parts taken{{parts.a.first, from_a}, {parts.b.first, count - from_a}};
        parts = {{taken.a.end(), parts.a.count - taken.a.count},
                 {taken.b.end(), parts.b.count - taken.b.count}};
        return taken;
    }

    void merge_tile(Parts tile) const {
        for (size_t column = 0; column < request_.outputs.size(); ++column) {
            const par_array& out = request_.outputs[column];
            const par_array both = packed_array(both_, tile.size() + 1, out.type);
            copy_elements(subarray(request_.inputs[2 * column], tile.a), subarray(both, 0, tile.a.count));
            copy_elements(subarray(request_.inputs[2 * column + 1], tile.b),
                          subarray(both, tile.a.count + 1, tile.b.count));
            if (column == 0) find_order(both, tile);
            gather_elements(both, origins_, subarray(out, tile.a.first + tile.b.first, tile.size()));
        }
    }

    void find_order(const par_array& keys, Parts tile) const {
        uint64_t* const b_ranks = ranks_ + tile.a.count + 1;
        kernels_.ranks({both_, tile.a.count, request_.order}, ranks_);
        kernels_.ranks({element(keys, tile.a.count + 1), tile.b.count, request_.order}, b_ranks);
        ranks_[tile.a.count] = b_ranks[tile.b.count] = kSentinel;
        const bool may_tie = size_of(keys.type) == sizeof kSentinel &&
                             std::count(b_ranks, b_ranks + tile.b.count, kSentinel) != 0;
        (may_tie ? merge_ranks<Ends::kChecked> : merge_ranks<Ends::kBySentinel>)(ranks_, tile.a.count,
                                                                                 tile.size(), passed_,
                                                                                 lines_wanted_after(tile));
        to_origins(passed_, tile.a.count, tile.size(), origins_);
    }

    // This tile's outputs, and as much more of each input as it takes.
    std::span<const std::byte* const> lines_wanted_after(Parts tile) const {
        size_t count = 0;
        const auto want = [&](const par_array& array, Span span) {
            if (!is_packed(array) || span.end() > array.size) return;
            const std::byte* const first = element(array, span.first);
            const size_t lines = std::min(span.count * size_of(array.type) / kCacheLineBytes, tile_ - count);
            for (size_t line = 0; line < lines; ++line) lines_[count + line] = first + line * kCacheLineBytes;
            count += lines;
        };
        for (size_t k = 0; k < request_.inputs.size(); ++k) {
            const Span taken = k % 2 == 0 ? tile.a : tile.b;
            want(request_.inputs[k], {taken.end(), taken.count});
        }
        for (const par_array& out : request_.outputs) want(out, {tile.a.first + tile.b.first, tile.size()});
        return {lines_, count};
    }

    const Request& request_;
    const KeyKernels& kernels_;
    size_t tile_;
    uint64_t* ranks_;
    Position* passed_;
    Position* origins_;
    const std::byte** lines_;
    std::byte* both_;
};

}  // namespace

void merge(const Host& host, const Request& request) {
    run_workers<Merger>(host, Team(host, request.size / kSortElementsPerThread),
                        divide_up(request.size, kItemElements), host, request);
}

}  // namespace libpar::host
