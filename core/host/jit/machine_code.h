// Runs a typed tree as machine code, with the interpreter's bits. Vector code takes what it can. Scalar code
// takes the last few elements, those that fault, and trees with uneven loops or scattered stores.
#pragma once

#include "host/jit/code_cache.h"
#include "host/jit/frame.h"
#include "host/jit/vector_frame.h"
#include "request/operation.h"

namespace libpar::host::jit {

// One thread's state.
class MachineCode {
public:
    MachineCode(Arena& arena, const Operation& operation, InstructionSet instruction_set);

    // Result k goes to outputs[k], packed. It does nothing, and returns false, if the interpreter is to run
    // these.
    bool run(std::span<const par_array> arrays, Span elements, std::span<std::byte* const> outputs,
             Delivery delivery);

    // Folds the first of the elements to a stack for each result, with that result's built-in. It may give
    // nothing, and then has changed only the stacks.
    struct Folded {
        size_t elements;
        size_t vector_bytes;
    };
    std::optional<Folded> fold(std::span<const par_array> arrays, Span elements, std::span<FoldStack> stacks,
                               std::span<const int32_t> builtins);

    int64_t fault() const { return static_cast<int64_t>(slots_[Frame::kFault]); }

private:
    // The code for the last run's arrays. Most runs are short, and have the same.
    struct Binding {
        VectorMode mode;
        CodeCache::ElementFunction scalar = nullptr;
        CodeCache::Vectors vectors{};
        const Vectorised* best = nullptr;
    };

    // It returns false while the tree is not hot.
    bool rebind(std::span<const par_array> arrays, VectorMode mode, size_t elements);
    Binding bind(std::span<const par_array> arrays, VectorMode mode);
    void run_in_vectors(Span elements);
    // It returns where the code has stopped.
    size_t run_vectors(CodeCache::Vectors code, size_t first, size_t end);
    void run_elements(size_t first, size_t end);

    const expr::TypedTree& tree_;
    const CodeCache& cache_;
    std::span<const par_value> bound_;
    InstructionSet instruction_set_;
    Frame frame_;
    uint64_t* slots_;
    std::span<par_array> arrays_;
    VectorFrame vector_frame_;
    std::optional<Binding> binding_;
};

}  // namespace libpar::host::jit
