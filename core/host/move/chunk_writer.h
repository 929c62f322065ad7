#pragma once

#include "host/runtime/arena.h"
#include "host/runtime/team.h"

namespace libpar::host {

// Writes one thread's results to a Sink, a chunk at a time. They are made in the output itself where that
// is best, and otherwise in a buffer, to be stored with a stride or with non-temporal stores.
class ChunkWriter {
public:
    enum class Lookahead : uint8_t {
        kNone,
        kOneElement,  // The producer writes one element past those that it commits.
    };

    ChunkWriter(Arena& arena, const Source& in, const Sink& out, size_t chunk, Lookahead lookahead,
                const Host& host);

    bool streams() const { return streams_; }
    bool is_buffered() const { return buffered_; }

    // Gives the place for the chunk's elements, packed.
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
