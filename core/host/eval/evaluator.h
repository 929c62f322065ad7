#pragma once

#include "host/runtime/arena.h"
#include "host/runtime/team.h"

namespace libpar::host {

// Runs an expression on one thread, a block at a time.
class Evaluator {
public:
    Evaluator(Arena& arena, const Operation& operation, InstructionSet instruction_set);

    // Writes the results for `elements` to `out`, packed.
    void evaluate(std::span<const par_array> inputs, Span elements, std::byte* out);

private:
    // Writes whole groups.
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
