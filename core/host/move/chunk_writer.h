#pragma once

#include "host/runtime/arena.h"
#include "host/runtime/team.h"

namespace libpar::host {

// One thread's way to the output of a scan or transform, a chunk at a time. Results are made in the
// output itself where that is best, and otherwise in a buffer: to be strided, or streamed past the cache.
class ChunkWriter {
public:
    enum class Lookahead : uint8_t {
        kNone,
        kOneElement,  // the producer writes one element past those that it commits
    };

    ChunkWriter(Arena& arena, const Request& request, size_t chunk, Lookahead lookahead, const Host& host);

    bool streams() const { return streams_; }
    bool is_buffered() const { return buffered_; }

    // Where to make the chunk's elements, packed.
    std::byte* begin(Span chunk);

    // The chunk's first `count` elements are final. The last call for a chunk commits them all.
    void commit(size_t count);

private:
    const par_array& out_;
    InstructionSet instruction_set_;
    bool streams_;
    bool buffered_;
    std::byte* buffer_ = nullptr;
    Span chunk_{};
    size_t written_bytes_ = 0;
};

}  // namespace libpar::host
