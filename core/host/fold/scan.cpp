// A single-pass scan with decoupled look-back. A thread reduces its chunk, which brings it into L2, gets the
// carry from the chunks before, and scans from the cache while it prefetches its next chunk.
//
// A built-in that rounds costs too much for a chunk to be reduced as well as scanned. It scans the chunk
// alone, which gives the total. While it scans its next chunk, it puts the totals of the chunks before in
// front of each result.
#include <utility>

#include "host/eval/source_reader.h"
#include "host/fold/carry_chain.h"
#include "host/fold/fold.h"
#include "host/fold/prefix_tree.h"
#include "host/move/chunk_writer.h"
#include "host/simd/streaming.h"

namespace libpar::host {
namespace {

class ScanWorker {
public:
    ScanWorker(Arena& arena, const Host& host, const Fold& fold, const Tiling& tiling, const std::byte* init)
        : fold_(fold),
          tiling_(tiling),
          exclusive_(fold.is_exclusive()),
          source_(arena, fold.in, host.instruction_set),
          combiner_(arena, host, fold, tiling),
          writer_(arena, fold.in, fold.out, tiling_.chunk,
                  exclusive_ ? ChunkWriter::Lookahead::kOneElement : ChunkWriter::Lookahead::kNone, host),
          input_(arena.take(SourceReader::is_direct(fold.in)
                                ? 0
                                : std::min(tiling_.chunk, fold.size()) * tiling_.element_size)),
          init_(init),
          carry_(arena.take(tiling_.element_size)) {
        if (!fold.is_exact())
            tree_.emplace(arena, divide_up(fold.size(), tiling_.block), tiling_.element_size, init);
    }

    void run(WorkQueue& queue, const CarryChain& chain, bool is_alone) {
        if (fold_.rounds()) return run_rounding(queue, chain);
        if (init_ != nullptr) std::memcpy(carry_, init_, tiling_.element_size);
        if (is_alone && !fold_.combine.is_callback()) return run_without_totals(queue);
        for (auto index = queue.take(); index;) {
            const Span chunk = chunk_at(*index);
            const std::byte* in = source_.read(chunk, input_);
            if (chunk.end() != fold_.size()) combiner_.reduce_chunk(in, chunk.count, chain.total(*index));
            if (!(tree_ ? catch_up(*index, queue, chain)
                        : chain.pass_on(*index, combiner_, queue, carry_of(chunk))))
                return;
            // The next chunk is taken after the wait, so that no thread waits while it holds a chunk that has
            // no total.
            index = queue.take();
            scan(chunk, in, index ? chunk_at(*index) : Span{});
        }
    }

private:
    void run_rounding(WorkQueue& queue, const CarryChain& chain) {
        const BuiltinKernels& kernels = *combiner_.builtin();
        const size_t size = tiling_.element_size;
        const par_array& out = fold_.out.array();
        const size_t ahead = prefetch_distance_for(fold_);
        const Stores stores = writer_.streams() ? Stores::kNonTemporal : Stores::kCached;
        UnfinishedScan previous{};
        const auto finish = [&] {
            kernels.scan_and_finish(nullptr, nullptr, 0, 0, std::exchange(previous, {}));
        };
        while (const auto index = queue.take()) {
            const Span chunk = chunk_at(*index);
            std::byte* const results = writer_.begin(chunk);
            std::byte* const prefixes = exclusive_ ? results + size : results;
            kernels.scan_and_finish(source_.read(chunk, input_), prefixes, chunk.count, ahead,
                                    std::exchange(previous, {}));
            if (exclusive_) std::memcpy(results, kernels.neutral, size);
            std::memcpy(chain.total(*index), prefixes + (chunk.count - 1) * size, size);
            if (!catch_up(*index, queue, chain)) return;

            std::byte* const to = is_packed(out) ? element(out, chunk.first) : results;
            if (tree_->totals().depth != 0 || to != results)
                previous = {tree_->totals(), results, to, chunk.count, stores};
            if (is_packed(out)) continue;
            finish();
            writer_.commit(chunk.count);
        }
        finish();
        if (writer_.streams()) finish_streaming();
    }

    // On one thread, scanning a chunk gives the carry for the next, so no chunk is reduced first.
    void run_without_totals(WorkQueue& queue) {
        for (auto index = queue.take(); index;) {
            const Span chunk = chunk_at(*index);
            index = queue.take();
            const std::byte* last =
                scan(chunk, source_.read(chunk, input_), index ? chunk_at(*index) : Span{});
            std::memcpy(carry_, last, tiling_.element_size);
        }
    }

