// Evaluates an expression on one thread: as machine code if there is some, and otherwise in the interpreter,
// a cache-sized block of elements at a time.
#pragma once

#include "host/eval/lanes.h"
#include "host/eval/program.h"
#include "host/jit/machine_code.h"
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

    // This does the same with non-temporal stores, to an output that starts at a cache line. Only machine
    // code can, so it may do nothing and return false.
    bool stream(std::span<const par_array> inputs, Span elements, std::byte* out) {
        return machine_code_ && machine_code_->run(inputs, elements, {&out, 1}, jit::Delivery::kStreamed);
    }

    // This is MachineCode::fold.
    std::optional<jit::MachineCode::Folded> fold(std::span<const par_array> inputs, Span elements,
                                                 std::span<jit::FoldStack> stacks,
                                                 std::span<const int32_t> builtins) {
        return machine_code_ ? machine_code_->fold(inputs, elements, stacks, builtins) : std::nullopt;
    }

    // Calls body(block) once each block's results can be read with `result`, perhaps in an input. All blocks
    // but the last have block_size() elements, which is a power of two.
    template <class Body>
    void for_each_block(std::span<const par_array> inputs, Span elements, const Body& body) {
        prefetches_ = false;
        for (size_t first = elements.first; first < elements.end(); first += block_size()) {
            const Span block{first, std::min(block_size(), elements.end() - first)};
            const bool has_run = run_machine_code(inputs, block);
            if (program_.loops.empty()) aim_at_next(inputs, block, has_run ? 0 : program_.block_steps.size());
            if (!has_run) evaluate_block(inputs, block, Results::kMayLieInInputs, nullptr);
            body(block);
        }
    }
    // Short blocks spread the prefetches evenly, and keep in L1 the results that lie in an input.
    size_t block_size() const { return std::min(program_.block, kBlockBytes / program_.widest_element); }
    const std::byte* result(size_t k) {
        prefetch_share();
        return values_[program_.results[k].value].data;
    }

    // It is 0, or the least code of a fault in a kernel's blocks so far.
    int64_t fault() const { return std::min(lanes_.fault(), machine_code_ ? machine_code_->fault() : 0); }

    // Writes the results side by side, as the records of the code's layout. One result is a plain number.
    void evaluate_tuples(std::span<const par_array> inputs, Span elements, std::byte* out);
    // out[j] = left[j] OP right[j], on such records. `out` may be either operand.
    void combine(const std::byte* left, const std::byte* right, size_t count, std::byte* out);

private:
    // A block's loads would all come before its arithmetic, and overlap none of it. So the next block is
    // prefetched, a share after each step and before each result is used.
    struct Upcoming {
        std::span<const par_array> inputs{};
        Span elements{};
        size_t done_bytes = 0;  // of the first of the inputs
        size_t share_bytes = 0;
    };

    void aim_at_next(std::span<const par_array> inputs, Span block, size_t steps);
    void prefetch_share();
    enum class Results : uint8_t { kCopied, kMayLieInInputs };
    // The last step writes whole groups to `out`, if there is one, and the others write to their buffers.
    void evaluate_block(std::span<const par_array> inputs, Span block, Results results, std::byte* out);
    bool run_machine_code(std::span<const par_array> inputs, Span block);
    // This is for a step that is pinned. It returns the index of the last step that is not to be run next.
    size_t run_in_order(size_t index, std::span<const par_array> inputs);
    const std::byte* read(const Step& step, std::span<const par_array> inputs, Span block, std::byte* buffer);
    bool is_outside_buffers(Operand value) const;
    void run_kernel(const Step& step, size_t count, std::byte* out) const;
    void compute_uniforms(std::span<const par_array> inputs);
    std::byte* buffer_of(const Step& step) const { return places_[step.buffer]; }

    const expr::TypedTree& tree_;
    const Program& program_;
    const TupleLayout& layout_;
    InstructionSet instruction_set_;
    size_t buffer_bytes_;
    std::byte* buffers_;
    std::byte** places_;  // This has where each buffer is now.
    Operand* values_;
    // For a gather this has whether all its indices were in range, and for a rare condition whether it ever
    // holds.
    bool* findings_;
    std::byte** outputs_;  // These are the results' buffers, for machine code.
    par_array* columns_;   // These are the operands of a tuple's combine.
    std::span<const par_value> bound_;
    std::byte* uniforms_;
    Lanes lanes_;
    std::optional<jit::MachineCode> machine_code_;
    bool has_uniforms_ = false;
    bool prefetches_ = false;

    Upcoming upcoming_;
};

}  // namespace libpar::host
