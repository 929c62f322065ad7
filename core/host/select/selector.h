#pragma once

#include <bit>

#include "host/eval/source_reader.h"
#include "host/simd/bit_mask.h"
#include "host/simd/keys.h"

namespace libpar::host {

// Which elements a compaction picks.
struct Criterion {
    enum class Kind : uint8_t {
        kPredicate,    // the request's map over its inputs but the last
        kFirstOfRun,   // of `keys`
        kWithinRanks,  // of `keys` in the request's order
    };

    Kind kind;
    par_array keys{};
    RankRange ranks{};
};

inline constexpr size_t kWordsPerItem = kItemElements / kMarksPerWord;

// Marks the picked elements, and moves marked ones, for one thread. Chunks start at a multiple of
// kItemElements, and have at most that many.
class Marker {
public:
    Marker(Arena& arena, const Host& host, const Request& request, const Criterion& criterion,
           par_type moved);
    Marker(const Marker&) = delete;
    Marker& operator=(const Marker&) = delete;
    ~Marker() = default;

    // Returns how many it marked. The rest of the last word is clear.
    size_t mark(Span chunk, uint64_t* marks);

    // `in` is a chunk, and `out` has exactly as many elements as are marked.
    void move(const par_array& in, const uint64_t* marks, const par_array& out) const;

private:
    void flag(Span batch);

    InstructionSet instruction_set_;
    const Criterion& criterion_;
    const MaskKernels& kernels_;
    par_array flag_type_{.type = kFlagType};
    Request predicate_;
    std::optional<Source> source_;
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
