#include "host/eval/source_reader.h"
#include "host/move/chunk_writer.h"
#include "host/runtime/memory_tuning.h"
#include "host/runtime/regions.h"

namespace libpar::host {
namespace {

// A long expression is bound by its arithmetic, and would pay for starting each step too often.
size_t streamed_piece(const Request& request) {
    const size_t bytes = prefetches_unaided() ? kUnaidedStreamedPieceBytes : kStreamedPieceBytes;
    const size_t piece = round_up(divide_up(bytes, size_of(request.outputs[0].type)), kGroupElements);
    const Specialization* code = request.map.code;
    return code != nullptr && program_of(*code).block_steps.size() > kMostStepsInShortPieces
               ? std::max(piece, program_of(*code).block)
               : piece;
}

// The numbers before the output's first whole cache line. They are done apart, so that no vector of the rest
// spans two lines. Inputs usually have the output's alignment.
size_t unaligned_head(const Request& request) {
    const par_array& out = request.outputs[0];
    if (!is_number(out.type) || !is_packed(out) || out.size * size_of(out.type) < kChunkBytes) return 0;
    return (0 - reinterpret_cast<uintptr_t>(out.data)) % kCacheLineBytes / size_of(out.type);
}

struct Worker {
    Worker(Arena& arena, const Host& host, const Request& request, size_t chunk)
        : source(arena, request, host.instruction_set),
          writer(arena, request, chunk, ChunkWriter::Lookahead::kNone, host),
          size(request.size),
          element_size(size_of(request.outputs[0].type)),
          piece_length(writer.streams() ? streamed_piece(request) : chunk),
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

    Source source;
    ChunkWriter writer;
    size_t size;
    size_t element_size;
    size_t piece_length;
    bool prefetches;
};

class Transform {
public:
    Transform(Arena& arena, const Host& host, const Request& request, const Team& team, size_t chunk,
              size_t worker_bytes)
        : host_(host),
          request_(request),
          chunk_(chunk),
          head_(unaligned_head(request)),
          regions_(arena, team, divide_up(request.size - head_, chunk)),
          memory_(arena, regions_.workers(), worker_bytes) {}

    void run() const {
        regions_.share([&](const auto& for_each_chunk, uint32_t index) {
            Arena own = memory_.of(index);
            Worker worker(own, host_, request_, chunk_);
            for_each_chunk([&](size_t item) {
                if (item == 0 && head_ != 0) worker.transform({0, head_});
                const Span chunk = piece(request_.size - head_, chunk_, item);
                worker.transform({head_ + chunk.first, chunk.count});
            });
        });
    }

private:
    const Host& host_;
    const Request& request_;
    size_t chunk_;
    size_t head_;
    Regions regions_;
    WorkerMemory memory_;
};

}  // namespace

void transform(const Host& host, const Request& request) {
    const size_t element_size = size_of(request.outputs[0].type);
    const Team team = team_for_pass(host, request, element_size);
    const size_t share = round_up(divide_up(request.size, team.size()), kCacheLineBytes);
    const size_t chunk = std::min(divide_up(kChunkBytes, element_size), share);
    run_in_scratch<Transform>(host.scratch, host, request, team, chunk,
                              measure<Worker>(host, request, chunk));
}

}  // namespace libpar::host
