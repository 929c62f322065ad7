// Merge path: the output is cut into equal tiles, and a binary search finds the parts of a and b in each.
#include "host/move/batches.h"
#include "host/move/copy.h"
#include "host/move/move.h"
#include "host/runtime/memory_tuning.h"
#include "host/search/search.h"
#include "host/simd/keys.h"
#include "host/simd/merge_words.h"
#include "host/simd/streaming.h"

namespace libpar::host {
namespace {

struct Parts {
    Span a;
    Span b;

    size_t size() const { return a.count + b.count; }
};

// Gives how many of the merge's first `count` elements are a's. b_is_first(j, k) compares a[j] and b[k].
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

// A sentinel after each side's ranks saves a bounds check, unless a real key has the same rank.
constexpr uint64_t kSentinel = UINT64_MAX;
enum class Ends : uint8_t { kBySentinel, kChecked };

// A position within a tile.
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

// Turns those counts into gather indices, into a's elements, a gap, and b's elements.
void to_origins(const Position* __restrict passed, size_t a_count, size_t size,
                Position* __restrict origins) {
    auto b = static_cast<Position>(a_count + 1);
    for (size_t place = 0; place < size; ++place, ++b)
        origins[place] =
            passed[place + 1] != passed[place] ? passed[place] : static_cast<Position>(b - passed[place]);
}

// The search for an item's ends misses the cache at nearly every step, so a long merge has longer items.
size_t item_size(const Merge& merge) {
    constexpr size_t kFewestItems = 64;
    constexpr size_t kMostGrowth = 8;
    return kItemElements * std::clamp<size_t>(merge.size() / (kFewestItems * kItemElements), 1, kMostGrowth);
}

bool are_packed_keys_alone(const Merge& merge) {
    return !merge.values_out && is_packed(merge.keys[0].array()) && is_packed(merge.keys[1].array()) &&
           is_packed(merge.keys_out.array());
}

class Merger {
public:
    Merger(Arena& arena, const Host& host, const Merge& merge, std::atomic<bool>* is_unsorted)
        : merge_(merge),
          is_unsorted_(*is_unsorted),
          kernels_(key_kernels(host.instruction_set, merge.keys_out.type())),
          tile_(std::min({batch_capacity(widest_element(merge.keys_out, merge.values_out)), kBatchElements,
                          merge.size()})),
          word_bytes_(std::max(size_of(merge.keys_out.type()), sizeof(uint32_t))),
          merge_words_(are_packed_keys_alone(merge) ? word_merger(host.instruction_set, word_bytes_)
                                                    : nullptr),
          streams_(merge_words_ != nullptr && streaming_pays(host) &&
                   merge.size() * size_of(merge.keys_out.type()) >= kStreamingBytes),
          instruction_set_(host.instruction_set),
          ranks_(arena.take<uint64_t>(tile_ + 2 * kMergePadding)),
          passed_(arena.take<Position>(tile_ + 1)),
          origins_(arena.take<Position>(tile_)),
          lines_(arena.take<const std::byte*>(tile_)),
          both_(arena.take(std::max((tile_ + 2) * widest_element(merge.keys_out, merge.values_out),
                                    (tile_ + kMergePadding) * word_bytes_))) {}

    void run(WorkQueue& queue) const {
        const Parts all{{0, merge_.keys[0].size}, {0, merge_.keys[1].size}};
        while (const auto item = queue.take()) {
            const Span out = piece(merge_.size(), item_size(merge_), *item);
            // Both ends are found as the neighbouring items find them, so that every key is in exactly one
            // tile, whose check sees it, even if the keys are not sorted.
            const size_t first = split(all, out.first);
            const size_t from_a = split(all, out.end()) - first;
            if (from_a > out.count) is_unsorted_ = true;
            Parts own{{first, from_a}, {out.first - first, out.count - from_a}};
            while (!is_unsorted_ && own.size() != 0) merge_tile(take(own, std::min(tile_, own.size())));
        }
        if (streams_) finish_streaming();
    }

private:
    uint64_t rank(size_t input, size_t index) const {
        return kernels_.rank(element(merge_.keys[input].array(), index), merge_.order);
    }

    size_t split(Parts parts, size_t count) const {
        return find_split(parts, count, [&](size_t a, size_t b) { return rank(1, b) < rank(0, a); });
    }

    // Removes from `parts` the elements that give the merge's first `count` results, and returns them.
    Parts take(Parts& parts, size_t count) const {
        const size_t from_a = split(parts, count);
        const Parts taken{{parts.a.first, from_a}, {parts.b.first, count - from_a}};
        parts = {{taken.a.end(), parts.a.count - taken.a.count},
                 {taken.b.end(), parts.b.count - taken.b.count}};
        return taken;
    }

