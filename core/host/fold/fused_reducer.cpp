#include "host/fold/fused_reducer.h"

namespace libpar::host {
namespace {

// A block's nodes stay in L1.
constexpr size_t kFusedBlock = 4096;
constexpr size_t kMostFusedBlocks = kChunkBytes / kFusedBlock;

}  // namespace

FusedReducer::FusedReducer(Arena& arena, InstructionSet instruction_set, const Source& in,
                           std::span<const int32_t> builtins)
    : instruction_set_(instruction_set),
      in_(in),
      builtins_(builtins),
      nodes_(arena.take<std::byte*>(builtins.size())),
      leaves_(arena.take<std::byte*>(builtins.size())),
      block_totals_(arena.take<std::byte*>(builtins.size())) {
    for (size_t k = 0; k < builtins.size(); ++k) {
        const size_t size = size_of(in.column_type(k));
        const std::array buffers{arena.take(2 * kFusedBlock + size), arena.take(jit::kMostLanesAtOnce * size),
                                 arena.take(kMostFusedBlocks * size)};
        if (!arena.measuring()) std::tie(nodes_[k], leaves_[k], block_totals_[k]) = std::tuple_cat(buffers);
    }
}

bool FusedReducer::reduce(Evaluator& evaluator, Span chunk) {
    const size_t width = builtins_.size();
    const size_t blocks = divide_up(chunk.count, kFusedBlock);
    for (size_t index = 0; index < blocks; ++index) {
        Span block = piece(chunk.count, kFusedBlock, index);
        block.first += in_.first + chunk.first;
        const auto folded = evaluator.fold(in_.columns, block, {nodes_, width}, builtins_);
        if (!folded) return false;
        // The rest are fewer than the next vector of nodes would have, so their total may stand for all of
        // that.
        const Span rest{block.first + folded->elements, block.count - folded->elements};
        if (rest.count != 0) evaluator.evaluate(in_.columns, rest, {leaves_, width});
        for (size_t k = 0; k < width; ++k) {
            const size_t size = size_of(in_.column_type(k));
            if (rest.count != 0) kernels(k).reduce(leaves_[k], rest.count, nodes_[k] + folded->bytes);
            kernels(k).reduce(nodes_[k],
                              (folded->bytes >> std::countr_zero(size)) + (rest.count != 0 ? 1 : 0),
                              block_totals_[k] + index * size);
        }
    }
    for (size_t k = 0; k < width; ++k) kernels(k).reduce(block_totals_[k], blocks, block_totals_[k]);
    return true;
}

}  // namespace libpar::host
