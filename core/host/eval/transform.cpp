#include "host/eval/transform.h"

#include "host/eval/source_reader.h"
#include "host/move/chunk_writer.h"
#include "host/move/copy.h"
#include "host/runtime/memory_tuning.h"
#include "host/runtime/regions.h"
#include "host/runtime/workers.h"

namespace libpar::host {
namespace {

// Short pieces overlap loads with non-temporal stores. A long expression is compute-bound, and would only
// pay more often for starting each of its steps.
size_t streamed_piece(const Map& map) {
    const size_t bytes = prefetches_unaided() ? kUnaidedStreamedPieceBytes : kStreamedPieceBytes;
    const size_t piece = round_up(divide_up(bytes, size_of(map.out.type())), kGroupElements);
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

struct TransformWorker {
    TransformWorker(Arena& arena, const Host& host, const Map& map, size_t chunk)
        : source(arena, map.in, host.instruction_set),
          writer(arena, map.in, map.out, chunk, ChunkWriter::Lookahead::kNone, host),
          size(map.size()),
          element_size(size_of(map.out.type())),
          piece_length(writer.streams() ? streamed_piece(map) : chunk),
          prefetches(writer.streams() && !prefetches_unaided()) {}

    void transform(Span chunk) {
        std::byte* out = writer.begin(chunk);
        for (size_t done = 0; done < chunk.count; done += piece_length) {
            const size_t count = std::min(piece_length, chunk.count - done);
            const size_t ahead = chunk.first + done + kPrefetchedPieces * piece_length;
            if (prefetches && ahead + count <= size) source.prefetch({ahead, count});
            source.write({chunk.first + done, count}, out + done * element_size);
            writer.commit(done + count);
        }
    }

    SourceReader source;
    ChunkWriter writer;
    size_t size;
    size_t element_size;
    size_t piece_length;
    bool prefetches;
};

struct TupleWorker {
    TupleWorker(Arena& arena, const Host& host, const Map& its_map)
        : map(its_map), evaluator(arena, map.in.map, host.instruction_set) {}

    void run(WorkQueue& queue) {
        while (const auto item = queue.take()) {
            evaluator.for_each_block(
                map.in.columns, piece(map.size(), kItemElements, *item), [&](Span block) {
                    for (size_t k = 0; const par_array& out : map.out.columns)
                        copy_elements(packed_array(evaluator.result(k++), block.count, out.type),
                                      subarray(out, block));
                });
        }
    }

    const Map& map;
    Evaluator evaluator;
};

}  // namespace

void transform(const Host& host, const Map& map) {
    if (map.out.columns.size() > 1) {
        return run_workers<TupleWorker>(
            host, team_for_traffic(host, map.size(), element_cost(map.in) + size_of(map.in.type())),
            divide_up(map.size(), kItemElements), host, map);
    }
    const size_t element_size = size_of(map.out.type());
    const Team team = team_for_traffic(host, map.size(), element_cost(map.in) + element_size);
    const size_t share = round_up(divide_up(map.size(), team.size()), kCacheLineBytes);
    const size_t chunk = std::min(divide_up(kChunkBytes, element_size), share);
    const size_t head = unaligned_head(map);
    const size_t worker_bytes = measure<TransformWorker>(host, map, chunk);
    run_in_scratch(host.scratch, [&](Arena& arena) {
        const Regions regions(arena, team, divide_up(map.size() - head, chunk));
        const WorkerMemory memory(arena, regions.workers(), worker_bytes);
        if (arena.measuring()) return;
        regions.share([&](const auto& for_each_chunk, uint32_t index) {
            Arena own = memory.of(index);
            TransformWorker worker(own, host, map, chunk);
            for_each_chunk([&](size_t item) {
                if (item == 0 && head != 0) worker.transform({0, head});
                const Span elements = piece(map.size() - head, chunk, item);
                worker.transform({head + elements.first, elements.count});
            });
        });
    });
}

}  // namespace libpar::host
