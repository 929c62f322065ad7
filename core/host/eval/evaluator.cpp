#include "host/eval/evaluator.h"

#include "host/eval/accesses.h"
#include "host/eval/coordinates.h"
#include "host/move/window.h"
#include "host/runtime/prefetcher.h"

namespace libpar::host {
namespace {

using expr::Op;

constexpr size_t kUniformBytes = kGroupElements * sizeof(uint64_t);

void fill_group(std::byte* group, const void* value, size_t element_size) {
    with_element_size(element_size, [&](auto size) {
        for (size_t j = 0; j < kGroupElements; ++j) std::memcpy(group + j * size, value, size);
    });
}

// A literal is in the low bits of `value`, which are not its first bytes on a big-endian machine.
void fill_group_with_literal(std::byte* group, const Step& step) {
    const auto narrow = static_cast<uint32_t>(step.value);
    fill_group(group, step.element_size == sizeof narrow ? static_cast<const void*>(&narrow) : &step.value,
               step.element_size);
}

// Returns `count` packed elements from `first` on, in place if it can. Those out of bounds are 0.
const std::byte* read_window(const par_array& input, int64_t first, size_t count, std::byte* buffer) {
    const size_t padded = round_up(count, kGroupElements);
    if (padded == count && is_in_place(input, first, count)) return element(input, first);
    copy_window(input, first, count, buffer);
    std::memset(buffer + count * size_of(input.type), 0, (padded - count) * size_of(input.type));
    return buffer;
}

}  // namespace

Evaluator::Evaluator(Arena& arena, const Operation& operation, InstructionSet instruction_set)
    : tree_(operation.code->primitives()),
      program_(program_of(*operation.code)),
      layout_(operation.code->layout),
      instruction_set_(instruction_set),
      buffer_bytes_(program_.block * program_.widest_element),
      buffers_(arena.take(program_.buffer_count * buffer_bytes_)),
      places_(arena.take<std::byte*>(program_.buffer_count)),
      values_(arena.take<Operand>(program_.value_count())),
      findings_(arena.take<bool>(program_.value_count())),
      outputs_(arena.take<std::byte*>(program_.results.size())),
      columns_(arena.take<par_array>(layout_.width() > 1 ? 2 * layout_.width() : 0)),
      bound_(operation.values),
      uniforms_(arena.take(program_.uniform_steps.size() * kUniformBytes)),
      lanes_(arena, program_, instruction_set) {
    if (jit::is_allowed(instruction_set)) machine_code_.emplace(arena, operation, instruction_set);
    if (arena.measuring()) return;
    for (size_t k = 0; k < program_.buffer_count; ++k) places_[k] = buffers_ + k * buffer_bytes_;
}

// This waits for the first block, since only then are the arrays' sizes known.
void Evaluator::compute_uniforms(std::span<const par_array> inputs) {
    has_uniforms_ = true;
    std::byte* storage = uniforms_;
    for (const Step& step : program_.uniform_steps) {
        if (step.op == Op::kLiteral) {
            fill_group_with_literal(storage, step);
        } else if (step.op == Op::kParameter) {
            fill_group(storage, &bound_[step.value].bits, step.element_size);
        } else if (step.op == Op::kSize) {
            fill_group(storage, &inputs[step.value].size, step.element_size);
        } else {
            run_kernel(step, kGroupElements, storage);
        }
        values_[step.result] = {storage, 0};
        storage += kUniformBytes;
    }
}

void Evaluator::evaluate(std::span<const par_array> inputs, Span elements,
                         std::span<std::byte* const> outputs) {
    if (machine_code_ && machine_code_->run(inputs, elements, outputs, jit::Delivery::kStored)) return;
    const Step& last = program_.block_steps.back();
    prefetches_ = std::ranges::all_of(inputs, [](const par_array& input) {
        return input.size >= kFewestPrefetchedChainElements && is_packed(input);
    });
    const size_t in_groups = elements.count / kGroupElements * kGroupElements;
    for (size_t done = 0, count = 0; done < elements.count; done += count) {
        // Kernels write whole groups, so a partial group goes through a buffer.
        const bool is_partial = done == in_groups;
        count = is_partial ? elements.count - done : std::min(program_.block, in_groups - done);
        if (prefetches_ && program_.converts_inputs)
            aim_at_next(inputs, {elements.first + done, count}, program_.block_steps.size());
        std::byte* const last_output = outputs[program_.last_result] + done * last.element_size;
        evaluate_block(inputs, {elements.first + done, count}, Results::kCopied,
                       is_partial ? nullptr : last_output);
        // The other results are stored only now, since their outputs may be inputs that later steps read.
        for (size_t k = 0; k < outputs.size(); ++k) {
            const auto [value, size, buffer] = program_.results[k];
            std::byte* const out = outputs[k] + done * size;
            if (values_[value].data != out) std::memcpy(out, values_[value].data, count * size);
        }
    }
}

void Evaluator::evaluate_tuples(std::span<const par_array> inputs, Span elements, std::byte* out) {
    if (layout_.width() == 1) return evaluate(inputs, elements, out);
    const par_array tuples = packed_array(out, elements.count, layout_.type());
    // The columns of a combine are strided, so no result lies in an operand that `out` overwrites.
    for_each_block(inputs, elements, [&](Span block) {
        for (size_t k = 0; k < layout_.width(); ++k) {
            const par_array column =
                layout_.column(subarray(tuples, block.first - elements.first, block.count), k);
            copy_elements(packed_array(result(k), block.count, column.type), column);
        }
    });
}

void Evaluator::combine(const std::byte* left, const std::byte* right, size_t count, std::byte* out) {
    const std::array sides{packed_array(left, count, layout_.type()),
                           packed_array(right, count, layout_.type())};
    const size_t width = layout_.width();
    if (width == 1) return evaluate(sides, {0, count}, out);
    for (size_t k = 0; k < 2 * width; ++k) columns_[k] = layout_.column(sides[k / width], k % width);
    evaluate_tuples({columns_, 2 * width}, {0, count}, out);
}

void Evaluator::aim_at_next(std::span<const par_array> inputs, Span block, size_t steps) {
    size_t bytes = 0;
    for (const par_array& input : inputs) bytes += block.count * size_of(input.type);
    const size_t shares = std::max<size_t>(steps + program_.results.size(), 1);
    upcoming_ = {inputs, {block.end(), block.count}, 0, round_up(bytes / shares, kCacheLineBytes)};
}

void Evaluator::prefetch_share() {
    auto& [inputs, elements, done_bytes, share_bytes] = upcoming_;
    for (size_t left = share_bytes; left != 0 && !inputs.empty();) {
        const par_array& input = inputs.front();
        const bool is_worthwhile =
            input.size >= std::max(elements.end(), kFewestPrefetchedChainElements) && is_packed(input);
        const size_t all = is_worthwhile ? elements.count * size_of(input.type) : 0;
        const size_t bytes = std::min(left, all - done_bytes);
        if (bytes != 0) prefetch_to_l2(element(input, elements.first) + done_bytes, bytes);
        left -= bytes;
        done_bytes += bytes;
        if (done_bytes != all) continue;
        inputs = inputs.subspan(1);
        done_bytes = 0;
    }
}

void Evaluator::evaluate_block(std::span<const par_array> inputs, Span block, Results results,
                               std::byte* out) {
    if (!has_uniforms_) compute_uniforms(inputs);
    lanes_.begin_block(block);
    const std::span<const Step> steps = program_.block_steps;
    const auto place_of = [&](const Step& step) {
        return &step == &steps.back() && out != nullptr ? out : buffer_of(step);
    };
    for (size_t index = 0; index < steps.size(); ++index) {
        const Step& step = steps[index];
        if (!upcoming_.inputs.empty()) prefetch_share();
        if (expr::is_pinned(step.op) && step.op != Op::kLoad) {
            index = run_in_order(index, inputs);
            block.count = lanes_.count();
            continue;
        }
        if (step.only_if && !findings_[*step.only_if]) {
            values_[step.result] = {buffer_of(step), kGroupElements * step.element_size};
            continue;
        }
        if (results == Results::kMayLieInInputs && step.is_copy &&
            is_outside_buffers(values_[step.operands[0]])) {
            values_[step.result] = values_[step.operands[0]];
            continue;
        }
        const Chain* chain = step.chain ? &program_.chains[*step.chain] : nullptr;
        if (chain != nullptr && chain->kernel[instruction_set_] != nullptr) {
            for (const Step& linked : steps.subspan(index, chain->steps))
                values_[linked.result] = {place_of(linked), kGroupElements * linked.element_size};
            chain->kernel[instruction_set_](prefetches_ ? chain->links : chain->links_in_cache, values_,
                                            divide_up(block.count, kGroupElements));
            index += chain->steps - 1;
            continue;
        }
        const Span needed{block.first, step.first_element_only ? 1 : block.count};
        std::byte* const place = place_of(step);
        if (step.kernel) run_kernel(step, needed.count, place);
        const std::byte* const result = step.kernel ? place : read(step, inputs, needed, place);
        values_[step.result] = {result, kGroupElements * step.element_size};
        if (step.is_rare_condition) {
            const auto* const truths = reinterpret_cast<const int32_t*>(result);
            findings_[step.result] = std::reduce(truths, truths + block.count, 0, std::bit_or()) != 0;
        }
    }
}

// A result that is an input is read where it is.
bool Evaluator::run_machine_code(std::span<const par_array> inputs, Span block) {
    if (!machine_code_) return false;
    const bool are_packed = std::ranges::all_of(inputs, is_packed);
    for (size_t k = 0; const Program::Result& result : program_.results) {
        const expr::Node& node = tree_.nodes[tree_.results[k]];
        const bool is_input = are_packed && node.op == Op::kParameter && node.value < inputs.size();
        outputs_[k] = places_[result.buffer];
        values_[result.value] = {is_input ? element(inputs[node.value], block.first) : outputs_[k],
                                 kGroupElements * result.element_size};
        ++k;
    }
    return machine_code_->run(inputs, block, {outputs_, program_.results.size()},
                              are_packed ? jit::Delivery::kOnlyNew : jit::Delivery::kStored);
}

size_t Evaluator::run_in_order(size_t index, std::span<const par_array> inputs) {
    const Step& step = program_.block_steps[index];
    if (step.op == Op::kLoop || step.op == Op::kRepeat) {
        const Loop& loop = program_.loops[step.value];
        const Operand condition = values_[step.operands[0]];
        const bool runs_body = step.op == Op::kLoop ? lanes_.enter(loop, condition, values_, places_)
                                                    : lanes_.repeat(loop, condition, values_, places_);
        return runs_body ? loop.first_step : loop.last_step;
    }
    if (step.op == Op::kResult || (step.gather && findings_[*step.gather])) return index;
    run_effect(step, values_, inputs, lanes_, instruction_set_, buffer_of(step));
    values_[step.result] = {buffer_of(step), kGroupElements * step.element_size};
    return index;
}

const std::byte* Evaluator::read(const Step& step, std::span<const par_array> inputs, Span block,
                                 std::byte* buffer) {
    const Span padded{block.first, round_up(block.count, kGroupElements)};
    if (step.op == Op::kIndex) {
        fill_with_indices(instruction_set_, buffer, padded.first, padded.count);
        return buffer;
    }
    const auto uniform = [&](size_t k) { return load<uint64_t>(values_[step.operands[k]].data); };
    if (step.op == Op::kCoordinate) {
        fill_with_coordinates(padded, uniform(0), uniform(1), reinterpret_cast<uint64_t*>(buffer));
        return buffer;
    }
    if (step.op == Op::kZeroOutside) {
        const Border border(padded, uniform(1), static_cast<int64_t>(uniform(2)));
        const std::byte* const values = values_[step.operands[0]].data;
        if (is_outside_buffers(values_[step.operands[0]]) && border.is_empty()) return values;
        border.zero(std::memcpy(buffer, values, padded.count * step.element_size), step.element_size);
        return buffer;
    }
    const par_array& input = inputs[step.value];
    if (step.op == Op::kParameter)
        return read_window(input, static_cast<int64_t>(block.first), block.count, buffer);

    const Operand indices = values_[step.operands[0]];
    if (!step.is_contiguous) {
        findings_[step.result] = gather(input, indices, block.count, buffer);
        return buffer;
    }
    const Operand window{read_window(input, load<int64_t>(indices.data), block.count, buffer),
                         kGroupElements * step.element_size};
    if (!step.copy || window.data == buffer) return window.data;
    // A later store may change the array, so it is not read in place.
    static constexpr expr::NodeId kOnlyOperand = 0;
    (*step.copy)[instruction_set_]({&window, &kOnlyOperand}, buffer, padded.count / kGroupElements);
    return buffer;
}

// Only an input can be passed on without a copy, since a later step may reuse a buffer.
bool Evaluator::is_outside_buffers(Operand value) const {
    return value.group_bytes != 0 &&
           (std::less()(value.data, buffers_) ||
            !std::less()(value.data, buffers_ + program_.buffer_count * buffer_bytes_));
}

void Evaluator::run_kernel(const Step& step, size_t count, std::byte* out) const {
    (*step.kernel)[instruction_set_]({values_, step.operands.data()}, out, divide_up(count, kGroupElements));
}

}  // namespace libpar::host
