#include "host/fold/fused_reducer.h"

namespace libpar::host {

static_assert(kItemElements <= kChunkBytes && kChunkBytes <= size_t{1} << jit::FoldStack::kLevels);

FusedReducer::FusedReducer(Arena& arena, InstructionSet instruction_set, const Source& in,
                           std::span<const int32_t> builtins)
    : instruction_set_(instruction_set),
      in_(in),
      builtins_(builtins),
      stacks_(arena.take<jit::FoldStack>(builtins.size())),
      leaves_(arena.take<std::byte*>(builtins.size())) {
    for (size_t k = 0; k < builtins.size(); ++k) {
        std::byte* const buffer = arena.take(jit::kMostLanesAtOnce * size_of(in.column_type(k)));
        if (!arena.measuring()) leaves_[k] = buffer;
    }
}

bool FusedReducer::reduce(Evaluator& evaluator, Span chunk) {
    const size_t width = builtins_.size();
    chunk.first += in_.first;
    const auto folded = evaluator.fold(in_.columns, chunk, {stacks_, width}, builtins_);
    if (!folded) return false;
    const Span rest{chunk.first + folded->elements, chunk.count - folded->elements};
    if (rest.count != 0) evaluator.evaluate(in_.columns, rest, {leaves_, width});
    for (size_t k = 0; k < width; ++k) finish_tree(k, rest.count, folded->vector_bytes);
    return true;
}

// The leaves come last, and each level is the left sibling of all that follows it.
void FusedReducer::finish_tree(size_t k, size_t leaf_count, size_t vector_bytes) {
    const par_type type = in_.column_type(k);
    const bool is_negated = builtins_[k] == PAR_OP_MAX && is_float(type);
    const BuiltinKernels& kernels = builtin_kernels(instruction_set_, builtins_[k], type);
    const BuiltinKernels& of_nodes =
        is_negated ? builtin_kernels(instruction_set_, PAR_OP_MIN, type) : kernels;
    std::byte* const total = leaves_[k];
    bool has_total = leaf_count != 0;
    if (has_total) kernels.reduce(total, leaf_count, total);
    for (uint64_t bits = stacks_[k].iterations; bits != 0; bits &= bits - 1, has_total = true) {
        std::byte* const left = stacks_[k].levels[std::countr_zero(bits)].data();
        of_nodes.reduce(left, vector_bytes >> std::countr_zero(size_of(type)), left);
        if (is_negated) type == PAR_F32 ? store(left, -load<float>(left)) : store(left, -load<double>(left));
        has_total ? kernels.combine(left, total, total) : void(std::memcpy(total, left, size_of(type)));
    }
}

}  // namespace libpar::host
