#include "host/catalogue/batches.h"
#include "host/catalogue/catalogue.h"
#include "host/chunk_writer.h"
#include "host/copy.h"
#include "host/simd/streaming.h"

namespace libpar::host {
namespace {

// A batch, and after it the indices to prefetch from.
class LookaheadIndices {
public:
    LookaheadIndices(const par_array& indices, Span batch) : count_(batch.count) {
        const size_t known = std::min(batch.count + kPrefetchedIndices, indices.size - batch.first);
        load_indices(subarray(indices, batch.first, known), values_.data());
        std::fill(values_.begin() + known, values_.begin() + batch.count + kPrefetchedIndices, 0);
    }

    // The position in the batch of the first that is not below `limit`.
    std::optional<size_t> find_beyond(size_t limit) const {
        // One of the two has its top bit set for a bad index, and this needs no 64-bit comparison.
        uint64_t signs = 0;
        for (size_t j = 0; j < count_; ++j) signs |= values_[j] | (limit - 1 - values_[j]);
        if (static_cast<int64_t>(signs) >= 0) return std::nullopt;
        return std::ranges::find_if(values_, [&](uint64_t index) { return index >= limit; }) -
               values_.begin();
    }

    // Calls move(j, the address of element indices[j], the element size).
    template <class Move>
    void visit(const par_array& array, const Move& move) const {
        with_element_size(size_of(array.type), [&](auto size) {
            const auto base = reinterpret_cast<uintptr_t>(array.data);
            const auto stride = static_cast<uintptr_t>(stride_of(array));
            // NOLINTNEXTLINE(performance-no-int-to-ptr): the indices ahead are not checked yet
            const auto address = [=](uint64_t index) {
                return reinterpret_cast<std::byte*>(base + index * stride);
            };
            const Move own = move;
            for (size_t j = 0, count = count_; j < count; ++j) {
                __builtin_prefetch(address(values_[j + kPrefetchedIndices]));
                own(j, address(values_[j]), size);
            }
        });
    }

private:
    size_t count_;
    std::array<uint64_t, kBatchElements + kPrefetchedIndices> values_;
};

void check_indices(const Host& host, const Request& request) {
    const size_t limit = FaultSite(request).limit;
    check_batches(host, request, request.size, [&](Span batch) {
        const std::optional<size_t> bad = LookaheadIndices(request.inputs[1], batch).find_beyond(limit);
        return bad ? static_cast<FaultCode>(2 * (batch.first + *bad)) : kNoFault;
    });
}

// A random access costs about a cache line.
Team team_for_moves(const Host& host, const Request& request) {
    return team_for_traffic(host, request.size, kCacheLineBytes / 2 + size_of(request.outputs[0].type));
}

size_t chunk_length(const Request& request) {
    return divide_up(kChunkBytes, size_of(request.outputs[0].type));
}

struct Gatherer {
    Gatherer(Arena& arena, const Host& host, const Request& its_request, std::atomic<bool>* bad)
        : request(its_request),
          writer(arena, request, chunk_length(request), ChunkWriter::Lookahead::kNone, host.instruction_set),
          met_bad_index(*bad) {}

    void run(WorkQueue& queue) {
        const par_array& in = request.inputs[0];
        while (const auto item = queue.take()) {
            const Span chunk = piece(request.size, chunk_length(request), *item);
            std::byte* const out = writer.begin(chunk);
            for_each_batch(chunk, [&](Span batch) {
                const LookaheadIndices indices(request.inputs[1], batch);
                if (indices.find_beyond(in.size)) met_bad_index = true;
                if (met_bad_index) return;
                indices.visit(in, [to = out + (batch.first - chunk.first) * size_of(in.type)](
                                      size_t j, const std::byte* from, auto size) {
                    std::memcpy(to + j * size, from, size);
                });
                writer.commit(batch.end() - chunk.first);
            });
        }
        finish_streaming();
    }

    const Request& request;
    ChunkWriter writer;
    std::atomic<bool>& met_bad_index;
};

}  // namespace

// Indices are checked as they are used. Only after a bad one is the first looked for.
void gather(const Host& host, const Request& request) {
    std::atomic<bool> met_bad_index = false;
    run_workers<Gatherer>(host, team_for_moves(host, request), divide_up(request.size, chunk_length(request)),
                          host, request, &met_bad_index);
    if (met_bad_index) check_indices(host, request);
}

// Indices are checked first, since `out` holds data of the caller's.
void scatter(const Host& host, const Request& request) {
    check_indices(host, request);
    const par_array& in = request.inputs[0];
    team_for_moves(host, request)
        .for_each_piece(request.size, chunk_length(request), [&](Span chunk, uint32_t /*worker*/) {
            for_each_batch(chunk, [&](Span batch) {
                LookaheadIndices(request.inputs[1], batch)
                    .visit(request.outputs[0], [from = element(in, batch.first), stride = stride_of(in)](
                                                   size_t j, std::byte* to, auto size) {
                        std::memcpy(to, from + static_cast<ptrdiff_t>(j) * stride, size);
                    });
            });
        });
}

void fill(const Host& host, const Request& request) {
    const par_array& out = request.outputs[0];
    const size_t size = size_of(out.type);
    const bool streams = is_packed(out) && out.size * size >= kStreamingBytes;
    // A block of copies, with a cache line more, so that it can be streamed from any of its bytes on.
    const size_t block = std::min(divide_up(kBlockBytes / 2, size), out.size);
    const ScratchArray copies(host, block + (streams ? divide_up(2 * kCacheLineBytes, size) + 1 : 0),
                              out.type);
    with_element_size(size, [&](auto known_size) {
        for (size_t j = 0; j < copies.array().size; ++j)
            std::memcpy(copies.data() + j * known_size, request.init, known_size);
    });
    team_for_traffic(host, out.size, size)
        .for_each_piece(out.size, chunk_length(request), [&](Span chunk, uint32_t /*worker*/) {
            if (!streams) {
                for (size_t first = chunk.first; first < chunk.end(); first += block) {
                    const size_t count = std::min(block, chunk.end() - first);
                    copy_elements(copies.first(count), subarray(out, first, count));
                }
                return;
            }
            std::byte* const start = element(out, chunk.first);
            for (size_t done = 0, bytes = chunk.count * size; done < bytes;) {
                // Up to the end of a cache line, since one that is written in two parts would be read first.
                const size_t to_line =
                    (0 - reinterpret_cast<uintptr_t>(start + done + block * size)) % kCacheLineBytes;
                const size_t count = std::min(
                    {block * size + to_line, bytes - done, copies.array().size * size - done % size});
                stream_bytes(host.instruction_set, start + done, copies.data() + done % size, count);
                done += count;
            }
            finish_streaming();
        });
}

}  // namespace libpar::host
