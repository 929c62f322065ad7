// An index that repeats keeps its last value, so one thread must make all the stores to an element, in order.
#include <bit>
#include <numeric>

#include "host/move/indexed.h"
#include "host/move/move.h"

namespace libpar::host {
namespace {

void scatter_span(const par_array& in, const par_array& indices, Span span, const par_array& out) {
    visit_indexed(
        out, indices, span,
        [from = element(in, span.first), stride = stride_of(in)](size_t j, std::byte* to, auto size) {
            std::memcpy(to, from + static_cast<ptrdiff_t>(j) * stride, size);
        });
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
          page_shift_(std::bit_width(divide_up(kPageBytes, size_of(out_.type))) - 1),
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
    static constexpr size_t kPageBytes = 4096;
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
        const par_array indices = subarray(sorted_indices_, 0, count);
        for (size_t first = 0; first < count; first += chunk_) {
            const uint32_t* const starts = starts_of(first) + partition;
            scatter_span(sorted_in_, indices, {first + starts[0], starts[1] - starts[0]}, out_);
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

}  // namespace

void scatter(const Host& host, const Scatter& scatter) {
    check_data(host, *scatter.data_check());
    const par_array& in = scatter.in.array();
    const par_array& out = scatter.out.array();
    const Team team = team_for_moves(host, in.size, in.type);
    const size_t largest_serial =
        team.size() < kThreadsForCachedScatter ? kLargestSerialScatterBytes : kLargestUnsharedScatterBytes;
    if (!scatter.is_unique && team.size() > 1 && out.size * size_of(out.type) > largest_serial)
        return run_job<PartitionedScatter>(host.scratch, scatter, team);
    team.limited_to(scatter.is_unique ? team.size() : 1)
        .for_each_piece(in.size, chunk_length(in.type), [&](Span chunk, uint32_t /*worker*/) {
            scatter_span(in, scatter.indices.array(), chunk, out);
        });
}

}  // namespace libpar::host
