#include "host/move/chunk_writer.h"
#include "host/move/indexed.h"
#include "host/move/move.h"
#include "host/simd/streaming.h"

namespace libpar::host {
namespace {

// Calls move(j, the address of array[indices[span.first + j]], the element size), up to the first index that
// is out of range. Returns whether there was none. Checking here spares a gather a pass over the indices.
template <class Move>
bool visit_indexed(const par_array& array, const par_array& indices, Span span, const Move& shared_move) {
    bool is_good = true;
    with_index_type(indices, [&]<class Index>(Index, auto index_stride) {
        with_element_size(size_of(array.type), [&](auto size) {
            const Move move = shared_move;
            const std::byte* index = element(indices, span.first);
            const auto ahead =
                static_cast<ptrdiff_t>(std::min(kPrefetchedIndices, indices.size - span.end())) *
                index_stride;
            const auto address = [base = reinterpret_cast<uintptr_t>(array.data),
                                  stride = stride_of(array)](uint64_t at) {
                // NOLINTNEXTLINE(performance-no-int-to-ptr): an index ahead is not checked yet
                return reinterpret_cast<std::byte*>(base + at * stride);
            };
            for (size_t j = 0, count = span.count, limit = array.size; j < count;
                 ++j, index += index_stride) {
                __builtin_prefetch(address(load<Index>(index + ahead)));
                const auto at = static_cast<uint64_t>(load<Index>(index));
                if (at >= limit) [[unlikely]] {
                    is_good = false;
                    return;
                }
                move(j, address(at), size);
            }
        });
    });
    return is_good;
}

struct Gatherer {
    Gatherer(Arena& arena, const Host& host, const Map& its_map, std::atomic<bool>* bad)
        : map(its_map),
          writer(arena, map.in, map.out, chunk_length(map.out.type()), ChunkWriter::Lookahead::kNone, host),
          met_bad_index(*bad) {}

    void run(WorkQueue& queue) {
        const par_array& in = map.in.array();
        while (const auto item = queue.take()) {
            const Span chunk = piece(map.size(), chunk_length(in.type), *item);
            std::byte* const out = writer.begin(chunk);
            for_each_batch(chunk, [&](Span batch) {
                const auto move = [to = out + (batch.first - chunk.first) * size_of(in.type)](
                                      size_t j, const std::byte* from, auto size) {
                    std::memcpy(to + j * size, from, size);
                };
                if (!visit_indexed(in, map.indices.array(), batch, move)) met_bad_index = true;
                if (!met_bad_index) writer.commit(batch.end() - chunk.first);
            });
        }
        finish_streaming();
    }

    const Map& map;
    ChunkWriter writer;
    std::atomic<bool>& met_bad_index;
};

}  // namespace

// A thread may meet any of the bad indices, so a second pass finds the first for the message.
void gather(const Host& host, const Map& map) {
    std::atomic<bool> met_bad_index = false;
    run_workers<Gatherer>(host, team_for_moves(host, map.size(), map.out.type()),
                          divide_up(map.size(), chunk_length(map.out.type())), host, map, &met_bad_index);
    if (met_bad_index) check_data(host, *map.data_check());
}

}  // namespace libpar::host
