#include "host/jit/machine_code.h"

#include <bit>

namespace libpar::host::jit {
namespace {

// Rare values tend to come together, so the code that has them goes on for this many elements.
constexpr size_t kRareStretch = 1024;
// On fewer elements, any scalar code beats the interpreter.
constexpr size_t kFewestInterpreted = 16;

bool is_same_array(const par_array& a, const par_array& b) {
    return a.data == b.data && a.size == b.size && a.stride == b.stride;
}

}  // namespace

MachineCode::MachineCode(Arena& arena, const Operation& operation, InstructionSet instruction_set)
    : tree_(operation.code->primitives()),
      cache_(CodeCache::of(*operation.code)),
      bound_(operation.values),
      instruction_set_(instruction_set),
      frame_(tree_),
      slots_(arena.take<uint64_t>(frame_.size())),
      arrays_(arena.take<par_array>(tree_.input_count()), tree_.input_count()),
      vector_frame_(arena, tree_) {
    if (arena.measuring()) return;
    slots_[Frame::kFault] = 0;
    for (size_t k = 0; k < bound_.size(); ++k) slots_[frame_.bound_value(k)] = bound_[k].bits;
}

MachineCode::Binding MachineCode::bind(std::span<const par_array> arrays, VectorMode mode) {
    std::ranges::copy(arrays, arrays_.begin());
    const auto is_long = [](const par_array& array) { return array.size >= kFewestPrefetchedChainElements; };
    // A caller that works on each block's results prefetches meanwhile.
    mode.prefetches = std::ranges::any_of(arrays, is_long) &&
                      (mode.delivery != Delivery::kOnlyNew || tree_.results.empty());
    Binding made{mode};
    made.best = cache_.vectorised(instruction_set_);
    if (made.best == nullptr) return made;
    made.scalar = cache_.elements(std::ranges::all_of(arrays, is_packed));
    for (size_t k = 0; k < arrays.size(); ++k) {
        slots_[Frame::array(k, Frame::kData)] = reinterpret_cast<uintptr_t>(arrays[k].data);
        slots_[Frame::array(k, Frame::kSize)] = arrays[k].size;
        slots_[Frame::array(k, Frame::kStride)] = stride_of(arrays[k]);
    }
    // A tree whose slots do not fit in the frame has no code.
    const std::optional<VectorTree>& tree = made.best->tree;
    if (tree && made.scalar != nullptr) made.vectors = cache_.vectors(*tree, made.mode);
    if (made.vectors.function != nullptr && !vector_frame_.bind(*tree, arrays_, bound_)) made.vectors = {};
    return made;
}

bool MachineCode::rebind(std::span<const par_array> arrays, VectorMode mode, size_t elements) {
    if (binding_ && binding_->mode.delivery == mode.delivery && binding_->mode.folds == mode.folds &&
        std::ranges::equal(arrays, arrays_, is_same_array))
        return true;
    if (!cache_.is_hot(elements)) return false;
    binding_ = bind(arrays, mode);
    return true;
}

std::optional<MachineCode::Folded> MachineCode::fold(std::span<const par_array> arrays, Span elements,
                                                     std::span<FoldStack> stacks,
                                                     std::span<const int32_t> builtins) {
    if (builtins.empty() || builtins.size() > VectorMode::kMostFolds) return {};
    VectorMode mode{Delivery::kFolded};
    for (size_t k = 0; k < builtins.size(); ++k)
        mode.folds |= uint64_t(builtins[k]) << VectorMode::kBitsPerFold * k;
    // The elements are counted when they are interpreted instead.
    if (!rebind(arrays, mode, 0) || binding_->vectors.function == nullptr) return {};
    const size_t lanes = binding_->best->tree->lanes();
    const size_t count = elements.count & (0 - binding_->vectors.strips * lanes);
    const size_t end = elements.first + count;
    if (elements.first < vector_frame_.safe().first || end > vector_frame_.safe().end()) return {};
    for (size_t k = 0; k < stacks.size(); ++k) {
        stacks[k].iterations = 0;
        vector_frame_.set_output(k, reinterpret_cast<uintptr_t>(&stacks[k]));
    }
    if (run_vectors(binding_->vectors, elements.first, end) != end) return {};
    return Folded{count, lanes * sizeof(uint32_t)};
}

bool MachineCode::run(std::span<const par_array> arrays, Span elements, std::span<std::byte* const> outputs,
                      Delivery delivery) {
    if (!rebind(arrays, {delivery}, std::max(elements.count, kElementsInFixedCost))) return false;
    const bool has_vectors = binding_->vectors.function != nullptr;
    if (binding_->scalar == nullptr ||
        (!has_vectors && !binding_->best->suits_elements && elements.count >= kFewestInterpreted))
        return false;
    for (size_t k = 0; k < outputs.size(); ++k) {
        const uintptr_t origin =
            reinterpret_cast<uintptr_t>(outputs[k]) - elements.first * size_of(tree_.result(k));
        slots_[frame_.result(k)] = origin;
        vector_frame_.set_output(k, origin);
    }
    has_vectors ? run_in_vectors(elements) : run_elements(elements.first, elements.end());
    return true;
}

// Each kind of code takes over for a stretch where the faster one has stopped.
void MachineCode::run_in_vectors(Span elements) {
    const VectorTree& tree = *binding_->best->tree;
    const size_t first = std::clamp(vector_frame_.safe().first, elements.first, elements.end());
    const size_t end = first + ((std::clamp(vector_frame_.safe().end(), first, elements.end()) - first) &
                                (0 - tree.lanes()));
    run_elements(elements.first, first);
    for (size_t next = first; (next = run_vectors(binding_->vectors, next, end)) != end;) {
        const size_t stretch_end = std::min(next + kRareStretch, end);
        VectorMode mode = binding_->mode;
        mode.has_rare_paths = true;
        if (const CodeCache::Vectors complete = cache_.vectors(tree, mode); complete.function != nullptr)
            next = run_vectors(complete, next, stretch_end);
        run_elements(next, stretch_end);
        next = stretch_end;
    }
    run_elements(end, elements.end());
}

size_t MachineCode::run_vectors(CodeCache::Vectors code, size_t first, size_t end) {
    for (size_t aimed_at = first; first == aimed_at && first != end;) {
        aimed_at = vector_frame_.aim({first, end - first}, code.strips * binding_->best->tree->lanes());
        first = code.function(vector_frame_.data(), first, aimed_at);
    }
    return first;
}

void MachineCode::run_elements(size_t first, size_t end) {
    if (first == end) return;
    slots_[Frame::kFirst] = first;
    slots_[Frame::kEnd] = end;
    binding_->scalar(slots_);
}

}  // namespace libpar::host::jit
