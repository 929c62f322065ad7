#include "devices/composed/segment_trees.h"

#include "devices/composed/composed.h"
#include "request/builtins.h"

namespace libpar::composed {
namespace {

// In all of these, a node's width is 1 << level, and it is node `n` of its segment, which begins at `start`.
constexpr std::string_view kOwnNode =
    "start = starts[i << level]; n = ((i << level) - start) >> level; first = start + (n << level); ";

// to_totals_so_far has an input for each.
constexpr size_t kLevelsInOnePass = 4;

// Gives the slot of the node that begins at `first`.
std::string slot(std::string_view first, std::string_view level) {
    return concat("((", first, " + (1ll << ", level, ") - 1) >> ", level, ')');
}

}  // namespace

SegmentTrees::SegmentTrees(Steps& steps, const Fold& fold, const par_array& starts, size_t longest)
    : steps_(steps),
      fold_(fold),
      type_(fold.out.type()),
      layout_(is_number(type_) ? TupleLayout({type_}) : fold.in.map.code->layout),
      starts_(starts) {
    const bool has_map = !fold.in.map.is_absent();
    levels_.push_back(has_map ? steps.temporary(fold.size(), type_) : fold.in.array());
    for (size_t k = 0; has_map && k < layout_.width(); ++k)
        steps.transform(steps.column_of(fold.in, k), layout_.column(levels_[0], k));
    const size_t room = std::max(fold.size(), fold.out.size);
    lefts_ = steps.temporary(room, type_);
    rights_ = steps.temporary(room, type_);
    build_levels(longest);
}

void SegmentTrees::combine(const par_array& lefts, const par_array& rights, const par_array& out) const {
    const size_t width = layout_.width();
    Arrays operands;
    for (size_t k = 0; k < 2 * width; ++k)
        operands.push_back(layout_.column(k < width ? lefts : rights, k % width));
    for (size_t k = 0; k < width; ++k)
        steps_.transform(steps_.one_result(as_map(fold_.combine, type_), k), operands,
                         layout_.column(out, k));
}

par_value SegmentTrees::init_bits(size_t k) const {
    return bits_of(layout_.member(fold_.init, k), layout_.column({}, k).type);
}

void SegmentTrees::build_levels(size_t longest) {
    const std::string child = concat("(starts, below, level, side) => ", kOwnNode, "below[",
                                     slot("first", "(level - 1)"), " + side]");
    for (size_t level = 1; longest >> level != 0; ++level) {
        const size_t size = divide_up(starts_.size, size_t{1} << level);
        for (size_t k = 0; k < layout_.width(); ++k) {
            const Arrays inputs{starts_, bits(levels_.back(), k)};
            steps_.transform({child, inputs, {signed_value(level), signed_value(0)}}, bits(lefts(size), k));
            steps_.transform({child, inputs, {signed_value(level), signed_value(1)}}, bits(rights(size), k));
        }
        levels_.push_back(steps_.temporary(size, type_));
        combine(lefts(size), rights(size), levels_.back());
    }
}

// A segment's total combines one node for each set bit of its length, from the lowest bit up.
void SegmentTrees::reduce(const par_array& offsets, const par_array& out) {
    constexpr std::string_view kLength = "length = i64(offsets[i + 1]) - offsets[i]; ";
    const std::string node = concat("(offsets, nodes, level) => ", kLength,
                                    "first = offsets[i] + (length >> level >> 1 << 1 << level); nodes[",
                                    slot("first", "level"), ']');
    const std::string choose =
        concat("(total, node, both, offsets, level) => ", kLength,
               "(length >> level & 1) == 0 ? total : (length & ((1ll << level) - 1)) == 0 ? node : both");
    const par_array nodes = lefts(out.size);
    const par_array both = rights(out.size);
    const void* empty = empty_total(fold_.init, fold_.combine.builtin, type_);
    const par_array totals = steps_.temporary(out.size, type_);
    if (empty != nullptr) fill(steps_, totals, empty);
    for (size_t level = 0; level < levels_.size(); ++level) {
        for (size_t k = 0; k < layout_.width(); ++k) {
            steps_.transform({node, {offsets, bits(levels_[level], k)}, {signed_value(level)}},
                             bits(nodes, k));
        }
        combine(nodes, totals, both);
        for (size_t k = 0; k < layout_.width(); ++k) {
            steps_.transform(
                {choose, {bits(totals, k), bits(nodes, k), bits(both, k), offsets}, {signed_value(level)}},
                bits(totals, k));
        }
    }
    if (fold_.init == nullptr) return steps_.copy(totals, out);
    fill(steps_, nodes, fold_.init);
    combine(nodes, totals, both);
    for (size_t k = 0; k < layout_.width(); ++k) {
        steps_.transform({"(init, both, offsets) => offsets[i + 1] == offsets[i] ? init : both",
                          {bits(nodes, k), bits(both, k), offsets}},
                         bits(out, k));
    }
}

// This is the down-sweep. A right child's prefix is its parent's. A left child's is its own total after the
// prefix of the parent's left neighbour, or after init.
void SegmentTrees::to_prefixes(size_t level) {
    const std::string before = concat("(starts, above, level, init) => ", kOwnNode, "n == 0 ? init : above[",
                                      slot("first - (2ll << level)", "(level + 1)"), ']');
    const std::string choose =
        concat("(node, both, starts, above, level, has_init) => ", kOwnNode, "n & 1 ? above[",
               slot("first - (1ll << level)", "(level + 1)"), "] : n == 0 && !has_init ? node : both");
    const par_array nodes = levels_[level];
    const par_array above = level + 1 < levels_.size() ? levels_[level + 1] : lefts(0);
    const par_array both = rights(nodes.size);
    for (size_t k = 0; k < layout_.width(); ++k) {
        steps_.transform({before, {starts_, bits(above, k)}, {signed_value(level), init_bits(k)}},
                         bits(lefts(nodes.size), k));
    }
    combine(lefts(nodes.size), nodes, both);
    // The lowest level may be the caller's.
    if (level == 0) levels_[0] = both;
    for (size_t k = 0; k < layout_.width(); ++k) {
        steps_.transform({choose,
                          {bits(nodes, k), bits(both, k), starts_, bits(above, k)},
                          {signed_value(level), signed_value(fold_.init != nullptr)}},
                         bits(levels_[level], k));
    }
}

// This is Sklansky's scan: an element gets one node for each set bit of its place in its segment.
void SegmentTrees::to_totals_so_far() {
    const char* const op = fold_.combine.builtin == PAR_OP_SUM ? " + " : " * ";
    std::string text = "(total0, start, nodes0, nodes1, nodes2, nodes3, lowest, has_init, init) => ";
    for (size_t k = 0; k < kLevelsInOnePass; ++k) {
        const std::string level = concat("(lowest + ", k, ')');
        const std::string first = concat("start + ((i - start) >> ", level, " >> 1 << 1 << ", level, ')');
        text += concat("total", k + 1, " = ((i - start) >> ", level, " & 1) == 0 ? total", k, " : nodes", k,
                       '[', slot(first, level), ']', op, "total", k, "; ");
    }
    text += concat("has_init ? init", op, "total4 : total4");
    const par_array totals = rights(starts_.size);
    for (size_t lowest = 0; lowest < levels_.size(); lowest += kLevelsInOnePass) {
        Arrays inputs{lowest == 0 ? levels_[0] : totals, starts_};
        for (size_t level = lowest; level < lowest + kLevelsInOnePass; ++level)
            inputs.push_back(level < levels_.size() ? levels_[level] : lefts(0));
        const bool adds_init = fold_.init != nullptr && lowest + kLevelsInOnePass >= levels_.size();
        steps_.transform(
            {text,
             inputs,
             {signed_value(lowest), signed_value(adds_init), {bits_of(fold_.init, type_).bits, type_}}},
            totals);
    }
    levels_[0] = totals;
}

void SegmentTrees::scan(const par_array& offsets, const par_array& out) {
    if (fold_.rounds()) to_totals_so_far();
    for (size_t level = levels_.size(); !fold_.rounds() && level-- > 0;) to_prefixes(level);
    for (size_t k = 0; k < layout_.width(); ++k) {
        steps_.transform(
            {"(old, start, prefixes, offsets, last, shift, init) => "
             "last >= 0 && (i < offsets[0] || i >= offsets[last]) ? old : i - shift < start ? init "
             ": prefixes[i - shift]",
             {bits(out, k), starts_, bits(levels_[0], k), offsets},
             {signed_value(offsets.size - 1), signed_value(fold_.is_exclusive()), init_bits(k)}},
            bits(out, k));
    }
}

}  // namespace libpar::composed
