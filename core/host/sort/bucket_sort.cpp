#include <numeric>
#include <utility>

#include "host/sort/leaf_sort.h"
#include "host/sort/partition_pass.h"
#include "host/sort/strategies.h"

namespace libpar::host {
namespace {

// The recursion has at most the sampled level and 64 / 8 more, for any input.
constexpr size_t kMostLevels = 9;
// More stripes balance the load better, but each leaves two part-filled write buffers in every bucket.
constexpr size_t kStripesPerThread = 2;

size_t most_buckets(const SortJob& job) { return std::max(bucket_count_for(job.size), kFewestInnerBuckets); }

// The histograms of the current partition pass, and the bucket boundaries at each level of the recursion.
struct PartitionTables {
    PartitionTables(Arena& arena, const SortJob& job, size_t stripes)
        : row(most_buckets(job)),
          places(arena.take<size_t>(stripes * row)),
          ranks(arena.take<RankRange>(stripes)),
          bounds(arena.take<size_t>(kMostLevels * (row + 1))) {}

    size_t row;
    size_t* places;  // a row for each stripe: first its counts, then its first place in each bucket
    RankRange* ranks;
    size_t* bounds;
};

struct Worker {
    Worker(Arena& arena, const SortJob& job)
        : stripes(arena, job, most_buckets(job)), tables(arena, job, 1), leaves(arena, job) {}

    StripePartitioner stripes;
    PartitionTables tables;
    LeafSorter leaves;
};

// The recursive MSD partition. It runs on a whole team, or alone on the worker `first_worker`.
class Recursion {
public:
    Recursion(const SortJob& job, const Team& team, const PartitionTables& tables, const WorkerMemory& memory,
              uint32_t first_worker)
        : job_(job), team_(team), tables_(tables), memory_(memory), first_worker_(first_worker) {}

    void sort_by_exact_range(SortBuffer buffer, Span range, size_t level) const {
        const RankRange ranks = find_ranks(buffer, range);
        if (ranks.low == ranks.high) return finish(buffer, range);
        sort(buffer, range, even_buckets(ranks, std::max(bucket_count_for(range.count), kFewestInnerBuckets)),
             level);
    }

    void sort(SortBuffer buffer, Span range, const Buckets& buckets, size_t level) const {
        size_t* bounds = tables_.bounds + level * (tables_.row + 1);
        partition(buffer, range, buckets, bounds);

        SortBuffer now = next_buffer(buffer);
        if (!job_.holds_keys(now)) {
            job_.refetch_keys(team_, range);
            now = SortBuffer::kScratch;
        }
        const auto bucket = [&](size_t index) {
            return Span{bounds[index], bounds[index + 1] - bounds[index]};
        };
        const size_t largest_for_one = std::max(kLargestLeaf, range.count / (2 * size_t{team_.size()}));
        for (size_t index = 0; index < buckets.count; ++index) {
            if (bucket(index).count > largest_for_one) sort_by_exact_range(now, bucket(index), level + 1);
        }
        team_.share(buckets.count, [&](WorkQueue& queue, uint32_t member) {
            const Worker own = worker(member);
            const Recursion alone(job_, team_.limited_to(1), own.tables, memory_, first_worker_ + member);
            for (auto index = queue.take(); index;) {
                const Span part = bucket(*index);
                const bool is_leaf = part.count <= kLargestLeaf;
                // The next bucket is taken early, to prefetch it. With many small ones the load stays even.
                const bool looks_ahead = is_leaf && job_.outgrows_cache();
                if (looks_ahead) index = queue.take();
                if (is_leaf) {
                    own.leaves.sort(now, part, looks_ahead && index ? bucket(*index) : Span{});
                } else if (part.count <= largest_for_one) {
                    alone.sort_by_exact_range(now, part, level + 1);
                }
                if (!looks_ahead) index = queue.take();
            }
        });
    }

    static size_t most_stripes(const Team& team) {
        return team.size() == 1 ? 1 : team.size() * kStripesPerThread;
    }

private:
    Worker worker(uint32_t member) const {
        Arena arena = memory_.of(first_worker_ + member);
        return {arena, job_};
    }

    void finish(SortBuffer buffer, Span range) const {
        if (job_.unpacking == nullptr) return job_.move_to_output(team_, buffer, range);
        for_each_stripe(range, [&](Span stripe, size_t /*index*/, uint32_t member) {
            worker(member).leaves.finish(buffer, stripe);
        });
    }

    // Calls body(stripe, its index, member), and returns how many stripes there are.
    template <class Body>
    size_t for_each_stripe(Span range, const Body& body) const {
        const size_t length = std::max(divide_up(range.count, most_stripes(team_)), kSortElementsPerThread);
        team_.for_each_piece(range.count, length, [&](Span part, uint32_t member) {
            body(Span{range.first + part.first, part.count}, part.first / length, member);
        });
        return divide_up(range.count, length);
    }

