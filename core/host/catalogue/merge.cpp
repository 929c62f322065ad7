// The output is cut into equal tiles, and a binary search finds the parts of a and b that make each.
#include "host/catalogue/catalogue.h"
#include "host/catalogue/segments.h"
#include "host/copy.h"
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

// `ranks` are a's, then b's, then one more to read. A step waits for the load before it, so several chains
// of steps run side by side.
void merge_ranks(const uint64_t* ranks, size_t a_count, size_t size, uint64_t* __restrict order) {
    constexpr size_t kChains = 4;
    const size_t steps = size / kChains;
    const auto step = [=](size_t& a, size_t place) {
        const size_t b = a_count + place - a;
        const size_t takes_a = (a < a_count) & ((b == size) | (ranks[a] <= ranks[b]));
        order[place] = b ^ ((a ^ b) & (0 - takes_a));
        a += takes_a;
    };
    std::array<size_t, kChains> next_a{};
    for (size_t chain = 1; chain < kChains; ++chain)
        next_a[chain] = find_split({{0, a_count}, {a_count, size - a_count}}, chain * steps,
                                   [=](size_t a, size_t b) { return ranks[b] < ranks[a]; });
    for (size_t done = 0; done < steps; ++done) {
#pragma GCC unroll 4
        for (size_t chain = 0; chain < kChains; ++chain) step(next_a[chain], chain * steps + done);
    }
    for (size_t place = kChains * steps; place < size; ++place) step(next_a.back(), place);
}

class Merger {
public:
    Merger(Arena& arena, const Host& host, const Request& request)
        : request_(request),
          kernels_(key_kernels(host.instruction_set, request.inputs[0].type)),
          tile_(std::min({batch_capacity(widest_type(request.outputs)), kBatchElements, request.size})),
          ranks_(arena.take<uint64_t>(tile_ + 1)),
          order_(arena.take<uint64_t>(tile_)),
          both_(arena.take(tile_ * size_of(widest_type(request.outputs)))) {}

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
            const par_array both = packed_array(both_, tile.size(), out.type);
            copy_elements(subarray(request_.inputs[2 * column], tile.a), subarray(both, 0, tile.a.count));
            copy_elements(subarray(request_.inputs[2 * column + 1], tile.b),
                          subarray(both, tile.a.count, tile.b.count));
            if (column == 0) {
                kernels_.ranks({both_, both.size, request_.order}, ranks_);
                ranks_[both.size] = 0;
                merge_ranks(ranks_, tile.a.count, both.size, order_);
            }
            gather_elements(both, order_, subarray(out, tile.a.first + tile.b.first, both.size));
        }
    }

    const Request& request_;
    const KeyKernels& kernels_;
    size_t tile_;
    uint64_t* ranks_;
    uint64_t* order_;
    std::byte* both_;
};

}  // namespace

void merge(const Host& host, const Request& request) {
    run_workers<Merger>(host, Team(host, request.size / kSortElementsPerThread),
                        divide_up(request.size, kItemElements), host, request);
}

}  // namespace libpar::host
