#include "host/fold/combiner.h"

#include "host/runtime/callbacks.h"
#include "host/runtime/memory_tuning.h"

namespace libpar::host {
namespace {

size_t prefetch_distance_for(size_t elements) {
    return elements >= kFewestPrefetchedElements && !prefetches_unaided() ? kPrefetchedBytes : 0;
}

}  // namespace

Tiling::Tiling(const Host& host, const Fold& fold)
    : element_size(size_of(fold.out.type())),
      // A number's size is a power of two, and a division would slow small calls down.
      block(is_number(fold.out.type()) ? kBlockBytes >> std::countr_zero(element_size)
                                       : std::max<size_t>(kBlockBytes / element_size, 2)),
      chunk(block * (kChunkBytes / kBlockBytes)) {
    if (!uses_tree_kernels(host, fold)) return;
    if (!fold.is_scan()) {
        block = kTreeReduceBlockBytes >> std::countr_zero(element_size);
    } else if (fold.size() <= chunk) {
        block = kShortTreeScanBlockBytes >> std::countr_zero(element_size);
    }
}

Combiner::Combiner(Arena& arena, const Host& host, const Fold& fold, const Tiling& tiling)
    : tiling_(tiling),
      prefetch_distance_(SourceReader::is_direct(fold.in) ? prefetch_distance_for(fold.size()) : 0),
      block_totals_(arena.take(std::min(tiling_.blocks_per_chunk(), fold.size()) * tiling_.element_size)),
      pair_(arena.take(2 * tiling_.element_size)),
      callback_(fold.combine.combine_callback) {
    if (callback_ != nullptr) {
        running_ = arena.take(tiling_.element_size);
    } else if (fold.combine.code != nullptr) {
        expression_.emplace(arena, fold.combine, tiling_.block, host.instruction_set);
        has_tree_order_ = true;
    } else {
        builtin_ = &builtin_kernels(host.instruction_set, fold.combine.builtin, fold.out.type());
        has_tree_order_ = uses_tree_kernels(host, fold);
        if (!has_tree_order_ || !fold.is_scan()) return;
        tree_bytes_ = builtin_->tree_bytes(std::min(tiling_.block, fold.size()));
        trees_ = arena.take((fold.size() > tiling_.chunk ? tiling_.blocks_per_chunk() : 1) * tree_bytes_);
    }
}

bool Combiner::is_exact(const Fold& fold) { return fold.combine.builtin != 0 && is_integer(fold.out.type()); }

void Combiner::reduce_block(const std::byte* in, size_t count, std::byte* total, size_t prefetch_distance) {
    if (builtin_ != nullptr) return reducers().of_elements(in, count, total, prefetch_distance);
    if (expression_) return expression_->reduce(in, count, total);
    fold_by_callback(nullptr, in, nullptr, count);
    std::memcpy(total, running_, tiling_.element_size);
}

void Combiner::total_block(const std::byte* in, size_t count, size_t position) {
    std::byte* total = block_totals_ + position * tiling_.element_size;
    if (trees_ == nullptr) return reduce_block(in, count, total, prefetch_distance_);
    builtin_->build_tree(in, count, tree(position), total, prefetch_distance_);
}

void Combiner::reduce_products(Span chunk, const par_array& x, const par_array& y, std::byte* total) {
    const size_t ahead = prefetch_distance_for(x.size);
    size_t blocks = 0;
    for (size_t first = chunk.first; first < chunk.end(); first += tiling_.block, ++blocks) {
        reducers().of_products(element(x, first), element(y, first),
                               std::min(tiling_.block, chunk.end() - first),
                               block_totals_ + blocks * tiling_.element_size, ahead);
    }
    reduce_block(block_totals_, blocks, total);
}

void Combiner::scan_block(const std::byte* in, std::byte* out, size_t count, const std::byte* carry,
                          const Ahead* ahead) {
    if (builtin_ != nullptr) return builtin_->scan_ahead(in, out, count, carry, ahead);
    fold_by_callback(carry, in, out, count);
}

void Combiner::scan_tree_block(const std::byte* in, std::byte* out, size_t count, const std::byte* carry,
                               std::byte* total, const Ahead* ahead) {
    if (expression_) return expression_->scan(in, out, count, carry, total);
    if (next_tree_ == kept_trees_) {
        builtin_->build_tree(in, count, tree(0), total, prefetch_distance_);
        return builtin_->scan_tree(in, out, count, carry, tree(0), ahead);
    }
    std::memcpy(total, block_totals_ + next_tree_ * tiling_.element_size, tiling_.element_size);
    builtin_->scan_tree(in, out, count, carry, tree(next_tree_++), ahead);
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
