#include "host/chunk_writer.h"
#include "host/source.h"
#include "host/workers.h"

namespace libpar::host {
namespace {

// A long expression is bound by its arithmetic, and would pay for starting each step too often.
size_t streamed_piece(const Request& request) {
    const size_t piece =
        round_up(divide_up(kStreamedPieceBytes, size_of(request.outputs[0].type)), kGroupElements);
    const Specialization* code = request.map.code;
    return code != nullptr && code->program.block_steps.size() > kMostStepsInShortPieces
               ? std::max(piece, code->program.block)
               : piece;
}

struct Worker {
    Worker(Arena& arena, const Host& host, const Request& request, size_t chunk)
        : source(arena, request, host.instruction_set),
          writer(arena, request, chunk, ChunkWriter::Lookahead::kNone, host),
          size(request.size),
          chunk_length(chunk),
          element_size(size_of(request.outputs[0].type)),
          piece_length(writer.streams() ? streamed_piece(request) : chunk) {}

    void run(WorkQueue& queue) {
        while (const auto item = queue.take()) transform(piece(size, chunk_length, *item));
    }

    void transform(Span chunk) {
        std::byte* out = writer.begin(chunk);
        for (size_t done = 0; done < chunk.count; done += piece_length) {
            const size_t count = std::min(piece_length, chunk.count - done);
            const size_t ahead = chunk.first + done + kPrefetchedPieces * piece_length;
            if (writer.streams() && ahead + count <= size) source.prefetch({ahead, count});
            source.write({chunk.first + done, count}, out + done * element_size);
            writer.commit(done + count);
        }
    }

    Source source;
    ChunkWriter writer;
    size_t size;
    size_t chunk_length;
    size_t element_size;
    size_t piece_length;
};

}  // namespace

void transform(const Host& host, const Request& request) {
    const size_t element_size = size_of(request.outputs[0].type);
    const Team team = team_for_pass(host, request, element_size);
    const size_t share = round_up(divide_up(request.size, team.size()), kGroupElements);
    const size_t chunk = std::min(divide_up(kChunkBytes, element_size), share);
    run_workers<Worker>(host, team, divide_up(request.size, chunk), host, request, chunk);
}

}  // namespace libpar::host
