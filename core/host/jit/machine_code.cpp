#include "host/jit/machine_code.h"

namespace libpar::host::jit {
namespace {

// Rare values tend to come together, so the code that has them goes on for this many elements.
constexpr size_t kRareStretch = 1024;

}  // namespace

MachineCode::MachineCode(Arena& arena, const Operation& operation, InstructionSet instruction_set)
    : tree_(operation.code->primitives()),
      cache_(CodeCache::of(*operation.code)),
      bound_(operation.values),
      instruction_set_(instruction_set),
      frame_(tree_),
      slots_(arena.take<uint64_t>(frame_.size())),
      vector_frame_(arena, tree_) {
    if (!arena.measuring()) slots_[Frame::kFault] = 0;
}

bool MachineCode::run(std::span<const par_array> arrays, Span elements, std::span<std::byte* const> outputs,
                      Delivery delivery) {
    const Vectorised* const best =
        cache_.is_hot(elements.count) ? cache_.vectorised(instruction_set_) : nullptr;
    if (best == nullptr) return false;
    const bool has_vectors = best->tree && elements.count >= best->tree->lanes() &&
                             cache_.vectors(*best->tree, delivery, false) != nullptr &&
                             vector_frame_.prepare(*best->tree, arrays, bound_);
    if (!has_vectors && !best->suits_elements && elements.count >= kGroupElements / 2) return false;
    const Job job{arrays, elements, outputs, cache_.elements(std::ranges::all_of(arrays, is_packed))};
    if (job.scalar == nullptr) return false;
    has_vectors ? run_in_vectors(job, *best->tree, delivery) : run_elements(job, elements);
    return true;
}

// Each kind of code takes over for a stretch where the faster one has stopped.
void MachineCode::run_in_vectors(const Job& job, const VectorTree& tree, Delivery delivery) {
    const Span safe = vector_frame_.within_limits(job.elements);
    const size_t end = safe.first + (safe.count & (0 - tree.lanes()));
    run_elements(job, {job.elements.first, safe.first - job.elements.first});
    for (size_t next = safe.first; next < end;) {
        next = run_vectors(job, cache_.vectors(tree, delivery, false), {next, end - next});
        if (next == end) break;
        const size_t stretch_end = std::min(next + kRareStretch, end);
        if (const auto complete = cache_.vectors(tree, delivery, true))
            next = run_vectors(job, complete, {next, stretch_end - next});
        run_elements(job, {next, stretch_end - next});
        next = stretch_end;
    }
    run_elements(job, {end, job.elements.end() - end});
}

size_t MachineCode::run_vectors(const Job& job, CodeCache::VectorFunction function, Span part) {
    for (size_t next = part.first; next < part.end();) {
        const size_t count = vector_frame_.aim(job.arrays, {next, part.end() - next});
        for (size_t k = 0; k < job.outputs.size(); ++k)
            vector_frame_.set_output(k,
                                     job.outputs[k] + (next - job.elements.first) * size_of(tree_.result(k)));
        const size_t done = function(vector_frame_.data(), count);
        next += done;
        if (done != count) return next;
    }
    return part.end();
}

void MachineCode::run_elements(const Job& job, Span part) {
    if (part.count == 0) return;
    for (size_t k = 0; k < bound_.size(); ++k) slots_[frame_.bound_value(k)] = bound_[k].bits;
    for (size_t k = 0; k < job.arrays.size(); ++k) {
        slots_[Frame::array(k, Frame::kData)] = reinterpret_cast<uintptr_t>(job.arrays[k].data);
        slots_[Frame::array(k, Frame::kSize)] = job.arrays[k].size;
        slots_[Frame::array(k, Frame::kStride)] = stride_of(job.arrays[k]);
    }
    for (size_t k = 0; k < job.outputs.size(); ++k)
        slots_[frame_.result(k)] =
            reinterpret_cast<uintptr_t>(job.outputs[k]) - job.elements.first * size_of(tree_.result(k));
    slots_[Frame::kFirst] = part.first;
    slots_[Frame::kEnd] = part.end();
    job.scalar(slots_);
}

}  // namespace libpar::host::jit
