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

    // Keys with a map are flags already.
    static Criterion first_of_run(const Source& keys) {
        return {keys.map.is_absent() ? Kind::kFirstOfRun : Kind::kPredicate, keys};
    }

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

// Gives one thread each column of a chunk of a Source, for a Selector to move.
class ColumnReader {
public:
    ColumnReader(Arena& arena, const Source& source, InstructionSet instruction_set);

    // Calls body(k, the chunk of column k).
    template <class Body>
    void for_each_column(Span chunk, const Body& body) {
        if (evaluator_) evaluator_->evaluate(source_.columns, chunk, buffers_);
        for (size_t k = 0; k < source_.width(); ++k)
            body(k, evaluator_ ? packed_array(buffers_[k], chunk.count, source_.column_type(k))
                               : subarray(source_.columns[k], chunk));
    }

private:
    const Source& source_;
    std::optional<Evaluator> evaluator_;
    std::span<std::byte*> buffers_;
};

// The type for which a Selector needs the most room, to move any of these columns.
par_type widest_compressed(std::span<const par_array> columns);

// Calls body(j) for each marked element below `count`.
template <class Body>
void for_each_marked(const uint64_t* marks, size_t count, const Body& body) {
    for (size_t first = 0; first < count; first += kMarksPerWord) {
        for (uint64_t word = marks[first / kMarksPerWord]; word != 0; word &= word - 1)
            body(first + std::countr_zero(word));
    }
}

}  // namespace libpar::host
