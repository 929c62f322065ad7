// Reduces a chunk of a map's results with built-ins, where machine code can climb the first levels of the
// pairwise tree while the results are still in registers.
#pragma once

#include "host/eval/evaluator.h"
#include "host/simd/builtins.h"

namespace libpar::host {

// One thread's state.
class FusedReducer {
public:
    FusedReducer(Arena& arena, InstructionSet instruction_set, const Source& in,
                 std::span<const int32_t> builtins);

    // The chunk has at most kChunkBytes of elements. It returns false if the chunk is to be reduced in
    // another way.
    bool reduce(Evaluator& evaluator, Span chunk);
    const std::byte* total(size_t k) const { return block_totals_[k]; }

private:
    const BuiltinKernels& kernels(size_t k) const {
        return builtin_kernels(instruction_set_, builtins_[k], in_.column_type(k));
    }

    InstructionSet instruction_set_;
    const Source& in_;
    std::span<const int32_t> builtins_;
    // These have a buffer for each result.
    std::byte** nodes_;
    std::byte** leaves_;
    std::byte** block_totals_;
};

}  // namespace libpar::host
