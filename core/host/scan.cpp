// One pass over memory: a thread reduces its chunk, which brings it into L2, gets the carry from the
// chunks before, and scans from the cache while it prefetches its next chunk.
#include "host/carry_chain.h"
#include "host/chunk_writer.h"
#include "host/source.h"

namespace libpar::host {
namespace {

class Worker {
public:
    Worker(Arena& arena, const Host& host, const Request& request)
        : request_(request),
          tiling_(request.outputs[0].type),
          exclusive_(request.algorithm == Algorithm::kExclusiveScan),
          source_(arena, request, host.instruction_set),
          combiner_(arena, request, host.instruction_set),
          writer_(arena, request, tiling_.chunk,
                  exclusive_ ? ChunkWriter::Lookahead::kOneElement : ChunkWriter::Lookahead::kNone,
                  host.instruction_set),
          input_(arena.take(
              Source::is_direct(request) ? 0 : std::min(tiling_.chunk, request.size) * tiling_.element_size)),
          carry_(arena.take(tiling_.element_size)) {}

    void run(WorkQueue& queue, const CarryChain& chain) {
        for (auto index = queue.take(); index;) {
            const Span chunk = begin_chunk(*index);
            const std::byte* in = source_.read(chunk, input_);
            if (chunk.end() != request_.size) {
                const auto read = [&](Span block) {
                    return in + (block.first - chunk.first) * tiling_.element_size;
                };
                combiner_.reduce_chunk(chunk, read, chain.total(*index));
            }
            if (!chain.pass_on(*index, combiner_, queue, carry_of(chunk))) return;
            // Taken after the wait, so that no thread waits while it holds a chunk that has no total.
            index = queue.take();
            scan(chunk, in, index ? chunk_at(*index) : Span{});
        }
    }

    // For one thread and an exact operator, whose carry is just the last result.
    void run_without_totals(WorkQueue& queue) {
        for (auto index = queue.take(); index;) {
            const Span chunk = begin_chunk(*index);
            index = queue.take();
            const std::byte* last =
                scan(chunk, source_.read(chunk, input_), index ? chunk_at(*index) : Span{});
            std::memcpy(carry_, last, tiling_.element_size);
        }
    }

private:
    // Returns the last inclusive result.
    const std::byte* scan(Span chunk, const std::byte* in, Span next_chunk) {
        const size_t size = tiling_.element_size;
        const std::byte* carry = carry_of(chunk);
        std::byte* out = writer_.begin(chunk);
        if (exclusive_) out = static_cast<std::byte*>(std::memcpy(out, carry, size)) + size;
        for (size_t done = 0; done < chunk.count; done += tiling_.block) {
            const size_t count = std::min(tiling_.block, chunk.count - done);
            if (done < next_chunk.count)
                source_.prefetch({next_chunk.first + done, std::min(count, next_chunk.count - done)});
            // No result of an exclusive scan has the last element in it, and a callback might fail on it.
            const size_t used = exclusive_ && chunk.first + done + count == request_.size ? count - 1 : count;
            if (used != 0) combiner_.scan_block(in + done * size, out + done * size, used, carry);
            carry = out + (done + count - 1) * size;
            writer_.commit(done + count);
        }
        return carry;
    }

    // No chunk writes before the first has read init, so init may point into the output.
    Span begin_chunk(size_t index) {
        if (index == 0 && request_.init != nullptr) std::memcpy(carry_, request_.init, tiling_.element_size);
        return chunk_at(index);
    }

    std::byte* carry_of(Span chunk) const {
        return chunk.first != 0 || request_.init != nullptr ? carry_ : nullptr;
    }
    Span chunk_at(size_t index) const { return piece(request_.size, tiling_.chunk, index); }

    const Request& request_;
    Tiling tiling_;
    bool exclusive_;
    Source source_;
    Combiner combiner_;
    ChunkWriter writer_;
    std::byte* input_;
    std::byte* carry_;
};

class Scan {
public:
    Scan(Arena& arena, const Host& host, const Request& request, const Team& team, size_t chunks,
         size_t worker_bytes)
        : host_(host),
          request_(request),
          team_(team),
          chunks_(chunks),
          chain_(arena, chunks, size_of(request.outputs[0].type)),
          memory_(arena, team.size(), worker_bytes) {}

    void run() const {
        team_.share(chunks_, [&](WorkQueue& queue, uint32_t index) {
            Arena arena = memory_.of(index);
            Worker worker(arena, host_, request_);
            if (team_.size() == 1 && Combiner::is_exact(request_)) return worker.run_without_totals(queue);
            worker.run(queue, chain_);
        });
    }

private:
    const Host& host_;
    const Request& request_;
    const Team& team_;
    size_t chunks_;
    CarryChain chain_;
    WorkerMemory memory_;
};

}  // namespace

void scan(const Host& host, const Request& request) {
    const Tiling tiling(request.outputs[0].type);
    const size_t chunks = divide_up(request.size, tiling.chunk);
    const Team team = team_for_pass(host, request, tiling.element_size).limited_to(chunks);
    run_in_scratch<Scan>(host.scratch, host, request, team, chunks, measure<Worker>(host, request));
}

}  // namespace libpar::host
