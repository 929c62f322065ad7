// Fills the frame of vector code, for one thread.
#pragma once

#include "host/jit/vector_tree.h"
#include "host/runtime/arena.h"
#include "host/runtime/span.h"

namespace libpar::host::jit {

class VectorFrame {
public:
    VectorFrame(Arena& arena, const expr::TypedTree& source);

    // It computes the uniform values at first use. It returns whether the code can run on these arrays, which
    // it keeps a reference to.
    bool bind(const VectorTree& tree, std::span<const par_array> arrays, std::span<const par_value> bound);
    // These are the elements for which no check or store is out of range.
    Span safe() const { return safe_; }
    // This sets up a run of the first of the elements, and returns where that ends. Both counts are multiples
    // of `step`, which is a power of two.
    size_t aim(Span elements, size_t step);
    void set_output(size_t k, uintptr_t origin) { store(slots_ + k * kSlotBytes, origin); }

    std::byte* data() const { return slots_; }

private:
    std::byte* slot_of(expr::NodeId id) const { return slots_ + tree_->slots[id] * kSlotBytes; }
    uint64_t word_of(expr::NodeId id) const { return load<uint64_t>(slot_of(id)); }
    void point(expr::NodeId id, const void* place, uint64_t its_element) const;
    void compute_uniforms(std::span<const par_value> bound);
    bool fill_tables() const;
    void point_streams_at_arrays();
    void copy_repeating(const expr::Node& stream, Span elements, std::byte* out) const;
    void buffer_streams(Span elements);

    std::byte* slots_;
    size_t buffer_bytes_;
    std::byte* buffers_;  // These are for the streams that cannot be read in place.
    const VectorTree* tree_ = nullptr;
    std::span<const par_array> arrays_;
    size_t block_ = 0;
    Span safe_{};
    Span in_place_{};  // These are the elements for which no stream needs its buffer.
    bool is_supported_ = false;
    bool points_at_arrays_ = false;
    bool has_periods_ = false;  // The streams that repeat soon are in their buffers.
};

}  // namespace libpar::host::jit
