#include "expr/semantics.h"
#include "host/move/copy.h"
#include "host/runtime/catalogue.h"
#include "host/runtime/scratch_array.h"
#include "host/runtime/workers.h"
#include "host/simd/streaming.h"

namespace libpar::host {
namespace {

// Writes elements.first and those after it.
using Maker = void (*)(const Request& request, Span elements, std::byte* out);

struct Sequence {
    template <class T>
    static void make(const Request& request, Span elements, std::byte* out_bytes) {
        using Wide = expr::Wrapping<T>;
        const auto start = static_cast<Wide>(load<T>(&request.map.values[0].bits));
        const auto step = static_cast<Wide>(load<T>(&request.map.values[1].bits));
        auto* const out = reinterpret_cast<T*>(out_bytes);
        if constexpr (std::is_integral_v<T>) {
            Wide value = start + static_cast<Wide>(elements.first) * step;
#pragma GCC unroll 4
            for (size_t j = 0; j < elements.count; ++j, value += step) out[j] = static_cast<T>(value);
        } else if (elements.end() <= INT32_MAX) {
            // Vectors convert only these.
            const auto first = static_cast<int32_t>(elements.first);
            for (int32_t j = 0; j < static_cast<int32_t>(elements.count); ++j)
                out[j] = start + static_cast<T>(first + j) * step;
        } else {
            for (size_t j = 0; j < elements.count; ++j)
                out[j] = start + static_cast<T>(elements.first + j) * step;
        }
    }

    template <class T>
    static constexpr Maker entry() {
        return &make<expr::KernelType<expr::Op::kAdd, T>>;
    }
};

void make_copies(const Request& request, Span elements, std::byte* out) {
    with_element_size(size_of(request.outputs[0].type), [=, value = request.init](auto size) {
        std::byte* __restrict to = out;
        for (size_t j = 0; j < elements.count; ++j) std::memcpy(to + j * size, value, size);
    });
}

// Makes a block at a time in L1, and passes it on from there.
class Worker {
public:
    Worker(Arena& arena, const Host& host, const Request& request, Maker maker)
        : request_(request),
          maker_(maker),
          instruction_set_(host.instruction_set),
          out_(request.outputs[0]),
          size_(size_of(out_.type)),
          streams_(is_packed(out_) && out_.size * size_ >= kStreamingBytes),
          block_(std::min(divide_up(kStreamedPieceBytes, size_), out_.size)),
          buffer_(arena.take(block_ * size_)) {}

    static size_t chunk_length(const Request& request) {
        return divide_up(4 * kChunkBytes, size_of(request.outputs[0].type));
    }

    void run(WorkQueue& queue) const {
        const bool repeats = request_.algorithm == Algorithm::kFill;
        if (repeats) maker_(request_, {0, block_}, buffer_);
        while (const auto item = queue.take()) {
            const Span chunk = piece(out_.size, chunk_length(request_), *item);
            // The first block ends with a cache line, if it can: a line that is streamed in parts is read
            // first.
            const size_t skew =
                reinterpret_cast<uintptr_t>(element(out_, chunk.first)) % kCacheLineBytes / size_;
            for (Span block{chunk.first, streams_ ? block_ - skew : block_}; block.first < chunk.end();
                 block = {block.end(), block_}) {
                block.count = std::min(block.count, chunk.end() - block.first);
                if (!repeats) maker_(request_, block, buffer_);
                if (streams_)
                    stream_bytes(instruction_set_, element(out_, block.first), buffer_, block.count * size_);
                if (!streams_)
                    copy_elements(packed_array(buffer_, block.count, out_.type), subarray(out_, block));
            }
        }
        finish_streaming();
    }

private:
    const Request& request_;
    Maker maker_;
    InstructionSet instruction_set_;
    const par_array& out_;
    size_t size_;
    bool streams_;
    size_t block_;
    std::byte* buffer_;
};

void make_elements(const Host& host, const Request& request, Maker maker) {
    const Team team = team_for_traffic(host, request.size, size_of(request.outputs[0].type));
    run_workers<Worker>(host, team, divide_up(request.size, Worker::chunk_length(request)), host, request,
                        maker);
}

}  // namespace

void fill(const Host& host, const Request& request) {
    // It may point into the output.
    const ScratchArray value(host, 1, request.outputs[0].type);
    Request own = request;
    own.init = std::memcpy(value.data(), request.init, size_of(request.outputs[0].type));
    make_elements(host, own, make_copies);
}

void sequence(const Host& host, const Request& request) {
    static constexpr auto kMakers = per_type<Sequence>();
    make_elements(host, request, kMakers[request.outputs[0].type]);
}

}  // namespace libpar::host
