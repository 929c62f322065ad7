// Reduces a chunk of a map's results with built-ins, where machine code can climb the pairwise tree while the
// results are still in registers.
#pragma once

#include "host/eval/evaluator.h"
#include "host/simd/builtins.h"

namespace libpar::host {

// One thread's state.
class FusedReducer {
public:
    FusedReducer(Arena& arena, InstructionSet instruction_set, const Source& in,
                 std::span<const int32_t> builtins);

    // The chunk has at most kChunkBytes elements. It returns false if it is to be reduced in another way.
    bool reduce(Evaluator& evaluator, Span chunk);
    const std::byte* total(size_t k) const { return leaves_[k]; }

private:
    void finish_tree(size_t k, size_t leaf_count, size_t vector_bytes);

    InstructionSet instruction_set_;
    const Source& in_;
    std::span<const int32_t> builtins_;
    // These have an entry for each result.
    jit::FoldStack* stacks_;
    std::byte** leaves_;
};

}  // namespace libpar::host