    RankRange find_ranks(SortBuffer buffer, Span range) const {
        const size_t stripes = for_each_stripe(range, [&](Span stripe, size_t index, uint32_t /*member*/) {
            tables_.ranks[index] = job_.kernels.range(job_.keys_in(buffer, stripe));
        });
        RankRange all = tables_.ranks[0];
        for (const RankRange ranks : std::span(tables_.ranks, stripes))
            all = {std::min(all.low, ranks.low), std::max(all.high, ranks.high)};
        return all;
    }

    void partition(SortBuffer buffer, Span range, const Buckets& buckets, size_t* bounds) const {
        const size_t stripes = for_each_stripe(range, [&](Span stripe, size_t index, uint32_t member) {
            worker(member).stripes.count(buffer, stripe, buckets, tables_.places + index * tables_.row);
        });
        counts_to_places(range.first, stripes, buckets.count, bounds);
        for_each_stripe(range, [&](Span stripe, size_t index, uint32_t member) {
            worker(member).stripes.move_to_buckets(buffer, stripe, buckets,
                                                   tables_.places + index * tables_.row);
        });
    }

    // Turns the histograms into offsets by a prefix sum. Earlier stripes come first in each bucket, which
    // keeps the sort stable. It goes row by row so that the loops vectorise.
    void counts_to_places(size_t first, size_t stripes, size_t bucket_count, size_t* bounds) const {
        const auto row = [&](size_t stripe) { return tables_.places + stripe * tables_.row; };
        size_t* next = bounds + 1;
        std::fill_n(next, bucket_count, 0);
        for (size_t stripe = 0; stripe < stripes; ++stripe)
            std::transform(next, next + bucket_count, row(stripe), next, std::plus());
        std::exclusive_scan(next, next + bucket_count, next, first);
        for (size_t stripe = 0; stripe < stripes; ++stripe) {
            size_t* places = row(stripe);
            for (size_t bucket = 0; bucket < bucket_count; ++bucket)
                next[bucket] += std::exchange(places[bucket], next[bucket]);
        }
        bounds[0] = first;
    }

    const SortJob& job_;
    Team team_;
    const PartitionTables& tables_;
    const WorkerMemory& memory_;
    uint32_t first_worker_;
};

void take_buffer(Arena& arena, const SortJob& job, Column& column, SortBuffer buffer) {
    column.buffers[static_cast<size_t>(buffer)] = arena.take(job.size * column.element_size);
}

struct SmallSort {
    SmallSort(Arena& arena, const SortJob& bare_job) : job(bare_job), leaves(arena, job) {
        if (!job.has_values() || job.is_argsort) return;
        take_buffer(arena, job, job.keys, SortBuffer::kScratch);
        take_buffer(arena, job, job.values, SortBuffer::kScratch);
    }

    void run() const { leaves.sort(SortBuffer::kInput, {0, job.size}, {}); }

    SortJob job;
    LeafSorter leaves;
};

struct LargeSort {
    LargeSort(Arena& arena, const SortJob& bare_job, const Team& whole_team)
        : job(bare_job),
          team(whole_team),
          sampler(arena, job),
          tables(arena, job, Recursion::most_stripes(team)),
          memory(arena, team.size(), measure<Worker>(job)) {
        take_buffer(arena, job, job.keys, SortBuffer::kScratch);
        take_buffer(arena, job, job.values, SortBuffer::kScratch);
    }

    void run() const {
        const Recursion recursion(job, team, tables, memory, 0);
        const std::optional<Buckets> buckets = sampler.choose();
        if (buckets) return recursion.sort(SortBuffer::kInput, {0, job.size}, *buckets, 0);
        recursion.sort_by_exact_range(SortBuffer::kInput, {0, job.size}, 0);
    }

    SortJob job;
    const Team& team;
    BucketSampler sampler;
    PartitionTables tables;
    WorkerMemory memory;
};

}  // namespace

void bucket_sort(const SortJob& job, const Team& team) {
    // One thread gains from a partition only where the words outgrow L2.
    const bool is_narrow = !job.has_values() && job.keys.element_size <= sizeof(uint32_t);
    const size_t largest_whole = team.size() == 1 && is_narrow ? kLargestLeaf : kLargestUnpartitionedSort;
    if (job.size <= largest_whole) return run_job<SmallSort>(job.host.scratch, job);
    run_job<LargeSort>(job.host.scratch, job, team);
}

size_t most_bucket_sort_scratch(SortJob job, const Team& team) {
    const size_t large = job.size > kLargestUnpartitionedSort ? measure<LargeSort>(job, team) : 0;
    job.size = std::min(job.size, kLargestUnpartitionedSort);
    return std::max(large, measure<SmallSort>(job));
}

}  // namespace libpar::host
