#include "host/eval/transform.h"

#include "host/runtime/memory_tuning.h"
#include "host/runtime/workers.h"
#include "host/simd/streaming.h"

namespace libpar::host {
namespace {

// Short pieces overlap loads with non-temporal stores. A long expression is compute-bound, and would only
// pay more often for starting each of its steps.
size_t streamed_piece(const Map& map) {
    const size_t bytes = prefetches_unaided() ? kUnaidedStreamedPieceBytes : kStreamedPieceBytes;
    const size_t piece = round_up(divide_up(bytes, size_of(map.in.type())), kGroupElements);
    const Specialization* code = map.in.map.code;
    return code != nullptr && program_of(*code).block_steps.size() > kMostStepsInShortPieces
               ? std::max(piece, program_of(*code).block)
               : piece;
}

// The elements before the output's first whole cache line are peeled off, so that no vector of the rest
// spans two lines. Inputs usually have the output's alignment.
size_t unaligned_head(const Map& map) {
    const par_array& out = map.out.array();
    if (!is_number(out.type) || !is_packed(out) || out.size * size_of(out.type) < kChunkBytes) return 0;
    return (0 - reinterpret_cast<uintptr_t>(out.data)) % kCacheLineBytes / size_of(out.type);
}

}  // namespace

TransformWorker::TransformWorker(Arena& arena, const Host& host, const Map& map, size_t chunk)
    : map_(map),
      source_(arena, map.in, host.instruction_set),
      writers_(arena.take<ChunkWriter>(map.out.columns.size()), map.out.columns.size()),
      places_(arena.take<std::byte*>(writers_.size()), writers_.size()),
      piece_length_(chunk) {
    for (size_t k = 0; k < writers_.size(); ++k) {
        const ChunkWriter writer(arena, map.in, map.out.columns[k], chunk, ChunkWriter::Lookahead::kNone,
                                 host);
        if (!arena.measuring()) std::construct_at(&writers_[k], writer);
        if (!writer.streams()) continue;
        piece_length_ = streamed_piece(map);
        prefetches_ = !prefetches_unaided();
    }
}

void TransformWorker::transform(size_t from, Span chunk) {
    if (writers_.size() == 1 && writers_[0].streams() && is_number(map_.out.type()) &&
        source_.evaluator() != nullptr) {
        std::byte* const out = element(map_.out.array(), chunk.first);
        if (reinterpret_cast<uintptr_t>(out) % kCacheLineBytes == 0 &&
            source_.evaluator()->stream(map_.in.columns, {map_.in.first + from, chunk.count}, out))
            return finish_streaming();
    }
    for (size_t k = 0; k < writers_.size(); ++k) places_[k] = writers_[k].begin(chunk);
    for (size_t done = 0; done < chunk.count; done += piece_length_) {
        const size_t count = std::min(piece_length_, chunk.count - done);
        const size_t ahead = from + done + kPrefetchedPieces * piece_length_;
        if (prefetches_ && ahead + count <= map_.in.size) source_.prefetch({ahead, count});
        source_.write_columns({from + done, count}, places_);
        for (size_t k = 0; k < writers_.size(); ++k) {
            writers_[k].commit(done + count);
            places_[k] += count * size_of(map_.out.columns[k].type);
        }
    }
}

void transform(const Host& host, const Map& map) {
    const size_t element_size = size_of(map.in.type());
    const Team team = team_for_traffic(host, map.size(), element_cost(map.in) + element_size);
    const size_t share = round_up(divide_up(map.size(), team.size()), kCacheLineBytes);
    const size_t chunk = std::min(divide_up(kChunkBytes, element_size), share);
    const size_t head = unaligned_head(map);
    const size_t chunks = divide_up(map.size() - head, chunk);
    share_in_scratch(host, team, chunks, measure<TransformWorker>(host, map, chunk),
                     [&](Arena& own, WorkQueue& queue) {
                         TransformWorker worker(own, host, map, chunk);
                         while (const auto item = queue.take()) {
                             if (*item == 0 && head != 0) worker.transform(0, {0, head});
                             const Span elements = piece(map.size() - head, chunk, *item);
                             worker.transform(head + elements.first, {head + elements.first, elements.count});
                         }
                     });
}

}  // namespace libpar::host
