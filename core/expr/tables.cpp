#include "expr/tables.h"

#include "expr/vocabulary.h"

namespace libpar::expr {

size_t Tables::rank() const {
    if (signature_.grid.rank == 0) here_.fail("this needs the grid of par_transform_shaped");
    return signature_.grid.rank;
}

NodeId Tables::extent(size_t dimension) {
    if (dimension >= rank()) here_.fail("the grid has only ", counted(rank(), "dimension"));
    return nodes_.add({Op::kParameter, 0, PAR_I64, {}, signature_.parameters.size() - rank() + dimension});
}

bool Tables::is_faster(size_t dimension, size_t than) const {
    return signature_.grid.layout == PAR_LAYOUT_LEFT ? dimension < than : dimension > than;
}

NodeId Tables::element_stride(size_t dimension) {
    NodeId product = nodes_.constant(PAR_I64, 1);
    for (size_t other = 0; other < rank(); ++other) {
        if (is_faster(other, dimension))
            product = nodes_.binary(Op::kMultiply, PAR_I64, product, extent(other));
    }
    return product;
}

NodeId Tables::coordinate(size_t dimension) {
    const NodeId period = extent(dimension);
    if (rank() == 1) return element_index();
    const bool is_slowest = !is_faster(dimension, 0) && !is_faster(dimension, rank() - 1);
    return nodes_.add(
        {Op::kCoordinate, 2, PAR_I64, {element_stride(dimension), period}, is_slowest ? 1U : 0U});
}

void Tables::require_array(size_t parameter) const {
    if (parameter >= signature_.input_count)
        here_.fail(name_of(parameter), " is a bound value, so it cannot be indexed");
}

bool Tables::is_output(size_t parameter) const {
    return parameter < signature_.input_count &&
           parameter >= signature_.input_count - signature_.output_count;
}

NodeId Tables::size(size_t array) {
    require_array(array);
    return nodes_.add({.op = Op::kSize, .type = PAR_I64, .value = array});
}

NodeId Tables::element(size_t array, NodeId index) {
    require_array(array);
    return nodes_.add(
        {is_output(array) ? Op::kLoad : Op::kIndexedRead, 1, signature_.parameters[array], {index}, array});
}

NodeId Tables::as_index(NodeId value) {
    if (!is_integer(nodes_.type(value)))
        here_.fail("an index must be an integer, not ", type_name(nodes_.type(value)));
    return nodes_.convert(value, PAR_I64);
}

// Computes index - from. It simplifies (from + k) - from to k, so that a constant offset stays uniform.
NodeId Tables::distance(NodeId from, NodeId index) {
    const Node node = nodes_[index];
    const auto [a, b, c, d] = node.operands;
    if (node.op == Op::kAdd && (a == from || b == from)) return a == from ? b : a;
    if (node.op == Op::kSubtract && a == from) return nodes_.add({Op::kNegate, 1, PAR_I64, {b}});
    return nodes_.binary(Op::kSubtract, PAR_I64, index, from);
}

// A place on a grid is i + offset, so that a stencil's neighbours are contiguous loads, not gathers.
Tables::Place Tables::place_of(const Node& read) {
    require_array(read.value);
    if (read.op == Op::kIndexedRead) return {as_index(read.operands[0])};
    if (read.operand_count != rank())
        here_.fail("this read has ", read.operand_count, " indices, but the grid has ",
                   counted(rank(), "dimension"));
    Place place{element_index()};
    for (size_t dimension = 0; dimension < rank(); ++dimension) {
        const NodeId index = as_index(read.operands[dimension]);
        if (index == coordinate(dimension)) continue;
        const NodeId step = place.steps[dimension].emplace(distance(coordinate(dimension), index));
        place.linear = nodes_.binary(Op::kAdd, PAR_I64, place.linear,
                                     nodes_.binary(Op::kMultiply, PAR_I64, step, element_stride(dimension)));
    }
    return place;
}

NodeId Tables::is_on_grid(size_t dimension, NodeId step) {
    const NodeId index = nodes_.binary(Op::kAdd, PAR_I64, coordinate(dimension), step);
    return nodes_.is_inside(index, extent(dimension));
}

// Gives the linear index, or -1 if the place is off the grid.
NodeId Tables::position(const Node& read) {
    auto [linear, steps] = place_of(read);
    for (size_t dimension = 0; dimension < steps.size(); ++dimension) {
        if (!steps[dimension]) continue;
        const NodeId outside = nodes_.add({Op::kNegate, 1, PAR_I64, {nodes_.constant(PAR_I64, 1)}});
        linear = nodes_.select(is_on_grid(dimension, *steps[dimension]), linear, outside);
    }
    return linear;
}

NodeId Tables::zero_outside(NodeId value, size_t dimension, NodeId step) {
    const par_type type = nodes_.type(value);
    // A kZeroOutside works on consecutive elements, which those that are still in a loop are not.
    if (!nodes_.is_uniform(step) || nodes_.is_in_loop()) {
        const NodeId is_inside = is_on_grid(dimension, step);
        return nodes_.convert(nodes_.select(is_inside, value, nodes_.zero(type)), type);
    }
    // The step is clamped so that its product with the stride cannot overflow back into range.
    const NodeId size = extent(dimension);
    const NodeId short_step =
        nodes_.clamp({Op::kClamp, 3, 0, {step, nodes_.add({Op::kNegate, 1, PAR_I64, {size}}), size}});
    const NodeId period = nodes_.binary(Op::kMultiply, PAR_I64, size, element_stride(dimension));
    const NodeId offset = nodes_.binary(Op::kMultiply, PAR_I64, short_step, element_stride(dimension));
    return nodes_.add(
        {Op::kZeroOutside, 3, type, {value, period, offset}, nodes_[coordinate(dimension)].value});
}

NodeId Tables::value_or_zero(const Node& read) {
    const auto [linear, steps] = place_of(read);
    NodeId value = element(read.value, linear);
    for (size_t dimension = 0; dimension < steps.size(); ++dimension) {
        if (steps[dimension]) value = zero_outside(value, dimension, *steps[dimension]);
    }
    return value;
}

NodeId Tables::value_or(const Node& read, NodeId outside) {
    const NodeId value = element(read.value, place_of(read).linear);
    const NodeId index = position(read);
    return nodes_.select(nodes_.is_inside(index, size(read.value)), value, outside);
}

NodeId Tables::checked_value(const Node& read) {
    const NodeId value = element(read.value, place_of(read).linear);
    return nodes_.add(
        {Op::kChecked, 3, nodes_.type(value), {value, position(read), size(read.value)}, read.value});
}

// This is the ascending order of a sort, in which NaNs go last.
NodeId Tables::goes_before(NodeId a, NodeId b) {
    const NodeId is_less = nodes_.compare(Op::kLess, a, b);
    if (!is_float(nodes_.type(b))) return is_less;
    const NodeId is_nan = nodes_.compare(Op::kNotEqual, b, b);
    return nodes_.either(is_less, nodes_.both(is_nan, nodes_.compare(Op::kEqual, a, a)));
}

// The bound is from `first` to `first + count`. Each iteration halves the count whatever the key, so all
// elements leave the loop together.
NodeId Tables::search(Op op, size_t array, NodeId key) {
    const NodeId zero = nodes_.zero(PAR_I64);
    const NodeId one = nodes_.constant(PAR_I64, 1);
    const NodeId whole = size(array);
    // The key counts as used only where the result is, and so not by the loop.
    const auto variable = [&](NodeId value) {
        return nodes_.add({Op::kCarried, 2, nodes_.type(value), {value, nodes_.zero(PAR_I32)}});
    };
    const NodeId first = variable(zero);
    const NodeId count = variable(whole);
    const NodeId own_key = variable(key);
    NodeId chain = nodes_.add({Op::kLoop, 1, PAR_I32, {nodes_.truth(whole)}});

    const NodeId half = nodes_.binary(Op::kShiftRight, PAR_I64, count, one);
    const NodeId past =
        nodes_.binary(Op::kAdd, PAR_I64, first, nodes_.binary(Op::kSubtract, PAR_I64, count, half));
    const NodeId probe = element(array, nodes_.binary(Op::kSubtract, PAR_I64, past, one));
    const NodeId next = op == Op::kLowerBound ? nodes_.select(goes_before(probe, own_key), past, first)
                                              : nodes_.select(goes_before(own_key, probe), first, past);
    chain = nodes_.add({Op::kNext, 3, PAR_I64, {first, next, chain}});
    chain = nodes_.add({Op::kNext, 3, PAR_I64, {count, half, chain}});
    chain = nodes_.add({Op::kNext, 3, nodes_.type(key), {own_key, own_key, chain}});
    chain = nodes_.add({Op::kRepeat, 2, PAR_I32, {chain, nodes_.truth(half)}});
    const NodeId bound = nodes_.add({Op::kResult, 2, PAR_I64, {first, chain}});
    return nodes_.has_checked_read(key) ? nodes_.select(key, bound, bound) : bound;
}

NodeId Tables::write(Node effect, const Node& read) {
    effect.operands[1] = position(read);
    effect.value = read.value;
    effect.type = signature_.parameters[read.value];
    if (!is_output(read.value))
        here_.fail(name_of(read.value), " is an input, so nothing can be stored to it");
    const bool needs_integers = effect.op == Op::kAtomicAnd || effect.op == Op::kAtomicOr;
    if (effect.op != Op::kStore && (size_of(effect.type) < 4 || (needs_integers && is_float(effect.type)))) {
        here_.fail(spelling(effect.op), " needs ", needs_integers ? "integers" : "numbers",
                   " of 32 or 64 bits, but ", name_of(read.value), " is ", type_name(effect.type));
    }
    for (size_t k = 2; k < effect.operand_count; ++k)
        effect.operands[k] = nodes_.convert(effect.operands[k], effect.type);
    return nodes_.add(effect);
}

}  // namespace libpar::expr
