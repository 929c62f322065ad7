// Balances the load of segments over threads, whatever their lengths.
#pragma once

#include "host/move/batches.h"
#include "host/runtime/scratch_array.h"
#include "host/segments/reserve.h"

namespace libpar::host {

// Neighbouring short segments, which are handled together.
struct SegmentBatch {
    size_t first_segment;
    std::span<const uint64_t> bounds;  // Segment k is from bounds[k] to bounds[k + 1].

    size_t count() const { return bounds.size() - 1; }
    Span elements() const { return {bounds.front(), bounds.back() - bounds.front()}; }
    // The span is relative to the batch's elements.
    Span segment(size_t index) const {
        return {bounds[index] - bounds.front(), bounds[index + 1] - bounds[index]};
    }
};

// What the segments of offsets and the runs of keys have in common. Each of those also has
// for_each_bounds(item, body), which calls body(a SegmentBatch) for the item's segments, of whatever length.
class SegmentLoad {
public:
    SegmentLoad(const Host& host, size_t work, size_t element_cost)
        : work_(work), team_(team_for_traffic(host, work, element_cost)) {}

    const Team& team() const { return team_; }
    size_t items() const { return divide_up(work_, kItemElements); }

    // Such a segment is left to the whole team. There are at most `most_huge`.
    bool is_huge(size_t length) const {
        return team_.size() > 1 && length > kItemElements && length > work_ / most_huge();
    }
    size_t most_huge() const { return size_t{team_.size()} * kHugeSegmentsPerThread; }

private:
    // A segment of more than an eighth of one thread's share would unbalance the load.
    static constexpr size_t kHugeSegmentsPerThread = 8;

    size_t work_;
    Team team_;
};

// An item of work is the segments that start within kItemElements, counting each segment as an element too.
class Segments : public SegmentLoad {
public:
    Segments(const Host& host, const par_array& offsets, size_t element_cost);

    template <class Body>
    void for_each_bounds(size_t item, const Body& body) const {
        for_each_batch(segments_of(item), [&](Span batch) {
            WordBatch bounds;
            load_indices(subarray(offsets_, batch.first, batch.count + 1), bounds.data());
            body(SegmentBatch{batch.first, {bounds.data(), batch.count + 1}});
        });
    }

    // This takes a pass over the offsets.
    size_t longest() const;

private:
    Span segments_of(size_t item) const;
    size_t first_segment_from(size_t work) const;

    const par_array& offsets_;
};

struct HugeSegment {
    size_t index;
    Span elements;
};

// A Handler(arena, host, request) has `longest_batched` and `capacity`, handles a SegmentBatch, and has a
// static handle_whole(host, request, segment, its elements).
template <class Handler, class Family, class Cuts>
class SegmentWorker {
public:
    SegmentWorker(Arena& arena, const Host& host, const Family& request, const Cuts& segments,
                  std::atomic<HugeSegment*>* next_huge, Reserve* reserve)
        : own_scratch_({arena.take(own_bytes(segments)), own_bytes(segments)}, host.scratch),
          alone_(host.on_this_thread(own_scratch_)),
          request_(request),
          segments_(segments),
          next_huge_(*next_huge),
          reserve_(*reserve),
          handler_(arena, alone_, request) {}

    void run(WorkQueue& queue) {
        while (const auto item = queue.take())
            segments_.for_each_bounds(*item, [&](const SegmentBatch& loaded) { handle(loaded); });
    }

private:
    // A segment that fits here takes no lock for its scratch. A longer one takes so long that the lock is
    // idle.
    static size_t own_bytes(const Cuts& segments) {
        return segments.team().size() > 1 ? size_t{256} << 10 : 0;
    }

    void handle(const SegmentBatch& loaded) {
        for (size_t first = 0; first < loaded.count();) {
            const std::span bounds = loaded.bounds.subspan(first);
            const size_t count = batchable_count(bounds);
            if (count != 0)
                handler_.handle(SegmentBatch{loaded.first_segment + first, bounds.first(count + 1)});
            if (count == 0) handle_whole(loaded.first_segment + first, {bounds[0], bounds[1] - bounds[0]});
            first += std::max<size_t>(count, 1);
        }
    }

    // Counts the segments from the first on that can be handled together.
    size_t batchable_count(std::span<const uint64_t> bounds) const {
        const size_t most = std::min(bounds.size() - 1, handler_.capacity);
        const uint64_t last_bound = bounds[0] + handler_.capacity;
        // Where capacity is the only limit, a binary search saves a pass over many short segments.
        if (handler_.longest_batched == handler_.capacity) {
            const std::span ends = bounds.subspan(1, most);
            return ends[0] > last_bound ? 0 : std::ranges::upper_bound(ends, last_bound) - ends.begin();
        }
        size_t count = 0;
        while (count < most && bounds[count + 1] <= last_bound &&
               bounds[count + 1] - bounds[count] <= handler_.longest_batched)
            ++count;
        return count;
    }

    void handle_whole(size_t segment, Span elements) {
        if (segments_.is_huge(elements.count)) {
            *next_huge_++ = {segment, elements};
            return;
        }
        reserve_.use_if_short(
            alone_, [&](const Host& host) { Handler::handle_whole(host, request_, segment, elements); });
    }

    ScratchPool own_scratch_;
    Host alone_;
    const Family& request_;
    const Cuts& segments_;
    std::atomic<HugeSegment*>& next_huge_;
    Reserve& reserve_;
    Handler handler_;
};

// `reserved_bytes` is the most scratch that handle_whole takes, or 0 if it may fail or cannot.
template <class Handler, class Family, class Cuts>
void for_each_segment(const Host& host, const Family& request, const Cuts& segments, size_t reserved_bytes) {
    Reserve reserve(host, reserved_bytes);
    const ScratchArray huge(host, segments.most_huge() * sizeof(HugeSegment), PAR_U8);
    std::atomic<HugeSegment*> next_huge = huge.data<HugeSegment>();
    run_workers<SegmentWorker<Handler, Family, Cuts>>(host, segments.team(), segments.items(), host, request,
                                                      segments, &next_huge, &reserve);
    for (const HugeSegment& segment : std::span(huge.data<HugeSegment>(), next_huge.load())) {
        const auto handle = [&](const Host& own) {
            Handler::handle_whole(own, request, segment.index, segment.elements);
        };
        reserved_bytes != 0 ? reserve.use(host, handle) : handle(host);
    }
}

}  // namespace libpar::host