    // Keys that their ranks give back need no positions. This does nothing, and returns false, for a tile
    // with others, such as a NaN, or with keys out of order.
    bool merge_as_words(Parts tile) const {
        const std::array<Span, 2> parts{tile.a, tile.b};
        auto* const a = reinterpret_cast<std::byte*>(ranks_);
        const std::array words{a, a + (tile.a.count + kMergePadding) * word_bytes_};
        for (size_t input = 0; input < parts.size(); ++input) {
            const Span part = parts[input];
            const std::byte* const keys = element(merge_.keys[input].array(), part.first);
            if (!is_sorted(input, part, keys) ||
                kernels_.encode({keys, part.count, merge_.order}, 0, words[input]))
                return false;
            std::memset(words[input] + part.count * word_bytes_, 0xff, kMergePadding * word_bytes_);
        }
        merge_words_({words[0], tile.a.count, words[1], tile.b.count, both_, lines_wanted_after(tile)});
        std::byte* const out = element(merge_.keys_out.array(), tile.a.first + tile.b.first);
        kernels_.decode(both_, tile.size(), 0, merge_.order, streams_ ? a : out);
        if (streams_) stream_bytes(instruction_set_, out, a, tile.size() * size_of(merge_.keys_out.type()));
        return true;
    }

    void merge_tile(Parts tile) const {
        if (merge_words_ != nullptr && merge_as_words(tile)) return;
        const par_array keys = load_column(merge_.keys, tile);
        if (!is_sorted(0, tile.a, both_) || !is_sorted(1, tile.b, element(keys, tile.a.count + 1))) {
            is_unsorted_ = true;
            return;
        }
        find_order(keys, tile);
        const Span out{tile.a.first + tile.b.first, tile.size()};
        gather_elements(keys, origins_, subarray(merge_.keys_out.array(), out));
        if (merge_.values_out)
            gather_elements(load_column(merge_.values, tile), origins_,
                            subarray(merge_.values_out.array(), out));
    }

    // Gives the tile's part of a, a gap, and its part of b.
    par_array load_column(const std::array<Source, 2>& in, Parts tile) const {
        const par_array both = packed_array(both_, tile.size() + 1, in[0].array().type);
        copy_elements(subarray(in[0].array(), tile.a), subarray(both, 0, tile.a.count));
        copy_elements(subarray(in[1].array(), tile.b), subarray(both, tile.a.count + 1, tile.b.count));
        return both;
    }

    // Whether this part of an input is in order, and follows the key before it. `packed` is its copy.
    bool is_sorted(size_t input, Span part, const std::byte* packed) const {
        if (part.count == 0) return true;
        return (part.first == 0 || rank(input, part.first - 1) <= rank(input, part.first)) &&
               kernels_.count_descents({packed, part.count, merge_.order}) == 0;
    }

    void find_order(const par_array& keys, Parts tile) const {
        uint64_t* const b_ranks = ranks_ + tile.a.count + 1;
        kernels_.ranks({both_, tile.a.count, merge_.order}, ranks_);
        kernels_.ranks({element(keys, tile.a.count + 1), tile.b.count, merge_.order}, b_ranks);
        ranks_[tile.a.count] = b_ranks[tile.b.count] = kSentinel;
        const bool may_tie = size_of(keys.type) == sizeof kSentinel &&
                             std::count(b_ranks, b_ranks + tile.b.count, kSentinel) != 0;
        (may_tie ? merge_ranks<Ends::kChecked> : merge_ranks<Ends::kBySentinel>)(ranks_, tile.a.count,
                                                                                 tile.size(), passed_,
                                                                                 lines_wanted_after(tile));
        to_origins(passed_, tile.a.count, tile.size(), origins_);
    }

    // Lists the cache lines to prefetch: this tile's outputs, and as much more of each input as this tile
    // took. Those lie a tile ahead, which is as far as the search for the next tile's end may look.
    std::span<const std::byte* const> lines_wanted_after(Parts tile) const {
        size_t count = 0;
        const auto want = [&](const par_array& array, Span span) {
            if (!is_packed(array) || span.end() > array.size) return;
            const std::byte* const first = element(array, span.first);
            const size_t lines = std::min(span.count * size_of(array.type) / kCacheLineBytes, tile_ - count);
            for (size_t line = 0; line < lines; ++line) lines_[count + line] = first + line * kCacheLineBytes;
            count += lines;
        };
        for (const auto* in : {&merge_.keys, &merge_.values}) {
            for (const par_array& a : (*in)[0].columns) want(a, {tile.a.end() + tile_, tile.a.count});
            for (const par_array& b : (*in)[1].columns) want(b, {tile.b.end() + tile_, tile.b.count});
        }
        if (streams_) return {lines_, count};
        for (const Sink* sink : {&merge_.keys_out, &merge_.values_out}) {
            for (const par_array& out : sink->columns) want(out, {tile.a.first + tile.b.first, tile.size()});
        }
        return {lines_, count};
    }

    const Merge& merge_;
    std::atomic<bool>& is_unsorted_;
    const KeyKernels& kernels_;
    size_t tile_;
    size_t word_bytes_;
    MergeWords merge_words_;
    bool streams_;
    InstructionSet instruction_set_;
    uint64_t* ranks_;
    Position* passed_;
    Position* origins_;
    const std::byte** lines_;
    std::byte* both_;
};

}  // namespace

// A thread may meet any of the keys that are out of order, so a second pass finds the first for the message.
void merge(const Host& host, const Merge& merge) {
    std::atomic<bool> is_unsorted = false;
    run_workers<Merger>(host, Team(host, merge.size() / kSortElementsPerThread),
                        divide_up(merge.size(), item_size(merge)), host, merge, &is_unsorted);
    if (is_unsorted) check_data(host, *merge.data_check());
}

}  // namespace libpar::host
