#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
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
    kCoordinate,  // i / stride % extent. With a value of 1, the quotient is known to be below the extent.
    // (x, period, reach): x if i % period + reach is from 0 to below the period, and else 0. Its value is as above.
    kUnlessOutside,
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

using NodeId = uint32_t;

// Nodes are kept in a list, operands first, so no pass after the parser needs recursion.
struct Node {
    Op op = Op::kLiteral;
    uint8_t operand_count = 0;
    par_type type = 0;  // before typing, only literals and casts have one
    std::array<NodeId, 3> operands{};
    uint64_t value = 0;

    friend auto operator<=>(const Node&, const Node&) = default;
};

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
    NodeId result = 0;
    std::optional<uint32_t> first_use_of_position;  // the offset of an index, extent or indexed read
};

// Every conversion is a node, so the operands of an operation have one type, except that a select's
// condition is an i32 and an index an i64. No node is unused or repeated. The last is the result.
struct TypedTree {
    std::vector<Node> nodes;
    std::vector<par_type> parameters;  // the inputs', then the bound values'
    std::vector<uint8_t>
        input_reads;    // PAR_READ_* flags; an input that is never used counts as read by value
    uint64_t uses = 0;  // PAR_USES_* flags

    size_t input_count() const { return input_reads.size(); }
    par_type result() const { return nodes.back().type; }
};

}  // namespace libpar::expr
