// An index that repeats keeps its last value, so one thread must make all the stores to an element, in order.
#include <bit>
#include <numeric>

#include "host/move/indexed.h"
#include "host/move/move.h"
#include "host/scatter/scatter.h"

namespace libpar::host {
namespace {

// The indices have been checked.
void scatter_span(const par_array& in, const par_array& indices, Span span, const par_array& out) {
    constexpr ptrdiff_t kStep = kCacheLineBytes / sizeof(uint64_t);
    with_index_type(indices, [&]<class Index>(Index, auto index_stride) {
        with_element_size(size_of(in.type), [&](auto size) {
            const std::byte* index = element(indices, span.first);
            const std::byte* from = element(in, span.first);
            const ptrdiff_t from_stride = stride_of(in);
            const auto target = [to = element(out, 0), stride = stride_of(out)](const std::byte* at) {
                return to + static_cast<ptrdiff_t>(load<Index>(at)) * stride;
            };
            const auto step = static_cast<ptrdiff_t>(index_stride);
            size_t left = span.count;
            for (; left >= kStep + kPrefetchedIndices; left -= kStep) {
                // The random stores confuse the hardware's prefetcher, which then misses the sequential
                // loads.
                __builtin_prefetch(index + kPrefetchedBytes);
                __builtin_prefetch(from + kPrefetchedBytes);
#pragma GCC unroll 8
                for (ptrdiff_t k = 0; k < kStep; ++k, index += step, from += from_stride) {
                    __builtin_prefetch(target(index + ptrdiff_t{kPrefetchedIndices} * step));
                    std::memcpy(target(index), from, size);
                }
            }
            for (; left != 0; --left, index += step, from += from_stride)
                std::memcpy(target(index), from, size);
        });
    });
}

// An index shifted right by this is the number of a page of the output, or of a run of about that size.
size_t page_shift(const Scatter& scatter) {
    constexpr size_t kPageBytes = 4096;
    return std::bit_width(divide_up(kPageBytes, size_of(scatter.out.type()))) - 1;
}

// The output's pages are dealt in turn to a number of partitions. Each round takes a few chunks of the input
// for each thread, and has two passes: a stable counting sort of each chunk by partition, and then the
// stores of each partition, chunk by chunk.
class PartitionedScatter {
public:
    PartitionedScatter(Arena& arena, const Scatter& scatter, const Team& team)
        : in_(scatter.in.array()),
          indices_(scatter.indices.array()),
          out_(scatter.out.array()),
          team_(team),
          partitions_(std::clamp(std::bit_ceil(size_t{team.size()} * kItemsPerThread), kFewestPartitions,
                                 kMostPartitions)),
          page_shift_(page_shift(scatter)),
          chunk_(std::min(chunk_length(in_.type), kItemElements)),
          round_(std::min(team.size() * kItemsPerThread * chunk_, in_.size)),
          starts_(arena.take<uint32_t>(divide_up(round_, chunk_) * (partitions_ + 1))),
          sorted_in_(packed_array(arena.take(round_ * size_of(in_.type)), round_, in_.type)),
          sorted_indices_(packed_array(arena.take(round_ * size_of(indices_.type)), round_, indices_.type)) {}

    void run() const {
        for (size_t first = 0; first < in_.size; first += round_) {
            const size_t count = std::min(round_, in_.size - first);
            team_.for_each_piece(count, chunk_,
                                 [&](Span chunk, uint32_t /*worker*/) { sort_chunk(first, chunk); });
            team_.for_each(partitions_,
                           [&](size_t partition, uint32_t /*worker*/) { store_partition(partition, count); });
        }
    }

private:
    // This many chunks and partitions for each thread balance the load.
    static constexpr size_t kItemsPerThread = 4;
    // With fewer, each count waits for the one before. With more, a chunk's parts are too short to prefetch.
    static constexpr size_t kFewestPartitions = 16;
    static constexpr size_t kMostPartitions = 256;

    uint32_t* starts_of(size_t first) const { return starts_ + first / chunk_ * (partitions_ + 1); }

