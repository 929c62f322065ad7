#include "host/move/chunk_writer.h"

#include "host/move/copy.h"
#include "host/runtime/memory_tuning.h"
#include "host/simd/streaming.h"

namespace libpar::host {
namespace {

bool should_stream(const Source& in, const par_array& out, const Host& host) {
    if (!is_packed(out) || out.size * size_of(out.type) < kStreamingBytes) return false;
    if (!streaming_pays(host)) return false;
    // In place, reading has already brought the output into the cache.
    return std::ranges::find(in.columns, out.data, &par_array::data) == in.columns.end();
}

}  // namespace

ChunkWriter::ChunkWriter(Arena& arena, const Source& in, const Sink& out, size_t chunk, Lookahead lookahead,
                         const Host& host)
    : out_(out.array()),
      instruction_set_(host.instruction_set),
      streams_(should_stream(in, out_, host)),
      buffered_(streams_ || !is_packed(out_) || lookahead == Lookahead::kOneElement) {
    if (!buffered_) return;
    // With a lookahead the producer's vector stores start at the second element, so that one is aligned.
    const size_t size = size_of(out_.type);
    const size_t padding = lookahead == Lookahead::kOneElement ? round_up(size, kCacheLineBytes) - size : 0;
    buffer_ = arena.take(padding + (std::min(chunk, out_.size) + 1) * size);
    if (!arena.measuring()) buffer_ += padding;
}

std::byte* ChunkWriter::begin(Span chunk) {
    chunk_ = chunk;
    written_bytes_ = 0;
    return buffered_ ? buffer_ : element(out_, chunk.first);
}

void ChunkWriter::commit(size_t count) {
    if (!buffered_) return;
    const size_t size = size_of(out_.type);
    if (!streams_) {
        const size_t written = written_bytes_ / size;
        copy_elements(packed_array(buffer_ + written_bytes_, count - written, out_.type),
                      subarray(out_, chunk_.first + written, count - written));
        written_bytes_ = count * size;
        return;
    }
    std::byte* out = element(out_, chunk_.first);
    // A cache line that is written in two parts would have to be read first.
    const size_t held_back =
        count == chunk_.count ? 0 : reinterpret_cast<uintptr_t>(out + count * size) % kCacheLineBytes;
    if (count * size > written_bytes_ + held_back) {
        const size_t bytes = count * size - held_back - written_bytes_;
        stream_bytes(instruction_set_, out + written_bytes_, buffer_ + written_bytes_, bytes);
        written_bytes_ += bytes;
    }
    if (count == chunk_.count) finish_streaming();
}

}  // namespace libpar::host
