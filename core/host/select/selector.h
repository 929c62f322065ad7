#pragma once

#include <bit>

#include "host/eval/source_reader.h"
#include "host/simd/bit_mask.h"
#include "host/simd/keys.h"

namespace libpar::host {

// Which of the source's elements are selected.
struct Criterion {
    enum class Kind : uint8_t {
        kPredicate,    // The source gives a flag that is set.
        kFirstOfRun,   // The source gives a key that differs from the one before.
        kWithinRanks,  // The source gives a key whose rank in `order` is within `ranks`.
    };

    Kind kind;
    const Source& source;
    RankRange ranks{};
    par_order order = PAR_ASCENDING;
};

inline constexpr size_t kWordsPerItem = kItemElements / kMarksPerWord;

// On one thread, marks the selected elements in a bit mask, and compresses the marked ones. Chunks start at
// a multiple of kItemElements, and have at most that many elements.
class Selector {
public:
    Selector(Arena& arena, const Host& host, const Criterion& criterion, par_type moved);

    // Returns how many it marked. The rest of the last word is clear.
    size_t mark(Span chunk, uint64_t* marks);

    // `in` is a chunk, and `out` has exactly as many elements as are marked.
    void move(const par_array& in, const uint64_t* marks, const par_array& out) const;

private:
    void flag(Span batch);

    InstructionSet instruction_set_;
    const Criterion& criterion_;
    const MaskKernels& kernels_;
    std::optional<SourceReader> predicate_;
    int32_t* flags_;
    uint64_t* keys_;
    bool streams_;
    std::byte* compressed_;
};

// Calls body(j) for each marked element below `count`.
template <class Body>
void for_each_marked(const uint64_t* marks, size_t count, const Body& body) {
    for (size_t first = 0; first < count; first += kMarksPerWord) {
        for (uint64_t word = marks[first / kMarksPerWord]; word != 0; word &= word - 1)
            body(first + std::countr_zero(word));
    }
}

}  // namespace libpar::host
