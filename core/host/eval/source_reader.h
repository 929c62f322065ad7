#pragma once

#include "host/eval/evaluator.h"

namespace libpar::host {

// Gives one thread the elements of a Source, packed. The map is evaluated a block at a time, which fuses it
// into the pass that reads it.
class SourceReader {
public:
    SourceReader(Arena& arena, const Source& source, InstructionSet instruction_set);

    // Whether the elements can be read where they are, with no buffer.
    static bool is_direct(const Source& source) {
        return source.map.is_absent() && is_packed(source.array());
    }

    // Gives the elements' address: in the column, or else in `buffer`.
    const std::byte* read(Span elements, std::byte* buffer) {
        if (direct_) return element(source_.array(), elements.first);
        write(elements, buffer);
        return buffer;
    }

    void write(Span elements, std::byte* out);
    // This gives each column of a tuple its own place.
    void write_columns(Span elements, std::span<std::byte* const> outputs) {
        if (outputs.size() == 1) return write(elements, outputs[0]);
        evaluator_->evaluate(source_.columns, elements, outputs);
    }

    // This is null unless the map is an expression.
    Evaluator* evaluator() {
        return evaluator_ && source_.map.map_callback == nullptr ? &*evaluator_ : nullptr;
    }

    void prefetch(Span elements) const;

private:
    void call_map(Span block, std::byte* out);

    const Source& source_;
    bool direct_;
    std::optional<Evaluator> evaluator_;
    // The rest are for a map callback.
    size_t callback_block_ = 0;
    const void** arguments_ = nullptr;
    std::byte* packed_inputs_ = nullptr;
    std::byte* unconverted_ = nullptr;
};

// These give the time for one element, as the bytes of memory traffic that take as long.
size_t element_cost(const Operation& operation);
size_t element_cost(const Source& source);

}  // namespace libpar::host
