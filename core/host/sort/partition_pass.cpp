#include "host/sort/partition_pass.h"

#include "host/runtime/memory_tuning.h"
#include "host/runtime/prefetcher.h"

namespace libpar::host {
namespace {

// Keys are classified by vector code this many at a time, so that the scalar loops need not know their type.
constexpr size_t kBlock = 256;

}  // namespace

StripePartitioner::StripePartitioner(Arena& arena, const SortJob& job, size_t most_buckets)
    : job_(job),
      block_buckets_(arena.take<uint32_t>(kBlock)),
      block_positions_(arena.take(kBlock * sizeof(uint64_t))) {
    const auto column_state = [&] {
        return ColumnState{arena.take<std::byte*>(most_buckets), arena.take<uint32_t>(most_buckets),
                           job.outgrows_cache() ? arena.take(most_buckets * kWriteBufferBytes) : nullptr};
    };
    keys_ = column_state();
    if (job.has_values()) values_ = column_state();
}

void StripePartitioner::count(SortBuffer buffer, Span stripe, const Buckets& buckets, size_t* counts) const {
    std::fill_n(counts, buckets.count, 0);
    const uint32_t* block_buckets = block_buckets_;
    for (size_t first = stripe.first; first < stripe.end(); first += kBlock) {
        const size_t length = std::min(kBlock, stripe.end() - first);
        buckets.classify(job_.kernels, job_.keys_in(buffer, {first, length}), block_buckets_);
        for_each_prefetching(job_.keys.at(buffer, first), job_.keys.element_size, length,
                             [=](size_t j) { ++counts[block_buckets[j]]; });
    }
}

void StripePartitioner::move_to_buckets(SortBuffer buffer, Span stripe, const Buckets& buckets,
                                        const size_t* starts) const {
    const size_t open_lines = buckets.count * (job_.has_values() ? 2 : 1);
    const bool streams = streaming_pays(job_.host) || open_lines > kMostUnbufferedBuckets;
    const auto begin = [&](const Column& column, const ColumnState& state) {
        std::byte* out = column.at(next_buffer(buffer), 0);
        std::byte* write_buffers =
            streams && can_buffer(column.element_size, reinterpret_cast<uintptr_t>(out)) ? state.buffers
                                                                                         : nullptr;
        const Distribution target{out,        column.element_size, buckets.count, starts,
                                  state.next, state.cursors,       write_buffers};
        begin_distribution(target);
        return target;
    };
    const InstructionSet instruction_set = job_.host.instruction_set;
    const std::optional<Distribution> keys =
        job_.holds_keys(next_buffer(buffer)) ? std::optional(begin(job_.keys, keys_)) : std::nullopt;
    const std::optional<Distribution> values =
        job_.has_values() ? std::optional(begin(job_.values, values_)) : std::nullopt;
    for (size_t first = stripe.first; first < stripe.end(); first += kBlock) {
        const size_t length = std::min(kBlock, stripe.end() - first);
        buckets.classify(job_.kernels, job_.keys_in(buffer, {first, length}), block_buckets_);
        if (keys) distribute(instruction_set, *keys, job_.keys.at(buffer, first), block_buckets_, length);
        if (!values) continue;
        if (job_.makes_values(buffer))
            job_.write_positions(block_positions_, length, [=](size_t j) { return first + j; });
        const std::byte* in = job_.makes_values(buffer) ? block_positions_ : job_.values.at(buffer, first);
        distribute(instruction_set, *values, in, block_buckets_, length);
    }
    if (keys) finish_distribution(*keys);
    if (values) finish_distribution(*values);
}

}  // namespace libpar::host
