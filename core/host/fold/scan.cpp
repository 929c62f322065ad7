// One pass over memory: a thread reduces its chunk, which brings it into L2, gets the carry from the
// chunks before, and scans from the cache while it prefetches its next chunk.
#include "host/eval/source_reader.h"
#include "host/fold/carry_chain.h"
#include "host/fold/prefix_tree.h"
#include "host/move/chunk_writer.h"

namespace libpar::host {
namespace {

class Worker {
public:
    Worker(Arena& arena, const Host& host, const Request& request, const std::byte* init)
        : request_(request),
          tiling_(host, request),
          exclusive_(request.algorithm == Algorithm::kExclusiveScan),
          source_(arena, request, host.instruction_set),
          combiner_(arena, host, request),
          writer_(arena, request, tiling_.chunk,
                  exclusive_ ? ChunkWriter::Lookahead::kOneElement : ChunkWriter::Lookahead::kNone, host),
          input_(arena.take(
              Source::is_direct(request) ? 0 : std::min(tiling_.chunk, request.size) * tiling_.element_size)),
          init_(init),
          carry_(arena.take(tiling_.element_size)) {
        if (combiner_.has_tree_order())
            tree_.emplace(arena, divide_up(request.size, tiling_.block), tiling_.element_size, init);
    }

    void run(WorkQueue& queue, const CarryChain& chain, bool is_alone) {
        if (init_ != nullptr) std::memcpy(carry_, init_, tiling_.element_size);
        if (is_alone && (tree_ || Combiner::is_exact(request_))) return run_without_totals(queue);
        for (auto index = queue.take(); index;) {
            const Span chunk = chunk_at(*index);
            const std::byte* in = source_.read(chunk, input_);
            if (chunk.end() != request_.size) {
                const auto read = [&](Span block) {
                    return in + (block.first - chunk.first) * tiling_.element_size;
                };
                combiner_.reduce_chunk(chunk, read, chain.total(*index));
            }
            if (!(tree_ ? catch_up(*index, queue, chain)
                        : chain.pass_on(*index, combiner_, queue, carry_of(chunk))))
                return;
            // Taken after the wait, so that no thread waits while it holds a chunk that has no total.
            index = queue.take();
            scan(chunk, in, index ? chunk_at(*index) : Span{});
        }
    }

private:
    // For one thread, where scanning a chunk leaves all that the next one needs.
    void run_without_totals(WorkQueue& queue) {
        for (auto index = queue.take(); index;) {
            const Span chunk = chunk_at(*index);
            index = queue.take();
            const std::byte* last =
                scan(chunk, source_.read(chunk, input_), index ? chunk_at(*index) : Span{});
            std::memcpy(carry_, last, tiling_.element_size);
        }
    }

    // Adds to the tree the chunks that other threads took since this one's last.
    bool catch_up(size_t index, const WorkQueue& queue, const CarryChain& chain) {
        chain.publish_total(index);
        for (size_t other = tree_->blocks() / tiling_.blocks_per_chunk(); other < index; ++other) {
            if (!chain.wait_for_total(other, queue)) return false;
            std::memcpy(tree_->next_total(), chain.total(other), tiling_.element_size);
            tree_->append(tiling_.blocks_per_chunk(), combiner_);
        }
        return true;
    }

    // It prefetches the elements `next`.
    void scan_block(const std::byte* in, std::byte* out, size_t count, const std::byte* carry, Span next) {
        // A built-in's loop prefetches as it goes, which is best.
        std::optional<Ahead> ahead;
        if (next.count == count && request_.combine.builtin != 0 && Source::is_direct(request_)) {
            ahead = {element(request_.inputs[0], next.first),
                     writer_.is_buffered() ? out : out + kPrefetchedBytes};
        } else if (next.count != 0) {
            source_.prefetch(next);
        }
        if (!tree_) return combiner_.scan_block(in, out, count, carry, ahead ? &*ahead : nullptr);
        combiner_.scan_tree_block(in, out, count, carry, tree_->next_total(), ahead ? &*ahead : nullptr);
        if (count != tiling_.block) return;
        tree_->append(1, combiner_);
        std::memcpy(out + (count - 1) * tiling_.element_size, tree_->prefix(combiner_), tiling_.element_size);
    }

