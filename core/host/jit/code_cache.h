// The machine code of one typed tree. Each function is compiled at first use, and lasts as long as the tree's
// expression is cached or held.
#pragma once

#include "expr/formula.h"
#include "host/jit/vector_tree.h"
#include "host/runtime/instruction_set.h"

namespace libpar::host::jit {

// How the results reach their outputs.
enum class Delivery : uint8_t {
    kStored,
    kStreamed,  // with non-temporal stores, to outputs that start at a cache line
    kOnlyNew,   // A result need not be stored if it is an input, or the same as an earlier result.
};

struct VectorMode {
    Delivery delivery;
    bool prefetches;
    bool has_rare_paths = false;
};

// Whether this build, this instruction set and PAR_JIT allow machine code.
bool is_allowed(InstructionSet instruction_set);

class CodeCache final : public CompiledCode {
public:
    using ElementFunction = void (*)(uint64_t* frame);
    using VectorFunction = size_t (*)(std::byte* frame, size_t first, size_t end);

    static const CodeCache& of(const Specialization& code);

    explicit CodeCache(const expr::TypedTree& tree);
    CodeCache(const CodeCache&) = delete;
    CodeCache& operator=(const CodeCache&) = delete;
    ~CodeCache() override;

    // It counts the elements, and returns whether so many have been interpreted that compiling pays.
    bool is_hot(size_t elements) const;

    // These give null if there is no such code, or if the system will not run it. Other threads may have
    // begun the call, so a lack of memory gives null too.
    const Vectorised* vectorised(InstructionSet instruction_set) const;
    ElementFunction elements(bool are_arrays_packed) const;
    VectorFunction vectors(const VectorTree& tree, VectorMode mode) const;

private:
    class Executable;
    template <class T, size_t kCount>
    using Slots = std::array<std::atomic<const T*>, kCount>;

    const expr::TypedTree& tree_;
    mutable std::atomic<size_t> work_;
    mutable Slots<Vectorised, 2> vectorised_{};
    mutable Slots<Executable, 2> elements_{};
    mutable Slots<Executable, 24> vectors_{};  // for each mode and instruction set
};

// Whether Delivery::kOnlyNew stores that result.
bool is_new_result(const expr::TypedTree& tree, size_t k);

}  // namespace libpar::host::jit