    // Adds to the tree the chunks before this one that it lacks.
    bool catch_up(size_t index, const WorkQueue& queue, const CarryChain& chain) {
        chain.publish_total(index);
        for (size_t other = tree_->blocks() / tiling_.blocks_per_chunk(); other < index; ++other) {
            if (!chain.wait_for_total(other, queue)) return false;
            std::memcpy(tree_->next_total(), chain.total(other), tiling_.element_size);
            tree_->append(tiling_.blocks_per_chunk(), combiner_);
        }
        return true;
    }

    // This also prefetches the elements `next`.
    void scan_block(const std::byte* in, std::byte* out, size_t count, const std::byte* carry, Span next) {
        // A built-in's loop prefetches as it goes, which is best.
        std::optional<Ahead> ahead;
        if (next.count == count && fold_.combine.builtin != 0 && SourceReader::is_direct(fold_.in)) {
            ahead = {element(fold_.in.array(), next.first),
                     writer_.is_buffered() ? out : out + kPrefetchedBytes};
        } else if (next.count != 0) {
            source_.prefetch(next);
        }
        // A callback's tree has whole chunks for leaves.
        if (!tree_ || fold_.combine.is_callback())
            return combiner_.scan_block(in, out, count, carry, ahead ? &*ahead : nullptr);
        combiner_.scan_expression_block(in, out, count, carry, tree_->next_total());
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
            const size_t used = exclusive_ && chunk.first + done + count == fold_.size() ? count - 1 : count;
            if (used != 0) scan_block(in + done * size, out + done * size, used, carry, next);
            carry = out + (done + count - 1) * size;
            writer_.commit(done + count);
        }
        return carry;
    }

    std::byte* carry_of(Span chunk) const { return chunk.first != 0 || init_ != nullptr ? carry_ : nullptr; }
    Span chunk_at(size_t index) const { return piece(fold_.size(), tiling_.chunk, index); }

    const Fold& fold_;
    Tiling tiling_;
    bool exclusive_;
    SourceReader source_;
    Combiner combiner_;
    ChunkWriter writer_;
    std::byte* input_;
    const std::byte* init_;
    std::byte* carry_;
    std::optional<PrefixTree> tree_;
};

void scan_one_chunk(const Host& host, const Fold& fold) {
    const BuiltinKernels& kernels =
        builtin_kernels(host.instruction_set, fold.combine.builtin, fold.out.type());
    const std::byte* in = element(fold.in.array(), 0);
    std::byte* out = element(fold.out.array(), 0);
    if (!fold.is_exclusive())
        return kernels.scan(in, out, fold.size(), static_cast<const std::byte*>(fold.init));
    // The init may lie in the output.
    const size_t size = size_of(fold.out.type());
    AnyNumber init{};
    std::memcpy(init.data(), fold.init, size);
    if (in == out) in = static_cast<const std::byte*>(std::memmove(out + size, in, (fold.size() - 1) * size));
    if (fold.size() > 1) kernels.scan(in, out + size, fold.size() - 1, init.data());
    std::memcpy(out, init.data(), size);
}

class ChunkedScan {
public:
    ChunkedScan(Arena& arena, const Host& host, const Fold& fold, const Tiling& tiling, size_t worker_bytes)
        : host_(host),
          fold_(fold),
          tiling_(tiling),
          chunks_(divide_up(fold.size(), tiling.chunk)),
          team_(team_for_fold(host, fold, tiling.element_size).limited_to(chunks_)),
          init_(fold.init != nullptr ? arena.take(tiling.element_size) : nullptr),
          chain_(arena, chunks_, tiling.element_size),
          memory_(arena, team_.size(), worker_bytes) {}

    void run() const {
        // The init may lie in the output.
        if (init_ != nullptr) std::memcpy(init_, fold_.init, tiling_.element_size);
        team_.in_order().share(chunks_, [&](WorkQueue& queue, uint32_t index) {
            Arena own = memory_.of(index);
            ScanWorker(own, host_, fold_, tiling_, init_).run(queue, chain_, team_.size() == 1);
        });
    }

private:
    const Host& host_;
    const Fold& fold_;
    const Tiling& tiling_;
    size_t chunks_;
    Team team_;
    std::byte* init_;
    CarryChain chain_;
    WorkerMemory memory_;
};

}  // namespace

void scan(const Host& host, const Fold& fold) {
    const Tiling tiling(fold);
    if (is_packed(fold.out.array()) && is_one_plain_chunk(fold, tiling)) return scan_one_chunk(host, fold);
    run_job<ChunkedScan>(host.scratch, host, fold, tiling, measure<ScanWorker>(host, fold, tiling, nullptr));
}

size_t most_scan_scratch(const Host& host, const Fold& fold) {
    const Tiling tiling(fold);
    return measure<ChunkedScan>(host, fold, tiling, measure<ScanWorker>(host, fold, tiling, nullptr));
}

}  // namespace libpar::host