    // `chunk` counts from the round's first element.
    void sort_chunk(size_t round_first, Span chunk) const {
        with_index_type(indices_, [&]<class Index>(Index, auto index_stride) {
            const std::byte* const indices = element(indices_, round_first + chunk.first);
            const auto count = static_cast<ptrdiff_t>(chunk.count);
            const auto partition_of = [shift = page_shift_, mask = partitions_ - 1](Index index) {
                return static_cast<size_t>(index) >> shift & mask;
            };
            std::array<uint32_t, kMostPartitions + 1> next{};
            for (ptrdiff_t j = 0; j < count; ++j)
                ++next[partition_of(load<Index>(indices + j * index_stride))];
            std::exclusive_scan(next.begin(), next.begin() + partitions_ + 1, starts_of(chunk.first), 0U);
            std::copy_n(starts_of(chunk.first), partitions_, next.begin());

            with_element_size(size_of(in_.type), [&](auto size) {
                std::byte* const sorted_in = element(sorted_in_, chunk.first);
                std::byte* const sorted_indices = element(sorted_indices_, chunk.first);
                // Other cores have read these lines, and a sequential write takes them back the fastest.
                std::memset(sorted_in, 0, chunk.count * size);
                std::memset(sorted_indices, 0, chunk.count * sizeof(Index));
                // Copies stay in registers, although the stores may alias anything.
                const auto partition = partition_of;
                uint32_t* const places = next.data();
                const std::byte* from = element(in_, round_first + chunk.first);
                const std::byte* at = indices;
                const ptrdiff_t stride = stride_of(in_);
                const auto step = index_stride;
                for (size_t left = chunk.count; left != 0; --left, from += stride, at += step) {
                    const auto index = load<Index>(at);
                    const size_t place = places[partition(index)]++;
                    store(sorted_indices + place * sizeof(Index), index);
                    std::memcpy(sorted_in + place * size, from, size);
                }
            });
        });
    }

    void store_partition(size_t partition, size_t count) const {
        for (size_t first = 0; first < count; first += chunk_) {
            const uint32_t* const starts = starts_of(first) + partition;
            scatter_span(sorted_in_, sorted_indices_, {first + starts[0], starts[1] - starts[0]}, out_);
        }
    }

    const par_array& in_;
    const par_array& indices_;
    const par_array& out_;
    const Team& team_;
    size_t partitions_;
    size_t page_shift_;
    size_t chunk_;  // Both are in elements.
    size_t round_;
    uint32_t* starts_;  // For each chunk, where each partition starts, and where the last ends.
    par_array sorted_in_;
    par_array sorted_indices_;
};

// One of a few threads reads all the indices, and makes the stores to its own pages. `owners` is a power of
// two.
void scatter_own_pages(const Scatter& scatter, size_t owner, size_t owners) {
    constexpr size_t kListed = 4096;
    // An owner has 128 pages in a row, so that it uses every set of its caches.
    const size_t shift = page_shift(scatter) + 7;
    const par_array& in = scatter.in.array();
    const par_array& out = scatter.out.array();
    with_index_type(scatter.indices.array(), [&]<class Index>(Index, auto index_stride) {
        with_element_size(size_of(in.type), [&](auto size) {
            const size_t mask = (owners - 1) << shift;
            const size_t wanted = owner << shift;
            const ptrdiff_t from_stride = stride_of(in);
            for (size_t first = 0; first < in.size; first += kListed) {
                const auto count = static_cast<int32_t>(std::min(kListed, in.size - first));
                const std::byte* const indices = element(scatter.indices.array(), first);
                const std::byte* const from = element(in, first);
                const auto index = [=](ptrdiff_t j) {
                    return load<Index>(indices + j * ptrdiff_t{index_stride});
                };
                const auto target = [=, to = element(out, 0), stride = stride_of(out)](ptrdiff_t j) {
                    return to + static_cast<ptrdiff_t>(index(j)) * stride;
                };
                std::array<int32_t, kListed + kPrefetchedIndices> own;
                size_t found = 0;
#pragma GCC unroll 8
                for (int32_t j = 0; j < count; ++j) {
                    own[found] = j;
                    found += (index(j) & mask) == wanted ? 1 : 0;
                }
                std::fill_n(&own[found], kPrefetchedIndices, 0);
                for (size_t k = 0; k < found; ++k) {
                    const ptrdiff_t next = own[k] + ptrdiff_t{kListed};
                    __builtin_prefetch(indices + next * ptrdiff_t{index_stride});
                    __builtin_prefetch(from + next * from_stride);
                    __builtin_prefetch(target(own[k + kPrefetchedIndices]));
                    std::memcpy(target(own[k]), from + own[k] * from_stride, size);
                }
            }
        });
    });
}

}  // namespace

void scatter(const Host& host, const Scatter& scatter) {
    check_data(host, *scatter.data_check());
    const par_array& in = scatter.in.array();
    const par_array& out = scatter.out.array();
    const Team team = team_for_moves(host, in.size, in.type);
    const size_t contended_bytes = scatter.is_unique ? 0 : out.size * size_of(out.type);
    if (team.size() > kMostPageOwners && contended_bytes > kLargestUnsharedScatterBytes)
        return run_job<PartitionedScatter>(host.scratch, scatter, team);
    if (team.size() > 1 && contended_bytes > kLargestSerialScatterBytes) {
        const size_t owners = std::bit_floor(team.size());
        return team.for_each(
            owners, [&](size_t owner, uint32_t /*worker*/) { scatter_own_pages(scatter, owner, owners); });
    }
    team.limited_to(scatter.is_unique ? team.size() : 1)
        .for_each_piece(in.size, chunk_length(in.type), [&](Span chunk, uint32_t /*worker*/) {
            scatter_span(in, scatter.indices.array(), chunk, out);
        });
}

}  // namespace libpar::host
