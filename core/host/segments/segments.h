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

// An item of work is the segments that start within kItemElements, counting each segment as an element too.
class Segments {
public:
    Segments(const Host& host, const par_array& offsets, size_t element_cost);

    const Team& team() const { return team_; }
    size_t items() const { return divide_up(work_, kItemElements); }
    Span segments_of(size_t item) const;
    Span elements_of(size_t segment) const;
    // This takes a pass over the offsets.
    size_t longest() const;

    // Such a segment is left to the whole team. There are at most `most_huge`.
    bool is_huge(size_t length) const {
        return team_.size() > 1 && length > std::max(kItemElements, work_ / most_huge());
    }
    size_t most_huge() const { return size_t{team_.size()} * kHugeSegmentsPerThread; }

    const par_array& offsets;

private:
    // A segment of more than an eighth of one thread's share would unbalance the load.
    static constexpr size_t kHugeSegmentsPerThread = 8;

    size_t first_segment_from(size_t work) const;

    size_t work_;
    Team team_;
};

// A Handler(arena, host, request) has `longest_batched` and `capacity`, handles a SegmentBatch, and has a
// static handle_whole(host, request, segment, its elements).
template <class Handler, class Family>
class SegmentWorker {
public:
    SegmentWorker(Arena& arena, const Host& host, const Family& request, const Segments& segments,
                  std::atomic<size_t*>* next_huge, Reserve* reserve)
        : alone_(host.on_this_thread()),
          request_(request),
          segments_(segments),
          next_huge_(*next_huge),
          reserve_(*reserve),
          handler_(arena, alone_, request) {}

    void run(WorkQueue& queue) {
        while (const auto item = queue.take()) {
            for_each_batch(segments_.segments_of(*item), [&](Span batch) {
                WordBatch bounds;
                load_indices(subarray(segments_.offsets, batch.first, batch.count + 1), bounds.data());
                handle(batch, bounds.data());
            });
        }
    }

private:
    void handle(Span loaded, const uint64_t* bounds) {
        const size_t longest = handler_.longest_batched;
        for (size_t first = 0, end = 0; first < loaded.count; first = end) {
            const size_t last_end = std::min(loaded.count, first + handler_.capacity);
            const uint64_t last_bound = bounds[first] + handler_.capacity;
            while (end < last_end && bounds[end + 1] <= last_bound &&
                   bounds[end + 1] - bounds[end] <= longest)
                ++end;
            if (end != first) {
                handler_.handle(SegmentBatch{loaded.first + first, {bounds + first, end - first + 1}});
                continue;
            }
            const Span elements{bounds[first], bounds[++end] - bounds[first]};
            if (segments_.is_huge(elements.count)) {
                *next_huge_++ = loaded.first + first;
            } else {
                reserve_.use_if_short(alone_, [&](const Host& host) {
                    Handler::handle_whole(host, request_, loaded.first + first, elements);
                });
            }
        }
    }

    Host alone_;
    const Family& request_;
    const Segments& segments_;
    std::atomic<size_t*>& next_huge_;
    Reserve& reserve_;
    Handler handler_;
};

// `reserved_bytes` is the most scratch that handle_whole takes, or 0 if it may fail or cannot.
template <class Handler, class Family>
void for_each_segment(const Host& host, const Family& request, const Segments& segments,
                      size_t reserved_bytes) {
    Reserve reserve(host, reserved_bytes);
    const ScratchArray huge(host, segments.most_huge(), PAR_U64);
    std::atomic<size_t*> next_huge = huge.data<size_t>();
    run_workers<SegmentWorker<Handler, Family>>(host, segments.team(), segments.items(), host, request,
                                                segments, &next_huge, &reserve);
    for (const size_t segment : std::span(huge.data<size_t>(), next_huge.load())) {
        const auto handle = [&](const Host& own) {
            Handler::handle_whole(own, request, segment, segments.elements_of(segment));
        };
        reserved_bytes != 0 ? reserve.use(host, handle) : handle(host);
    }
}

}  // namespace libpar::host
