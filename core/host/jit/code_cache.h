// The machine code of one typed tree. Each function is compiled at first use, and lasts as long as the tree's
// expression is cached or held.
#pragma once

#include "expr/formula.h"
#include "host/jit/vector_tree.h"
#include "host/runtime/instruction_set.h"

namespace libpar::host::jit {

// Whether this build, this instruction set and PAR_JIT allow machine code.
bool is_allowed(InstructionSet instruction_set);

class CodeCache final : public CompiledCode {
public:
    using ElementFunction = void (*)(uint64_t* frame);
    struct Vectors {
        size_t (*function)(std::byte* frame, size_t first, size_t end) = nullptr;
        size_t strips = 1;  // It runs multiples of this many vectors.
    };

    static const CodeCache& of(const Specialization& code);

    explicit CodeCache(const expr::TypedTree& tree);
    CodeCache(const CodeCache&) = delete;
    CodeCache& operator=(const CodeCache&) = delete;
    ~CodeCache() override;

    // It counts the elements, and returns whether so many have been interpreted that compiling pays. While
    // one thread compiles, it tells the others to go on interpreting.
    bool is_hot(size_t elements) const;

    // These give null if there is no such code, or if the system will not run it. Other threads may have
    // begun the call, so a lack of memory gives null too.
    const Vectorised* vectorised(InstructionSet instruction_set) const;
    ElementFunction elements(bool are_arrays_packed) const;
    Vectors vectors(const VectorTree& tree, VectorMode mode) const;

private:
    class Executable;
    struct Variant;
    template <class T>
    using Pair = std::array<std::atomic<const T*>, 2>;

    template <class T, class Make>
    const T* made_once(std::atomic<const T*>& slot, const Make& make) const;

    const expr::TypedTree& tree_;
    size_t elements_before_compiling_;
    mutable std::atomic<size_t> interpreted_ = 0;
    // This is 0, or one more than the generation of the process that is compiling. A forked child ignores it.
    mutable std::atomic<uint32_t> compiler_ = 0;
    mutable Pair<Vectorised> vectorised_{};  // for AVX2 and AVX-512
    mutable Pair<Variant> variants_{};       // These are lists, for the same.
    mutable Pair<Executable> elements_{};    // for strided and packed arrays
};

}  // namespace libpar::host::jit
