#include "host/jit/vector_frame.h"

#include <bit>
#include <utility>

#include "host/jit/scalar_calls.h"
#include "host/move/window.h"

namespace libpar::host::jit {
namespace {

using expr::NodeId;
using expr::Op;

constexpr Span kAllElements{0, INT64_MAX};

constexpr auto kRepeaters = per_type([]<class T>(T /*zero*/) -> void (*)(std::byte*, size_t) {
    return [](std::byte* numbers, size_t count) {
        std::fill_n(reinterpret_cast<BitsOf<T>*>(numbers), count, load<BitsOf<T>>(numbers));
    };
});

// Each read may be a stream, with two blocks of this many elements. Many streams get shorter blocks, to stay
// in L1.
size_t buffer_bytes_for(const expr::TypedTree& source) {
    constexpr size_t kBlock = 1024;
    constexpr size_t kMostBytes = size_t{32} << 10;
    size_t bytes = 0;
    for (const expr::Node& node : source.nodes) {
        const bool reads = node.op == Op::kParameter ? node.value < source.input_count()
                                                     : node.op == Op::kIndexedRead || node.op == Op::kLoad;
        bytes += reads ? 2 * kBlock * size_of(node.type) : 0;
    }
    return std::min(bytes, kMostBytes);
}

// The elements i for which 0 <= i + offset < size.
Span inside(Span elements, int64_t offset, uint64_t size) {
    const auto limited = [&](Int128 index) {
        return static_cast<size_t>(std::clamp<Int128>(index, elements.first, elements.end()));
    };
    const size_t first = limited(-Int128{offset});
    return {first, limited(Int128{size} - offset) - first};
}

}  // namespace

VectorFrame::VectorFrame(Arena& arena, const expr::TypedTree& source)
    : slots_(arena.take(frame_slots_for(source) * kSlotBytes)),
      buffer_bytes_(buffer_bytes_for(source)),
      buffers_(arena.take(buffer_bytes_)) {}

bool VectorFrame::bind(const VectorTree& tree, std::span<const par_array> arrays,
                       std::span<const par_value> bound) {
    arrays_ = arrays;
    if (tree_ == nullptr) {
        tree_ = &tree;
        compute_uniforms(bound);
        size_t element_bytes = 0;
        for (const NodeId id : tree.streams) element_bytes += size_of(tree.nodes[id].type);
        block_ = element_bytes != 0 ? std::bit_floor(buffer_bytes_ / 2 / element_bytes) : kMostLanesAtOnce;
        is_supported_ = word_of(tree.is_supported) != 0 && block_ >= kMostLanesAtOnce && fill_tables();
    }
    if (!is_supported_) return false;
    for (const NodeId id : tree.accesses) {
        const expr::Node& access = tree.nodes[id];
        if (!is_packed(arrays[access.value])) return false;
        point(id, arrays[access.value].data, access.op == Op::kStore ? 0 - word_of(access.operands[1]) : 0);
    }
    safe_ = in_place_ = kAllElements;
    for (const auto [offset, size] : tree.limits)
        safe_ = inside(safe_, static_cast<int64_t>(word_of(offset)), word_of(size));
    for (const NodeId id : tree.streams) {
        const expr::Node& stream = tree.nodes[id];
        const par_array& array = arrays[stream.value];
        const bool is_plain = stream.operand_count == 1 && is_packed(array);
        in_place_ =
            inside(in_place_, static_cast<int64_t>(word_of(stream.operands[0])), is_plain ? array.size : 0);
    }
    points_at_arrays_ = has_periods_ = false;
    return true;
}

void VectorFrame::point(NodeId id, const void* place, uint64_t its_element) const {
    store(slot_of(id), reinterpret_cast<uintptr_t>(place) - its_element * size_of(tree_->nodes[id].type));
}

void VectorFrame::compute_uniforms(std::span<const par_value> bound) {
    for (const NodeId id : tree_->uniforms) {
        const expr::Node& node = tree_->nodes[id];
        std::array words{node.op == Op::kParameter ? bound[node.value - arrays_.size()].bits
                         : node.op == Op::kSize    ? arrays_[node.value].size
                                                   : node.value,
                         uint64_t{0}, uint64_t{0}};
        for (size_t k = 0; k < node.operand_count; ++k) words[k] = word_of(node.operands[k]);
        uint64_t word = words[0];
        if (node.operand_count != 0) {
            word = scalar_call(node, tree_->nodes[node.used_operands().back()].type)(words.data());
        } else if (size_of(node.type) < sizeof(uint32_t)) {
            word = scalar_call({Op::kConvert, 1, PAR_I32}, node.type)(words.data());
        }
        if (size_of(node.type) < sizeof(uint64_t)) word = word << 32 | (word & UINT32_MAX);
        std::fill_n(reinterpret_cast<uint64_t*>(slot_of(id)), kSlotBytes / sizeof word, word);
    }
}

// A lane holds the sum of two numbers below the period.
bool VectorFrame::fill_tables() const {
    for (const NodeId id : tree_->tables) {
        const uint64_t period = word_of(tree_->nodes[tree_->nodes[id].operands[0]].operands[0]);
        if (period > INT32_MAX) return false;
        auto* const table = reinterpret_cast<uint32_t*>(slot_of(id));
        for (uint32_t lane = 0, phase = 0; lane <= kMostLanesAtOnce; ++lane) {
            table[lane] = phase;
            if (++phase == period) phase = 0;
        }
    }
    return true;
}

void VectorFrame::point_streams_at_arrays() {
    for (const NodeId id : tree_->streams)
        point(id, arrays_[tree_->nodes[id].value].data, 0 - word_of(tree_->nodes[id].operands[0]));
    points_at_arrays_ = true;
}

// Along the fastest dimension a stream repeats a row, and along another it repeats each element.
void VectorFrame::copy_repeating(const expr::Node& stream, Span elements, std::byte* out) const {
    const par_array& array = arrays_[stream.value];
    const uint64_t stride = word_of(stream.operands[1]);
    const uint64_t extent = word_of(stream.operands[2]);
    const uint64_t run = stride == 1 ? extent : stride;
    uint64_t coordinate = elements.first / stride % extent;
    for (size_t left = elements.count, done_in_run = elements.first % run; left != 0; done_in_run = 0) {
        const auto first = static_cast<int64_t>(coordinate + word_of(stream.operands[0]));
        const size_t count = std::min(left, run - done_in_run);
        copy_window(array, first, stride == 1 ? count : 1, out);
        if (stride != 1) kRepeaters[array.type](out, count);
        coordinate = stride == 1 || coordinate + 1 == extent ? 0 : coordinate + 1;
        out += count * size_of(array.type);
        left -= count;
    }
}

// A buffer has room for two blocks. So if a stream's period is at most one, it is filled once for any run.
void VectorFrame::buffer_streams(Span elements) {
    std::byte* next_buffer = buffers_;
    for (const NodeId id : tree_->streams) {
        const expr::Node& stream = tree_->nodes[id];
        const par_array& array = arrays_[stream.value];
        std::byte* const buffer = std::exchange(next_buffer, next_buffer + 2 * block_ * size_of(stream.type));
        const bool repeats = stream.operand_count > 1;
        const uint64_t extent = repeats ? word_of(stream.operands[2]) : UINT64_MAX;
        const uint64_t stride = repeats ? word_of(stream.operands[1]) : 1;
        const uint64_t period = stride * extent;
        const uint64_t phase = repeats ? elements.first % period : elements.first;
        const auto first = static_cast<int64_t>(phase + word_of(stream.operands[0]));
        if (period <= block_) {
            if (!has_periods_) copy_repeating(stream, {0, period + block_}, buffer);
            point(id, buffer, elements.first - phase);
        } else if (stride == 1 && elements.count <= period - phase &&
                   is_in_place(array, first, elements.count)) {
            point(id, element(array, first), elements.first);
        } else {
            repeats ? copy_repeating(stream, elements, buffer)
                    : copy_window(array, first, elements.count, buffer);
            point(id, buffer, elements.first);
        }
    }
    points_at_arrays_ = false;
    has_periods_ = true;
}

size_t VectorFrame::aim(Span elements, size_t step) {
    const size_t in_place = elements.first - in_place_.first < in_place_.count
                                ? std::min(elements.count, in_place_.end() - elements.first) & (0 - step)
                                : 0;
    elements.count = in_place != 0 ? in_place : std::min(elements.count, block_);
    if (in_place == 0) buffer_streams(elements);
    if (in_place != 0 && !points_at_arrays_) point_streams_at_arrays();
    for (const NodeId table : tree_->tables) {
        const NodeId counter = tree_->nodes[table].operands[0];
        const uint64_t period = word_of(tree_->nodes[counter].operands[0]);
        store(slot_of(counter), period != 0 ? elements.first % period : elements.first);
    }
    return elements.end();
}

}  // namespace libpar::host::jit
