// Fills the frame of vector code, for one thread.
#pragma once

#include "host/jit/vector_tree.h"
#include "host/runtime/arena.h"
#include "host/runtime/span.h"

namespace libpar::host::jit {

class VectorFrame {
public:
    // A call takes its memory before it knows whether it will compile, so this is a guess from the typed
    // tree.
    static size_t slots_for(const expr::TypedTree& source);

    VectorFrame(Arena& arena, const expr::TypedTree& source);

    // It computes the uniform values at first use. It returns whether the code can run on these arrays.
    bool prepare(const VectorTree& tree, std::span<const par_array> arrays, std::span<const par_value> bound);
    // Gives the part of the elements in which no check or store is out of range.
    Span within_limits(Span elements) const;
    // This sets up a run of the first of the elements, which are whole vectors. It returns how many.
    size_t aim(std::span<const par_array> arrays, Span elements);
    void set_output(size_t k, std::byte* out) { store(slots_ + k * kSlotBytes, out); }

    std::byte* data() const { return slots_; }

private:
    std::byte* slot_of(expr::NodeId id) const { return slots_ + tree_->slots[id] * kSlotBytes; }
    uint64_t word_of(expr::NodeId id) const { return load<uint64_t>(slot_of(id)); }
    void compute_uniforms(std::span<const par_array> arrays, std::span<const par_value> bound);
    bool fill_tables() const;
    size_t count_in_place(std::span<const par_array> arrays, Span elements) const;
    const std::byte* read(const expr::Node& stream, const par_array& array, Span elements,
                          std::byte* buffer) const;

    std::byte* slots_;
    std::byte* buffers_;  // These are for the streams that cannot be read in place.
    const VectorTree* tree_ = nullptr;
    size_t block_ = 0;
    bool is_supported_ = false;
};

}  // namespace libpar::host::jit
