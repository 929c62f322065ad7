#include "expr/value_parser.h"

#include <bit>
#include <cmath>

#include "expr/errors.h"

namespace libpar::expr {
namespace {

bool takes_array(Op op) { return op == Op::kSize || op == Op::kLowerBound || op == Op::kUpperBound; }
bool takes_element(Op op) { return op == Op::kCheckedRead || op == Op::kValueOr || writes(op); }
bool is_read(Op op) { return op == Op::kIndexedRead || op == Op::kShapedRead; }

bool uses_position(Op op) {
    return op == Op::kIndex || op == Op::kDimensionIndex || op == Op::kExtent || is_read(op) ||
           takes_array(op);
}

bool is_bitwise(Op op) { return op == Op::kBitAnd || op == Op::kBitOr || op == Op::kBitXor; }
bool is_logical(Op op) { return op == Op::kNot || op == Op::kAnd || op == Op::kOr || op == Op::kIsNan; }

// Gives 0 if that is no type's name.
par_type type_named(std::string_view name) {
    const auto* found = std::ranges::find(kNumberTypes, name, &NumberType::name);
    return found != kNumberTypes.end() ? static_cast<par_type>(found - kNumberTypes.data()) : 0;
}

}  // namespace

NodeId ValueParser::parse_value() {
    parse_conditional();
    return pop();
}

NodeId ValueParser::parse_compared() {
    parse_operations(find_syntax(kOperators, "<")->precedence + 1);
    return pop();
}

NodeId ValueParser::parse_element() {
    const Token& name = *next_++;
    expect("[");
    apply_indexed_read(name, parse_list("]"));
    return pop();
}

std::vector<NodeId> ValueParser::parse_values(std::string_view closing_bracket) {
    std::vector<NodeId> values(parse_list(closing_bracket));
    for (size_t k = values.size(); k-- > 0;) values[k] = pop();
    return values;
}

size_t ValueParser::parse_list(std::string_view closing_bracket) {
    const size_t outer_operands = operands_.size();
    do parse_nested();
    while (accept(","));
    expect(closing_bracket);
    return operands_.size() - outer_operands;
}

void ValueParser::parse_conditional() {
    parse_operations(0);
    const Token& question = *next_;
    if (!accept("?")) return;
    parse_nested();
    expect(":");
    parse_nested();
    apply(Op::kSelect, 3, question);
}

void ValueParser::parse_operations(uint8_t least_precedence) {
    const size_t outer_operators = operators_.size();
    do parse_operand();
    while (accept_binary_operator(outer_operators, least_precedence));
    while (operators_.size() > outer_operators) apply_waiting_operator();
}

void ValueParser::parse_nested() {
    descend();
    parse_conditional();
    ascend();
}

void ValueParser::parse_operand() {
    const size_t outer_operators = operators_.size();
    while (accept_unary_operator()) descend();
    parse_primary();
    for (; operators_.size() > outer_operators; ascend()) apply_waiting_operator();
}

void ValueParser::parse_primary() {
    if (accept("(")) {
        parse_nested();
        expect(")");
        forms_[operands_.back()].is_bare = false;
        return;
    }
    if (next_->kind != Token::Kind::kLiteral && next_->kind != Token::Kind::kName) fail_expecting("a value");
    const Token& token = *next_++;
    if (token.kind == Token::Kind::kLiteral) {
        push_literal(token);
    } else if (token.text == "bit_cast" && !names_.contains(token.text)) {
        parse_bit_cast(token);
    } else if (accept("(")) {
        const Syntax* function = find_syntax(kFunctions, token.text);
        if (function != nullptr && takes_array(function->op)) return parse_array_function(token);
        apply_function(token, parse_list(")"));
    } else if (accept("[")) {
        apply_indexed_read(token, parse_list("]"));
    } else {
        push_name(token);
    }
}

void ValueParser::parse_bit_cast(const Token& name) {
    const par_type to = accept("<") ? type_named(next_->text) : 0;
    if (to == 0) fail_expecting("a type, as in bit_cast<u32>(x)");
    ++next_;
    expect(">");
    expect("(");
    parse_nested();
    expect(")");
    apply(Op::kReinterpret, 1, name, 0, to);
}

void ValueParser::parse_array_function(const Token& name) {
    const Syntax& function = *find_syntax(kFunctions, name.text);
    if (next_->kind != Token::Kind::kName) fail_expecting("an array's name");
    const uint32_t array = array_named(*next_++);
    if (function.operand_count == 2) {
        expect(",");
        parse_nested();
    }
    expect(")");
    apply(function.op, function.operand_count - 1U, name, array);
}

bool ValueParser::accept_unary_operator() {
    const Syntax* syntax = find_syntax(kOperators, next_->text, 1);
    if (syntax != nullptr) operators_.push_back({syntax, next_++});
    return syntax != nullptr;
}

bool ValueParser::accept_binary_operator(size_t outer_operators, uint8_t least_precedence) {
    const Syntax* syntax = find_syntax(kOperators, next_->text, 2);
    if (syntax == nullptr || syntax->precedence < least_precedence) return false;
    while (operators_.size() > outer_operators && operators_.back().syntax->precedence >= syntax->precedence)
        apply_waiting_operator();
    operators_.push_back({syntax, next_++});
    return true;
}

void ValueParser::apply_waiting_operator() {
    const WaitingOperator waiting = operators_.back();
    operators_.pop_back();
    apply(waiting.syntax->op, waiting.syntax->operand_count, *waiting.token);
    if (waiting.syntax->operand_count == 2)
        refuse_misleading_precedence(result_.nodes.back(), *waiting.token);
}

// C groups these in a way that writers rarely mean, and its compilers warn of them.
void ValueParser::refuse_misleading_precedence(const Node& node, const Token& token) const {
    const auto [left, right, c, d] = node.operands;
    const auto bare = [&](NodeId id) { return forms_[id].is_bare ? result_.nodes[id].op : Op::kLiteral; };
    const bool is_shift = node.op == Op::kShiftLeft || node.op == Op::kShiftRight;
    const bool is_equality = node.op == Op::kEqual || node.op == Op::kNotEqual;
    const bool joins_truths =
        (is_equality || is_bitwise(node.op)) && forms_[left].is_truth && forms_[right].is_truth;
    const bool expects_numbers = (is_comparison(node.op) || is_bitwise(node.op)) && !joins_truths;
    for (const NodeId operand : {left, right}) {
        const Op inner = bare(operand);
        if (is_comparison(inner) && is_comparison(node.op) && expects_numbers)
            fail_at(text_, token.offset, "comparisons do not chain; join them with &&, or add parentheses");
        const bool gives_truth = is_comparison(inner) || (inner == Op::kNot && operand == left);
        if ((gives_truth && expects_numbers) || (is_shift && (inner == Op::kAdd || inner == Op::kSubtract))) {
            fail_at(text_, token.offset, spelling(inner), " is applied before ", token.text,
                    "; add parentheses to say which is meant");
        }
    }
}

void ValueParser::check_arguments(const Syntax& function, std::span<const NodeId> arguments,
                                  const Token& name) const {
    if (arguments.size() != function.operand_count) {
        fail_at(text_, name.offset, name.text, " takes ", counted(function.operand_count, "argument"),
                ", not ", arguments.size());
    }
    if (takes_element(function.op) &&
        !(is_read(result_.nodes[arguments[0]].op) && forms_[arguments[0]].is_bare))
        fail_at(text_, name.offset, "the first argument of ", name.text, " must be an element, such as x[i]");
}

void ValueParser::apply_function(const Token& name, size_t argument_count) {
    const par_type to = type_named(name.text);
    const Syntax cast{name.text, Op::kConvert, 1};
    const Syntax* function = to != 0 ? &cast : find_syntax(kFunctions, name.text);
    if (function == nullptr) fail_at(text_, name.offset, "unknown function ", in_quotes(name.text));
    // Every operand is computed, so an effect inside one could not be skipped.
    if (writes(function->op))
        fail_at(text_, name.offset, name.text, " must be a statement of its own, as in old = ", name.text,
                "(...);");
    check_arguments(*function, std::span(operands_).last(argument_count), name);
    apply(function->op, argument_count, name, 0, to);
}

uint32_t ValueParser::array_named(const Token& name) {
    const auto found = names_.find(name.text);
    if (found == names_.end() || !found->second.is_parameter)
        fail_at(text_, name.offset, in_quotes(name.text), " is not a parameter, so it cannot be indexed");
    result_.parameters[found->second.target].indexed = true;
    return found->second.target;
}

void ValueParser::apply_indexed_read(const Token& name, size_t index_count) {
    const uint32_t array = array_named(name);
    if (index_count > kMostDimensions) {
        fail_at(text_, name.offset, in_quotes(name.text), " has ", index_count, " indices, but the most is ",
                kMostDimensions);
    }
    result_.parameters[array].has_shape |= index_count > 1;
    apply(index_count > 1 ? Op::kShapedRead : Op::kIndexedRead, index_count, name, array);
}

void ValueParser::push_literal(const Token& token) {
    operands_.push_back(add(parse_literal(text_, token), token));
}

void ValueParser::push_name(const Token& name) { operands_.push_back(value_of(name)); }

// Parameters and locals shadow built-in names, so adding a name to the language breaks no expression.
NodeId ValueParser::value_of(const Token& name) {
    if (const auto found = names_.find(name.text); found != names_.end()) {
        const Binding binding = found->second;
        if (!binding.is_parameter) return binding.target;
        result_.parameters[binding.target].read_by_value = true;
        return add({.op = Op::kParameter, .value = binding.target}, name);
    }
    if (name.text == "i") return add({.op = Op::kIndex}, name);
    if (names_dimension(name.text)) {
        return add({.op = name.text[0] == 'i' ? Op::kDimensionIndex : Op::kExtent,
                    .value = static_cast<uint64_t>(name.text[1] - '0')},
                   name);
    }
    if (name.text != "inf" && name.text != "nan")
        fail_at(text_, name.offset, "unknown name ", in_quotes(name.text));
    return add(literal(PAR_F32, std::bit_cast<uint32_t>(name.text == "inf" ? INFINITY : NAN)), name);
}

ValueParser::Binding ValueParser::local_for(NodeId value, size_t block) {
    forms_[value].is_bare = false;
    return {false, value, block};
}

void ValueParser::apply(Op op, size_t operand_count, const Token& token, uint64_t value, par_type type) {
    Node node{op, static_cast<uint8_t>(operand_count), type, {}, value};
    for (size_t k = operand_count; k-- > 0;) node.operands[k] = pop();
    operands_.push_back(add(node, token));
}

NodeId ValueParser::add(Op op, std::initializer_list<NodeId> operands, const Token& token) {
    Node node{op, static_cast<uint8_t>(operands.size())};
    std::ranges::copy(operands, node.operands.begin());
    return add(node, token);
}

NodeId ValueParser::add(const Node& node, const Token& token) {
    // Each loop has a variable for every name that the loops inside it assign.
    if (result_.nodes.size() == kMostNodes)
        fail_at(text_, token.offset, "more than ", kMostNodes, " operations");
    result_.nodes.push_back(node);
    const bool joins_truths =
        is_bitwise(node.op) && forms_[node.operands[0]].is_truth && forms_[node.operands[1]].is_truth;
    forms_.push_back({.is_truth = joins_truths || is_comparison(node.op) || is_logical(node.op)});
    result_.offsets.push_back(token.offset);
    if (uses_position(node.op) && !result_.first_use_of_position)
        result_.first_use_of_position = token.offset;
    if (writes(node.op) && !result_.first_write) result_.first_write = token.offset;
    return static_cast<NodeId>(result_.nodes.size() - 1);
}

NodeId ValueParser::pop() {
    const NodeId node = operands_.back();
    operands_.pop_back();
    return node;
}

void ValueParser::descend() {
    if (++depth_ > kDeepestNesting) fail_at(text_, next_->offset, "nested deeper than ", kDeepestNesting);
}

bool ValueParser::accept(std::string_view symbol) {
    if (next_->text != symbol) return false;
    ++next_;
    return true;
}

void ValueParser::expect(std::string_view symbol) {
    if (!accept(symbol)) fail_expecting(in_quotes(symbol));
}

void ValueParser::fail_expecting(std::string_view wanted) const {
    const bool at_end = next_->kind == Token::Kind::kEnd;
    fail_at(text_, next_->offset, "expected ", wanted, ", but found ",
            at_end ? "the end" : in_quotes(next_->text));
}

}  // namespace libpar::expr
