#pragma once

#include "host/eval/source_reader.h"
#include "host/move/chunk_writer.h"
#include "request/families.h"

namespace libpar::host {

// One thread's state for a map, in chunks of up to `chunk` elements.
class TransformWorker {
public:
    TransformWorker(Arena& arena, const Host& host, const Map& map, size_t chunk);

    // Writes that chunk of the output, from the source's elements that start at `from`.
    void transform(size_t from, Span chunk);

private:
    const Map& map_;
    SourceReader source_;
    std::span<ChunkWriter> writers_;  // There is one for each column.
    std::span<std::byte*> places_;
    size_t piece_length_;
    bool prefetches_ = false;
};

void transform(const Host& host, const Map& map);

}  // namespace libpar::host
