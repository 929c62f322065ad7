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

// clang-format off
enum class Op : uint8_t {
    // These use Node::value: a literal's bits, or the parameter's position.
    kLiteral, kParameter, kIndexedRead,
    kIndex, kConvert,
    kReinterpret,  // It keeps the bits. Only the core makes these, since the language has no word for it.
    // These work on a grid. A Node::value of 1 marks the slowest dimension, where the % can be left out.
    kCoordinate,   // (stride, extent): i / stride % extent
    kZeroOutside,  // (x, period, offset): x if 0 <= i % period + offset < period, and otherwise 0
    kNegate, kBitNot,
    kAdd, kSubtract, kMultiply, kDivide, kRemainder,
    kShiftLeft, kShiftRight, kBitAnd, kBitOr, kBitXor,
    kLess, kLessOrEqual, kEqual, kNotEqual, kSelect,
    kAbs, kMin, kMax, kFma, kSqrt, kFloor, kCeil, kTrunc, kRound,
    kExp, kLog, kLog2, kPow, kSin, kCos, kTan, kTanh, kAtan2,
    kPopcount, kClz,
    // Typing rewrites the rest in terms of those above.
    kPlus, kNot, kAnd, kOr, kGreater, kGreaterOrEqual, kClamp, kIsNan,
    kDimensionIndex, kExtent,  // the value is the dimension
    kShapedRead,               // the value is the parameter's position, and each index is an operand
};
// clang-format on

inline constexpr size_t kTypedOpCount = static_cast<size_t>(Op::kPlus);

constexpr bool is_comparison(Op op) {
    return (op >= Op::kLess && op <= Op::kNotEqual) || op == Op::kGreater || op == Op::kGreaterOrEqual;
}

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
    std::array<NodeId, 3> operands{};
    uint64_t value = 0;
    Variation variation = Variation::kUniform;  // set by typing

    std::span<const NodeId> used_operands() const { return {operands.data(), operand_count}; }
    friend auto operator<=>(const Node&, const Node&) = default;
};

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
};

// Every conversion is a node, so an operation's operands have one type, except that a select's condition is
// an i32 and an index an i64. Dead code and common subexpressions are eliminated, across all the results.
struct TypedTree {
    std::vector<Node> nodes;
    std::vector<NodeId> results;       // two may be the same node, and one may be an operand of another
    std::vector<par_type> parameters;  // the inputs' types, then the bound values'
    std::vector<uint8_t> input_reads;  // PAR_READ_* flags; an unused input counts as read by value
    uint64_t uses = 0;                 // PAR_USES_* flags
    uint64_t needs = 0;                // the PAR_CAN_* flags that a plugin must have to be offered this

    size_t input_count() const { return input_reads.size(); }
    par_type result(size_t k = 0) const { return nodes[results[k]].type; }
};

// `nodes` has the node's operands. A parameter already has its variation.
Variation variation_of(const Node& node, std::span<const Node> nodes);

// Drops the nodes that no result needs, and then records what the rest use and need.
void finish(TypedTree& tree);

}  // namespace libpar::expr
