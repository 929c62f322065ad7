// par_fill and par_sequence, which read nothing.
#include "expr/semantics.h"
#include "host/move/copy.h"
#include "host/move/move.h"
#include "host/runtime/scratch_array.h"
#include "host/runtime/workers.h"
#include "host/simd/streaming.h"

namespace libpar::host {
namespace {

// Writes these elements of the output to `out`, packed.
using Generator = void (*)(const Map& map, Span elements, std::byte* out);

template <class T>
void generate_sequence(const Map& map, Span elements, std::byte* out_bytes) {
    using Wide = expr::Wrapping<T>;
    const auto start = static_cast<Wide>(load<T>(&map.in.map.values[0].bits));
    const auto step = static_cast<Wide>(load<T>(&map.in.map.values[1].bits));
    auto* const out = reinterpret_cast<T*>(out_bytes);
    if constexpr (std::is_integral_v<T>) {
        Wide value = start + static_cast<Wide>(elements.first) * step;
#pragma GCC unroll 4
        for (size_t j = 0; j < elements.count; ++j, value += step) out[j] = static_cast<T>(value);
    } else if (elements.end() <= INT32_MAX) {
        // Without AVX-512, vectors convert only 32-bit integers to floats.
        const auto first = static_cast<int32_t>(elements.first);
        for (int32_t j = 0; j < static_cast<int32_t>(elements.count); ++j)
            out[j] = start + static_cast<T>(first + j) * step;
    } else {
        for (size_t j = 0; j < elements.count; ++j)
            out[j] = start + static_cast<T>(elements.first + j) * step;
    }
}

void generate_copies(const Map& map, Span elements, std::byte* out) {
    with_element_size(size_of(map.out.type()), [=, value = map.constant](auto size) {
        std::byte* __restrict to = out;
        for (size_t j = 0; j < elements.count; ++j) std::memcpy(to + j * size, value, size);
    });
}

// Generates a block at a time in L1, and stores it from there.
class GenerateWorker {
public:
    GenerateWorker(Arena& arena, const Host& host, const Map& map, Generator generator)
        : map_(map),
          generator_(generator),
          instruction_set_(host.instruction_set),
          out_(map.out.array()),
          size_(size_of(out_.type)),
          streams_(is_packed(out_) && out_.size * size_ >= kStreamingBytes),
          block_(std::min(divide_up(kStreamedPieceBytes, size_), out_.size)),
          buffer_(arena.take(block_ * size_)) {}

    static size_t chunk_length(const Map& map) { return divide_up(4 * kChunkBytes, size_of(map.out.type())); }

    void run(WorkQueue& queue) const {
        const bool repeats = map_.constant != nullptr;
        if (repeats) generator_(map_, {0, block_}, buffer_);
        while (const auto item = queue.take()) {
            const Span chunk = piece(out_.size, chunk_length(map_), *item);
            // The first block ends on a cache line, since streaming part of a line makes the CPU read it.
            const size_t skew =
                reinterpret_cast<uintptr_t>(element(out_, chunk.first)) % kCacheLineBytes / size_;
            for (Span block{chunk.first, streams_ ? block_ - skew : block_}; block.first < chunk.end();
                 block = {block.end(), block_}) {
                block.count = std::min(block.count, chunk.end() - block.first);
                if (!repeats) generator_(map_, block, buffer_);
                if (streams_)
                    stream_bytes(instruction_set_, element(out_, block.first), buffer_, block.count * size_);
                if (!streams_)
                    copy_elements(packed_array(buffer_, block.count, out_.type), subarray(out_, block));
            }
        }
        finish_streaming();
    }

private:
    const Map& map_;
    Generator generator_;
    InstructionSet instruction_set_;
    const par_array& out_;
    size_t size_;
    bool streams_;
    size_t block_;
    std::byte* buffer_;
};

void generate(const Host& host, const Map& map, Generator generator) {
    const Team team = team_for_traffic(host, map.size(), size_of(map.out.type()));
    run_workers<GenerateWorker>(host, team, divide_up(map.size(), GenerateWorker::chunk_length(map)), host,
                                map, generator);
}

}  // namespace

void fill(const Host& host, const Map& map) {
    // The value may lie in the output.
    const ScratchArray value(host, 1, map.out.type());
    Map own = map;
    own.constant = std::memcpy(value.data(), map.constant, size_of(map.out.type()));
    generate(host, own, generate_copies);
}

void sequence(const Host& host, const Map& map) {
    static constexpr auto kGenerators =
        per_type([]<class T>(T /*zero*/) { return &generate_sequence<expr::KernelType<expr::Op::kAdd, T>>; });
    generate(host, map, kGenerators[map.out.type()]);
}

}  // namespace libpar::host
