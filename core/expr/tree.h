// The two forms of an expression: the syntax tree, and the typed tree that engines compile.
#pragma once

#include <algorithm>
#include <compare>
#include <optional>
#include <span>
#include <vector>

#include "support/error.h"
#include "support/types.h"

namespace libpar::expr {

inline constexpr size_t kLongestText = size_t{64} << 10;
inline constexpr size_t kDeepestNesting = 256;
inline constexpr size_t kMostDimensions = 3;
// No text without loops or checked reads comes near this.
inline constexpr size_t kMostNodes = size_t{1} << 17;
// Each becomes up to 250 nodes.
inline constexpr size_t kMostMathFunctions = 2048;

// clang-format off
enum class Op : uint8_t {
    // These use Node::value: a literal's bits, or the parameter's position.
    kLiteral, kParameter, kIndexedRead,
    kSize,     // of that array
    kChecked,  // (x, index, size): x, which is a fault to use unless 0 <= index < size
    kLoad,     // (index): an indexed read of an array that may change, so it keeps its place among the effects
    // These have effects, where their first operand, the guard, is not 0. The atomics give the old value.
    kCheck,    // (guard, index, size)
    kStore,    // (guard, index, x), as are all but the last below
    kAtomicAdd, kAtomicMin, kAtomicMax, kAtomicAnd, kAtomicOr, kExchange,
    kCompareExchange,  // (guard, index, expected, x)
    // A loop is these five in order. Its body is between kLoop and kRepeat, and only kResult leads out of it.
    kCarried,  // (first value, guard): a variable. The guard says only whether that value counts as used.
    kLoop,     // (condition): enters the body if that is not 0
    kNext,     // (carried, its next value, the kLoop or the kNext before this one)
    kRepeat,   // (the last kNext, condition): assigns all variables at once, and repeats if that is not 0
    kResult,   // (carried, kRepeat): the variable after the loop
    kIndex, kConvert,
    kReinterpret,  // It keeps the bits.
    // These work on a grid. A Node::value of 1 marks the slowest dimension, where the % can be left out.
    kCoordinate,   // (stride, extent): i / stride % extent
    kZeroOutside,  // (x, period, offset): x if 0 <= i % period + offset < period, and otherwise 0
    kNegate, kBitNot,
    kAdd, kSubtract, kMultiply, kDivide, kRemainder,
    kShiftLeft, kShiftRight, kBitAnd, kBitOr, kBitXor,
    kLess, kLessOrEqual, kEqual, kNotEqual, kSelect,
    kAbs, kMin, kMax, kFma, kSqrt, kFloor, kCeil, kTrunc, kRound,
    kPopcount, kClz, kPhilox,
    // Engines get these functions as the primitives above. The last four take two arguments.
    kExp, kExp2, kExpm1, kLog, kLog2, kLog10, kLog1p, kSin, kCos, kTan, kTanh, kAsin, kAcos, kAtan, kErf,
    kPow, kAtan2, kHypot, kFmod,
    // Typing rewrites the rest in terms of those above.
    kPlus, kNot, kAnd, kOr, kGreater, kGreaterOrEqual, kClamp, kIsNan, kIsInf, kRint, kCopySign,
    kDimensionIndex, kExtent,  // the value is the dimension
    kShapedRead,               // the value is the parameter's position, and each index is an operand
    kUniform,
    kValueOr, kCheckedRead,    // the first operand is a read, as the second is of a store or an atomic
    kLowerBound, kUpperBound,  // (key), and the value is the parameter's position
    kLoopBound,                // an integer as an i64, saturated
    kAssign,                   // (guard, new value, old value), in the old value's type
};
// clang-format on

inline constexpr size_t kPrimitiveOpCount = static_cast<size_t>(Op::kExp);
// This Node::value of a kSelect says that its condition is nearly always 0.
inline constexpr uint64_t kRarely = 1;

constexpr bool is_math_function(Op op) { return op >= Op::kExp && op <= Op::kFmod; }

constexpr bool is_comparison(Op op) {
    return (op >= Op::kLess && op <= Op::kNotEqual) || op == Op::kGreater || op == Op::kGreaterOrEqual;
}

constexpr bool has_effect(Op op) { return op >= Op::kCheck && op <= Op::kCompareExchange; }
constexpr bool writes(Op op) { return has_effect(op) && op != Op::kCheck; }
// Such a node is never moved, nor merged with an equal one.
constexpr bool is_pinned(Op op) { return op >= Op::kLoad && op <= Op::kResult; }

// C's integer promotions.
constexpr par_type promoted(par_type type) { return size_of(type) < 4 ? par_type{PAR_I32} : type; }

// C's usual arithmetic conversions. The codes from i32 to f64 happen to be in C's order of rank.
constexpr par_type common_type(par_type a, par_type b) {
    static_assert(PAR_I32 < PAR_U32 && PAR_U32 < PAR_I64 && PAR_I64 < PAR_U64 && PAR_U64 < PAR_F32 &&
                  PAR_F32 < PAR_F64);
    return std::max(promoted(a), promoted(b));
}

using NodeId = uint32_t;

// How a value changes from one element to the next. A uniform value is a loop invariant.
enum class Variation : uint8_t { kUniform, kConsecutive, kArbitrary };

// An SSA value. Nodes are listed in topological order, so no pass after the parser needs recursion.
struct Node {
    Op op = Op::kLiteral;
    uint8_t operand_count = 0;
    par_type type = 0;  // before typing, only literals and casts have one
    std::array<NodeId, 4> operands{};
    uint64_t value = 0;
    Variation variation = Variation::kUniform;  // set by typing

