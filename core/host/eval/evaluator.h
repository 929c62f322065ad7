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

private:
    // The last step writes whole groups to `out`, and the others write to their buffers.
    void evaluate_block(std::span<const par_array> inputs, Span block, std::byte* out);
    const std::byte* read(const Step& step, std::span<const par_array> inputs, Span block,
                          std::byte* buffer) const;
    void run_kernel(const Step& step, size_t count, std::byte* out) const;
    void compute_uniforms(std::span<const par_value> bound, std::byte* storage);
    std::byte* buffer_of(const Step& step) const { return buffers_ + step.buffer * buffer_bytes_; }

    const Program& program_;
    InstructionSet instruction_set_;
    size_t buffer_bytes_;
    std::byte* buffers_;
    Operand* values_;
    bool prefetches_ = false;
};

}  // namespace libpar::host