    // Returns the last inclusive result.
    const std::byte* scan(Span chunk, const std::byte* in, Span next_chunk) {
        const size_t size = tiling_.element_size;
        const std::byte* carry = tree_ ? tree_->prefix(combiner_) : carry_of(chunk);
        std::byte* out = writer_.begin(chunk);
        if (exclusive_) out = static_cast<std::byte*>(std::memcpy(out, carry, size)) + size;
        for (size_t done = 0; done < chunk.count; done += tiling_.block) {
            const size_t count = std::min(tiling_.block, chunk.count - done);
            const Span next{next_chunk.first + done,
                            std::min(count, next_chunk.count - std::min(done, next_chunk.count))};
            // No result of an exclusive scan has the last element in it, and a callback might fail on it.
            const size_t used = exclusive_ && chunk.first + done + count == request_.size ? count - 1 : count;
            if (used != 0) scan_block(in + done * size, out + done * size, used, carry, next);
            carry = out + (done + count - 1) * size;
            writer_.commit(done + count);
        }
        return carry;
    }

    std::byte* carry_of(Span chunk) const { return chunk.first != 0 || init_ != nullptr ? carry_ : nullptr; }
    Span chunk_at(size_t index) const { return piece(request_.size, tiling_.chunk, index); }

    const Request& request_;
    Tiling tiling_;
    bool exclusive_;
    Source source_;
    Combiner combiner_;
    ChunkWriter writer_;
    std::byte* input_;
    const std::byte* init_;
    std::byte* carry_;
    std::optional<PrefixTree> tree_;
};

class Scan {
public:
    Scan(Arena& arena, const Host& host, const Request& request, const Team& team, size_t chunks,
         size_t worker_bytes)
        : host_(host),
          request_(request),
          team_(team),
          chunks_(chunks),
          init_(request.init != nullptr ? arena.take(size_of(request.outputs[0].type)) : nullptr),
          chain_(arena, chunks, size_of(request.outputs[0].type)),
          memory_(arena, team.size(), worker_bytes) {}

    void run() const {
        // It may point into the output.
        if (init_ != nullptr) std::memcpy(init_, request_.init, size_of(request_.outputs[0].type));
        team_.share(chunks_, [&](WorkQueue& queue, uint32_t index) {
            Arena arena = memory_.of(index);
            Worker(arena, host_, request_, init_).run(queue, chain_, team_.size() == 1);
        });
    }

private:
    const Host& host_;
    const Request& request_;
    const Team& team_;
    size_t chunks_;
    std::byte* init_;
    CarryChain chain_;
    WorkerMemory memory_;
};

// In the tree order the block must not be whole, since a whole one's last result is made apart.
void scan_one_block(const Host& host, const Request& request) {
    const BuiltinKernels& kernels =
        builtin_kernels(host.instruction_set, request.combine.builtin, request.outputs[0].type);
    const std::byte* in = element(request.inputs[0], 0);
    std::byte* out = element(request.outputs[0], 0);
    const auto* init = static_cast<const std::byte*>(request.init);
    if (!uses_tree_kernels(host, request)) return kernels.scan(in, out, request.size, init);
    Scratch tree(host.scratch, kernels.tree_bytes(request.size));
    uint64_t total = 0;
    kernels.build_tree(in, request.size, tree.data(), reinterpret_cast<std::byte*>(&total), 0);
    kernels.scan_tree(in, out, request.size, init, tree.data(), nullptr);
}

}  // namespace

void scan(const Host& host, const Request& request) {
    const Tiling tiling(host, request);
    const bool is_whole_tree = request.size == tiling.block && uses_tree_kernels(host, request);
    if (request.algorithm == Algorithm::kInclusiveScan && is_packed(request.outputs[0]) &&
        is_one_plain_block(request, tiling) && !is_whole_tree)
        return scan_one_block(host, request);
    const size_t chunks = divide_up(request.size, tiling.chunk);
    const Team team = team_for_pass(host, request, tiling.element_size).limited_to(chunks);
    run_in_scratch<Scan>(host.scratch, host, request, team, chunks, measure<Worker>(host, request, nullptr));
}

}  // namespace libpar::host
