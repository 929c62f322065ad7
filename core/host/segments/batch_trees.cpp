#include "host/segments/batch_trees.h"

#include <bit>
#include <utility>

namespace libpar::host {

BatchTrees::BatchTrees(Arena& arena, const Operation& combine, size_t capacity,
                       InstructionSet instruction_set)
    : evaluator_(arena, combine, instruction_set),
      nodes_(packed_array(nullptr, capacity + 1, combine.code->layout.type())),
      left_values_(arena.take(capacity * size_of(nodes_.type))),
      right_values_(arena.take(capacity * size_of(nodes_.type))),
      lefts_(arena.take<uint64_t>(capacity)),
      rights_(arena.take<uint64_t>(capacity)),
      segments_(arena.take<Span>(capacity)) {
    static_assert(std::bit_width(batch_capacity(1)) < std::tuple_size_v<decltype(at_least_)>);
    nodes_.data = arena.take(nodes_.size * size_of(nodes_.type));
}

size_t BatchTrees::begin(const SegmentBatch& batch, const std::byte* in, const std::byte* init) {
    const size_t size = size_of(nodes_.type);
    if (in != nullptr) std::memcpy(nodes_.data, in, batch.elements().count * size);
    if (init != nullptr) std::memcpy(element(nodes_, nodes_.size - 1), init, size);

    // A counting sort by length lets each level look only at the segments that reach it.
    decltype(at_least_) places{};
    for (size_t index = 0; index < batch.count(); ++index)
        ++places[std::bit_width(batch.segment(index).count)];
    size_t widest = 0;
    for (size_t bits = places.size() - 1, longer = 0; bits != 0; --bits) {
        at_least_[bits - 1] = longer += std::exchange(places[bits], longer);
        if (widest == 0 && longer != 0) widest = size_t{1} << (bits - 1);
    }
    for (size_t index = 0; index < batch.count(); ++index) {
        const Span segment = batch.segment(index);
        if (segment.count != 0) segments_[places[std::bit_width(segment.count)]++] = segment;
    }
    return widest;
}

void BatchTrees::build(Goal goal, size_t widest) {
    for (size_t width = 1; width <= widest; width *= 2) {
        for (const Span segment : std::span(segments_, at_least_[std::countr_zero(width)])) {
            for (size_t end = 2 * width; end <= segment.count; end += 2 * width)
                add_pair(segment.first + end - width - 1, segment.first + end - 1);
            // A total combines one node for each set bit of the length, from the lowest bit up.
            const size_t rest = segment.count & (width - 1);
            if (goal == Goal::kTotals && (segment.count & width) != 0 && rest != 0)
                add_pair(segment.end() - rest - 1, segment.end() - 1);
        }
        combine_pairs();
    }
}

void BatchTrees::combine_pairs() {
    const size_t count = std::exchange(pairs_, 0);
    const std::array operands{packed_array(left_values_, count, nodes_.type),
                              packed_array(right_values_, count, nodes_.type)};
    gather_elements(nodes_, lefts_, operands[0]);
    gather_elements(nodes_, rights_, operands[1]);
    evaluator_.combine(left_values_, right_values_, count, right_values_);
    with_element_size(size_of(nodes_.type), [count, nodes = element(nodes_, 0), places = rights_,
                                             values = right_values_](auto size) {
        for (size_t j = 0; j < count; ++j) std::memcpy(nodes + places[j] * size, values + j * size, size);
    });
}

void BatchTrees::reduce(const SegmentBatch& batch, const std::byte* in, const std::byte* init,
                        const std::byte* empty, std::byte* totals) {
    build(Goal::kTotals, begin(batch, in, empty));
    const size_t init_node = nodes_.size - 1;
    if (init != nullptr) {
        for (const Span segment : std::span(segments_, at_least_[0])) add_pair(init_node, segment.end() - 1);
        combine_pairs();
    }
    for (size_t index = 0; index < batch.count(); ++index) {
        const Span segment = batch.segment(index);
        lefts_[index] = segment.count != 0 ? segment.end() - 1 : init_node;
    }
    gather_elements(nodes_, lefts_, packed_array(totals, batch.count(), nodes_.type));
}

void BatchTrees::scan(const SegmentBatch& batch, const std::byte* in, const std::byte* init, std::byte* out) {
    const size_t widest = begin(batch, in, init);
    build(Goal::kPrefixes, widest);
    for (size_t width = widest; width != 0; width /= 2) {
        for (const Span segment : std::span(segments_, at_least_[std::countr_zero(width)])) {
            if (init != nullptr) add_pair(nodes_.size - 1, segment.first + width - 1);
            for (size_t end = 3 * width; end <= segment.count; end += 2 * width)
                add_pair(segment.first + end - width - 1, segment.first + end - 1);
        }
        combine_pairs();
    }
    std::memcpy(out, nodes_.data, batch.elements().count * size_of(nodes_.type));
}

}  // namespace libpar::host
