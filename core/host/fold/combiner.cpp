#include "host/fold/combiner.h"

#include "host/runtime/callbacks.h"
#include "host/runtime/memory_tuning.h"

namespace libpar::host {

size_t prefetch_distance_for(const Fold& fold) {
    const size_t fewest = prefetches_unaided() ? kFewestUncachedElements : kFewestPrefetchedElements;
    return fold.size() < fewest ? 0 : fold.rounds() ? kPrefetchedTreeBytes : kPrefetchedBytes;
}

Tiling::Tiling(par_type type)
    : element_size(size_of(type)),
      // A pairwise tree needs a power of two. A division would slow small calls down.
      block(std::max<size_t>(kBlockBytes >> std::bit_width(element_size - 1), 2)),
      chunk(block * (kChunkBytes / kBlockBytes)) {}

Tiling::Tiling(const Fold& fold) : Tiling(fold.out.type()) {
    if (fold.rounds() && !fold.is_scan()) block = kTreeReduceBlockBytes >> std::countr_zero(element_size);
}

Combiner::Combiner(Arena& arena, const Host& host, const Fold& fold, const Tiling& tiling)
    : tiling_(tiling),
      prefetch_distance_(prefetch_distance_for(fold)),
      reads_in_place_(SourceReader::is_direct(fold.in)),
      block_totals_(arena.take(std::min(tiling_.blocks_per_chunk(), fold.size()) * tiling_.element_size)),
      pair_(arena.take(2 * tiling_.element_size)),
      callback_(fold.combine.combine_callback) {
    if (callback_ != nullptr) {
        running_ = arena.take(tiling_.element_size);
    } else if (fold.combine.code != nullptr) {
        expression_.emplace(arena, fold.combine, tiling_.block, host.instruction_set);
    } else {
        builtin_ = &builtin_kernels(host.instruction_set, fold.combine.builtin, fold.out.type());
    }
}

void Combiner::reduce_block(const std::byte* in, size_t count, std::byte* total) {
    if (builtin_ != nullptr) return builtin_->reduce(in, count, total);
    if (expression_) return expression_->reduce(in, count, total);
    fold_by_callback(nullptr, in, nullptr, count);
    std::memcpy(total, running_, tiling_.element_size);
}

void Combiner::reduce_chunk(const std::byte* in, size_t count, std::byte* total) {
    if (builtin_ != nullptr)
        return builtin_->reduce_ahead(in, count, total, reads_in_place_ ? prefetch_distance_ : 0);
    reduce_blocks(
        {0, count}, [&](Span block) { return in + block.first * tiling_.element_size; }, total);
}

void Combiner::reduce_products(Span chunk, const par_array& x, const par_array& y, std::byte* total) const {
    builtin_->sum_products(element(x, chunk.first), element(y, chunk.first), chunk.count, total,
                           prefetch_distance_);
}

void Combiner::scan_block(const std::byte* in, std::byte* out, size_t count, const std::byte* carry,
                          const Ahead* ahead) {
    if (builtin_ != nullptr) return builtin_->scan_ahead(in, out, count, carry, ahead);
    fold_by_callback(carry, in, out, count);
}

void Combiner::combine(const std::byte* left, const std::byte* right, std::byte* result) {
    if (builtin_ != nullptr) return builtin_->combine(left, right, result);
    std::memcpy(pair_, left, tiling_.element_size);
    std::memcpy(pair_ + tiling_.element_size, right, tiling_.element_size);
    reduce_block(pair_, 2, result);
}

void Combiner::fold_by_callback(const std::byte* carry, const std::byte* in, std::byte* out, size_t count) {
    const size_t size = tiling_.element_size;
    std::memcpy(running_, carry != nullptr ? carry : in, size);
    if (carry == nullptr) {
        if (out != nullptr) out = static_cast<std::byte*>(std::memcpy(out, running_, size)) + size;
        in += size;
        if (--count == 0) return;
    }
    call_back("the combine callback",
              [&] { return callback_->function(callback_->user, running_, in, out, count); });
}

}  // namespace libpar::host
