// The host's interpreter of expressions. It runs on one thread, a cache-sized block of elements at a time.
#pragma once

#include "host/eval/program.h"
#include "host/runtime/arena.h"
#include "host/runtime/team.h"

namespace libpar::host {

class Evaluator {
public:
    Evaluator(Arena& arena, const Operation& operation, InstructionSet instruction_set);

    // Writes result k of `elements` to outputs[k], packed. An output may be exactly an input.
    void evaluate(std::span<const par_array> inputs, Span elements, std::span<std::byte* const> outputs);
    void evaluate(std::span<const par_array> inputs, Span elements, std::byte* out) {
        evaluate(inputs, elements, std::span(&out, 1));
    }

    // Calls body(block) once each block's results can be read with `result`. All blocks but the last have
    // block_size() elements, which is a power of two.
    template <class Body>
    void for_each_block(std::span<const par_array> inputs, Span elements, const Body& body) {
        choose_prefetching(inputs);
        for (size_t first = elements.first; first < elements.end(); first += block_size()) {
            const Span block{first, std::min(block_size(), elements.end() - first)};
            evaluate_block(inputs, block, buffer_of(program_.block_steps.back()));
            body(block);
        }
    }
    size_t block_size() const { return program_.block; }
    const std::byte* result(size_t k) const { return values_[program_.results[k].value].data; }

    // Writes the results side by side, as the records of the code's layout. One result is a plain number.
    void evaluate_tuples(std::span<const par_array> inputs, Span elements, std::byte* out);
    // out[j] = left[j] OP right[j], on such records. `out` may be either operand.
    void combine(const std::byte* left, const std::byte* right, size_t count, std::byte* out);

private:
    void choose_prefetching(std::span<const par_array> inputs);
    // The last step writes whole groups to `out`, and the others write to their buffers.
    void evaluate_block(std::span<const par_array> inputs, Span block, std::byte* out);
    const std::byte* read(const Step& step, std::span<const par_array> inputs, Span block,
                          std::byte* buffer) const;
    void run_kernel(const Step& step, size_t count, std::byte* out) const;
    void compute_uniforms(std::span<const par_value> bound, std::byte* storage);
    std::byte* buffer_of(const Step& step) const { return buffers_ + step.buffer * buffer_bytes_; }

    const Program& program_;
    const TupleLayout& layout_;
    InstructionSet instruction_set_;
    size_t buffer_bytes_;
    std::byte* buffers_;
    Operand* values_;
    par_array* columns_;  // These are the operands of a tuple's combine.
    bool prefetches_ = false;
};

}  // namespace libpar::host