    std::span<const NodeId> used_operands() const { return {operands.data(), operand_count}; }
    friend auto operator<=>(const Node&, const Node&) = default;
};

// `ids` gives the new id of each operand.
template <class Ids>
Node with_operands_from(Node node, Ids& ids) {
    for (size_t k = 0; k < node.operand_count; ++k) node.operands[k] = ids[node.operands[k]];
    return node;
}

constexpr Node literal(par_type type, uint64_t bits) { return {.type = type, .value = bits}; }

struct Parameter {
    std::string name;
    bool read_by_value = false;
    bool indexed = false;
    bool has_shape = false;  // it is read with several indices
};

struct Expression {
    std::string text;
    std::vector<Parameter> parameters;
    std::vector<Node> nodes;
    std::vector<uint32_t> offsets;  // of each node in the text
    std::vector<NodeId> results;
    std::optional<uint32_t> first_use_of_position;  // the offset of an index, extent or indexed read
    std::optional<uint32_t> first_write;            // the offset of a store or an atomic
};

// Every conversion is a node, so an operation's operands have one type, except that a select's condition is
// an i32, as is a guard or a loop's, and an index an i64. Dead code and common subexpressions are eliminated,
// across all the results, and no loop computes what it could be given.
struct TypedTree {
    std::vector<Node> nodes;
    std::vector<NodeId> results;       // two may be the same node, and one may be an operand of another
    std::vector<par_type> parameters;  // the inputs' types, then the bound values'
    std::vector<uint8_t> input_reads;  // PAR_READ_* flags; an unused input counts as read by value
    uint64_t uses = 0;                 // PAR_USES_* flags
    uint64_t needs = 0;                // the PAR_CAN_* flags that a plugin must have to be offered this
    bool is_kernel = false;            // It may have effects and any number of results, but has no kChecked.

    bool has(Op op) const { return std::ranges::find(nodes, op, &Node::op) != nodes.end(); }
    bool can_fault() const { return std::ranges::any_of(nodes, has_effect, &Node::op); }
    size_t input_count() const { return input_reads.size(); }
    par_type result(size_t k = 0) const { return nodes[results[k]].type; }
};

// `nodes` has the node's operands. A parameter already has its variation.
Variation variation_of(const Node& node, std::span<const Node> nodes);

// For each node, this gives the condition of the rare selects that alone need it, if there is one. That comes
// before it in `order`, which is that of the ids if it is empty.
std::vector<std::optional<NodeId>> rare_conditions(std::span<const Node> nodes,
                                                   std::span<const NodeId> results,
                                                   std::span<const NodeId> order = {});

// Drops the nodes that no result or effect needs.
void eliminate_dead_code(TypedTree& tree);

// Does that, hoists invariants out of loops, and then records what the nodes use and need.
void finish(TypedTree& tree);

}  // namespace libpar::expr
