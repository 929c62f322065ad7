#include "host/jit/vector_frame.h"

#include <bit>

#include "host/jit/scalar_calls.h"
#include "host/move/window.h"

namespace libpar::host::jit {
namespace {

using expr::NodeId;
using expr::Op;

constexpr size_t kBufferBytes = size_t{16} << 10;

// The elements i for which 0 <= i + offset < size.
Span inside(Span elements, int64_t offset, uint64_t size) {
    const auto limited = [&](Int128 index) {
        return static_cast<size_t>(std::clamp<Int128>(index, elements.first, elements.end()));
    };
    const size_t first = limited(-Int128{offset});
    return {first, limited(Int128{size} - offset) - first};
}

}  // namespace

size_t VectorFrame::slots_for(const expr::TypedTree& source) {
    constexpr size_t kSpareSlots = 160;
    return kSpareSlots + 2 * source.nodes.size();
}

VectorFrame::VectorFrame(Arena& arena, const expr::TypedTree& source)
    : slots_(arena.take(slots_for(source) * kSlotBytes)), buffers_(arena.take(kBufferBytes)) {}

bool VectorFrame::prepare(const VectorTree& tree, std::span<const par_array> arrays,
                          std::span<const par_value> bound) {
    if (tree_ == nullptr) {
        tree_ = &tree;
        compute_uniforms(arrays, bound);
        size_t element_bytes = 1;
        for (const NodeId id : tree.streams) element_bytes += size_of(tree.nodes[id].type);
        block_ = std::bit_floor(kBufferBytes / element_bytes);
        is_supported_ = word_of(tree.is_supported) != 0 && block_ >= kSlotBytes && fill_tables();
    }
    return is_supported_ && std::ranges::all_of(tree.accesses, [&](NodeId id) {
               return is_packed(arrays[tree.nodes[id].value]);
           });
}

void VectorFrame::compute_uniforms(std::span<const par_array> arrays, std::span<const par_value> bound) {
    for (const NodeId id : tree_->uniforms) {
        const expr::Node& node = tree_->nodes[id];
        std::array words{node.op == Op::kParameter ? bound[node.value - arrays.size()].bits
                         : node.op == Op::kSize    ? arrays[node.value].size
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

Span VectorFrame::within_limits(Span elements) const {
    for (const auto [offset, size] : tree_->limits)
        elements = inside(elements, static_cast<int64_t>(word_of(offset)), word_of(size));
    return elements;
}

size_t VectorFrame::count_in_place(std::span<const par_array> arrays, Span elements) const {
    for (const NodeId id : tree_->streams) {
        const expr::Node& stream = tree_->nodes[id];
        const par_array& array = arrays[stream.value];
        const Span part = inside(elements, static_cast<int64_t>(word_of(stream.operands[0])), array.size);
        if (stream.operand_count > 1 || !is_packed(array) || part.first != elements.first) return 0;
        elements = part;
    }
    return elements.count;
}

// Along the fastest dimension a stream repeats a row, and along another it repeats each element.
const std::byte* VectorFrame::read(const expr::Node& stream, const par_array& array, Span elements,
                                   std::byte* buffer) const {
    const bool has_coordinate = stream.operand_count > 1;
    const uint64_t stride = has_coordinate ? word_of(stream.operands[1]) : 1;
    const uint64_t extent = has_coordinate ? word_of(stream.operands[2]) : UINT64_MAX;
    const uint64_t run = stride == 1 ? extent : stride;
    uint64_t coordinate = has_coordinate ? elements.first / stride % extent : elements.first;
    uint64_t done_in_run = has_coordinate ? elements.first % run : 0;
    const size_t size = size_of(array.type);
    for (size_t done = 0, count = 0; done < elements.count; done += count, done_in_run = 0) {
        const auto first = static_cast<int64_t>(coordinate + word_of(stream.operands[0]));
        std::byte* const out = buffer + done * size;
        count = std::min(elements.count - done, run - done_in_run);
        if (stride == 1 && count == elements.count && is_in_place(array, first, count))
            return element(array, first);
        copy_window(array, first, stride == 1 ? count : 1, out);
        if (stride != 1) {
            with_element_size(size, [&](auto bytes) {
                std::array<std::byte, sizeof(uint64_t)> value{};
                std::memcpy(value.data(), out, std::min<size_t>(bytes, value.size()));
                for (size_t j = 1; j < count; ++j)
                    std::memcpy(out + j * bytes, value.data(), std::min<size_t>(bytes, value.size()));
            });
        }
        coordinate = stride == 1 || coordinate + 1 == extent ? 0 : coordinate + 1;
    }
    return buffer;
}

size_t VectorFrame::aim(std::span<const par_array> arrays, Span elements) {
    const size_t in_place = count_in_place(arrays, elements) & (0 - tree_->lanes());
    elements.count = in_place != 0 ? in_place : std::min(elements.count, block_);
    std::byte* buffer = buffers_;
    for (const NodeId id : tree_->streams) {
        const expr::Node& stream = tree_->nodes[id];
        const par_array& array = arrays[stream.value];
        store(slot_of(id), in_place != 0 ? element(array, elements.first + word_of(stream.operands[0]))
                                         : read(stream, array, elements, buffer));
        buffer += block_ * size_of(stream.type);
    }
    for (const NodeId id : tree_->accesses) {
        const expr::Node& access = tree_->nodes[id];
        const size_t first = access.op == Op::kStore ? elements.first + word_of(access.operands[1]) : 0;
        store(slot_of(id), element(arrays[access.value], first));
    }
    for (const NodeId table : tree_->tables) {
        const NodeId counter = tree_->nodes[table].operands[0];
        const uint64_t period = word_of(tree_->nodes[counter].operands[0]);
        store(slot_of(counter), period != 0 ? elements.first % period : elements.first);
    }
    return elements.count;
}

}  // namespace libpar::host::jit
