#include "expr/parser.h"

#include <bit>
#include <cmath>
#include <map>

#include "expr/errors.h"
#include "expr/lexer.h"
#include "expr/vocabulary.h"

namespace libpar::expr {
namespace {

// The names i0 to i2 are a grid's coordinates, and n0 to n2 are its extents.
bool names_dimension(std::string_view name) {
    return name.size() == 2 && (name[0] == 'i' || name[0] == 'n') &&
           static_cast<size_t>(name[1] - '0') < kMostDimensions;
}

bool uses_position(Op op) {
    return op == Op::kIndex || op == Op::kIndexedRead || op == Op::kDimensionIndex || op == Op::kExtent ||
           op == Op::kShapedRead;
}

bool is_bitwise(Op op) { return op == Op::kBitAnd || op == Op::kBitOr || op == Op::kBitXor; }
bool is_logical(Op op) { return op == Op::kNot || op == Op::kAnd || op == Op::kOr || op == Op::kIsNan; }

// Recursive descent, with the shunting-yard algorithm for operators. Only brackets and conditionals recurse,
// and `noinline` keeps their frames small, so the deepest text parses on a thread with a small stack.
class Parser {
public:
    explicit Parser(std::string_view text) : text_(text), tokens_(tokenize(text)), next_(tokens_.data()) {}

    Expression parse() && {
        result_.text = text_;
        parse_parameters();
        while (next_->kind == Token::Kind::kName && next_[1].text == "=") parse_local();
        if (opens_tuple()) {
            ++next_;
            parse_list(")");
        } else {
            parse_conditional();
        }
        accept(";");
        if (next_->kind != Token::Kind::kEnd) fail_expecting("an operator or the end");
        result_.results = std::move(operands_);
        return std::move(result_);
    }

private:
    struct Binding {
        bool is_parameter;
        uint32_t target;  // a parameter's position, or a local's node
    };

    // How a node was written.
    struct Form {
        bool is_truth;        // Its value is 0 or 1.
        bool is_bare = true;  // It is neither in parentheses nor a local.
    };

    struct WaitingOperator {
        const Syntax* syntax;
        const Token* token;
    };

    void parse_parameters() {
        if (next_->kind == Token::Kind::kName && next_[1].text == "=>") {
            parse_parameter();
        } else {
            if (!accept("(")) fail_expecting("the parameters, as in (x) => x + 1");
            if (next_->text != ")") {
                do parse_parameter();
                while (accept(","));
            }
            expect(")");
        }
        expect("=>");
    }

    void parse_parameter() {
        if (next_->kind != Token::Kind::kName) fail_expecting("a parameter's name");
        const Binding binding{true, static_cast<uint32_t>(result_.parameters.size())};
        if (!names_.emplace(next_->text, binding).second) {
            fail_at(text_, next_->offset, "two parameters are named ", in_quotes(next_->text));
        }
        result_.parameters.push_back({std::string(next_->text)});
        ++next_;
    }

    // Looks ahead for a comma directly inside the parenthesis at the next token.
    bool opens_tuple() const {
        int depth = next_->text == "(" ? 1 : 0;
        for (const Token* token = next_; depth > 0 && (++token)->kind != Token::Kind::kEnd;) {
            if (token->text == "," && depth == 1) return true;
            if (token->text == "(" || token->text == "[") ++depth;
            if (token->text == ")" || token->text == "]") --depth;
        }
        return false;
    }

    // Leaves each item on the operand stack, and returns their number.
    size_t parse_list(std::string_view closing_bracket) {
        const size_t outer_operands = operands_.size();
        do parse_nested();
        while (accept(","));
        expect(closing_bracket);
        return operands_.size() - outer_operands;
    }

    void parse_local() {
        const std::string_view name = next_->text;
        next_ += 2;
        parse_conditional();
        expect(";");
        forms_[operands_.back()].is_bare = false;
        names_.insert_or_assign(name, Binding{false, pop()});
    }

    // This and the functions below leave one node on the operand stack.
    void parse_conditional() {
        const size_t outer_operators = operators_.size();
        do parse_operand();
        while (accept_binary_operator(outer_operators));
        while (operators_.size() > outer_operators) apply_waiting_operator();

        const Token& question = *next_;
        if (!accept("?")) return;
        parse_nested();
        expect(":");
        parse_nested();
        apply(Op::kSelect, 3, question);
    }

    void parse_nested() {
        descend();
        parse_conditional();
        --depth_;
    }

    void parse_operand() {
        const size_t outer_operators = operators_.size();
        while (accept_unary_operator()) descend();
        parse_primary();
        for (; operators_.size() > outer_operators; --depth_) apply_waiting_operator();
    }

    void parse_primary() {
        if (accept("(")) {
            parse_nested();
            expect(")");
            forms_[operands_.back()].is_bare = false;
            return;
        }
        if (next_->kind != Token::Kind::kLiteral && next_->kind != Token::Kind::kName)
            fail_expecting("a value");
        const Token& token = *next_++;
        if (token.kind == Token::Kind::kLiteral) {
            push_literal(token);
        } else if (accept("(")) {
            apply_function(token, parse_list(")"));
        } else if (accept("[")) {
            apply_indexed_read(token, parse_list("]"));
        } else {
            push_name(token);
        }
    }

    const Syntax* next_operator(uint8_t operand_count) const {
        const auto* syntax = std::ranges::find_if(kOperators, [&](const Syntax& candidate) {
            return candidate.operand_count == operand_count && candidate.spelling == next_->text;
        });
        return syntax != kOperators.end() ? syntax : nullptr;
    }

    [[gnu::noinline]] bool accept_unary_operator() {
        const Syntax* syntax = next_operator(1);
        if (syntax != nullptr) operators_.push_back({syntax, next_++});
        return syntax != nullptr;
    }

    [[gnu::noinline]] bool accept_binary_operator(size_t outer_operators) {
        const Syntax* syntax = next_operator(2);
        if (syntax == nullptr) return false;
        while (operators_.size() > outer_operators &&
               operators_.back().syntax->precedence >= syntax->precedence) {
            apply_waiting_operator();
        }
        operators_.push_back({syntax, next_++});
        return true;
    }

    [[gnu::noinline]] void apply_waiting_operator() {
        const WaitingOperator waiting = operators_.back();
        operators_.pop_back();
        apply(waiting.syntax->op, waiting.syntax->operand_count, *waiting.token);
        if (waiting.syntax->operand_count == 2)
            refuse_misleading_precedence(result_.nodes.back(), *waiting.token);
    }

    // C groups these in a way that writers rarely mean, and its compilers warn of them.
    void refuse_misleading_precedence(const Node& node, const Token& token) const {
        const auto [left, right, unused] = node.operands;
        const auto bare = [&](NodeId id) { return forms_[id].is_bare ? result_.nodes[id].op : Op::kLiteral; };
        const bool is_shift = node.op == Op::kShiftLeft || node.op == Op::kShiftRight;
        const bool is_equality = node.op == Op::kEqual || node.op == Op::kNotEqual;
        const bool joins_truths =
            (is_equality || is_bitwise(node.op)) && forms_[left].is_truth && forms_[right].is_truth;
        const bool expects_numbers = (is_comparison(node.op) || is_bitwise(node.op)) && !joins_truths;
        for (const NodeId operand : {left, right}) {
            const Op inner = bare(operand);
            if (is_comparison(inner) && is_comparison(node.op) && expects_numbers)
                fail_at(text_, token.offset,
                        "comparisons do not chain; join them with &&, or add parentheses");
            const bool gives_truth = is_comparison(inner) || (inner == Op::kNot && operand == left);
            if ((gives_truth && expects_numbers) ||
                (is_shift && (inner == Op::kAdd || inner == Op::kSubtract))) {
                fail_at(text_, token.offset, spelling(inner), " is applied before ", token.text,
                        "; add parentheses to say which is meant");
            }
        }
    }

    [[gnu::noinline]] void apply_function(const Token& name, size_t argument_count) {
        const auto* cast = std::ranges::find(kNumberTypes, name.text, &NumberType::name);
        const auto* function = std::ranges::find(kFunctions, name.text, &Syntax::spelling);
        const bool is_cast = cast != kNumberTypes.end();
        if (!is_cast && function == kFunctions.end()) {
            fail_at(text_, name.offset, "unknown function ", in_quotes(name.text));
        }
        const uint8_t wanted = is_cast ? 1 : function->operand_count;
        if (argument_count != wanted) {
            fail_at(text_, name.offset, name.text, " takes ", counted(wanted, "argument"), ", not ",
                    argument_count);
        }
        apply(is_cast ? Op::kConvert : function->op, wanted, name);
        if (is_cast) result_.nodes.back().type = static_cast<par_type>(cast - kNumberTypes.data());
    }

    [[gnu::noinline]] void apply_indexed_read(const Token& name, size_t index_count) {
        const auto found = names_.find(name.text);
        if (found == names_.end() || !found->second.is_parameter) {
            fail_at(text_, name.offset, in_quotes(name.text), " is not a parameter, so it cannot be indexed");
        }
        if (index_count > kMostDimensions) {
            fail_at(text_, name.offset, in_quotes(name.text), " has ", index_count,
                    " indices, but the most is ", kMostDimensions);
        }
        Parameter& parameter = result_.parameters[found->second.target];
        parameter.indexed = true;
        parameter.has_shape |= index_count > 1;
        push({.op = index_count > 1 ? Op::kShapedRead : Op::kIndexedRead,
              .operand_count = static_cast<uint8_t>(index_count),
              .value = found->second.target},
             name);
    }

    [[gnu::noinline]] void push_literal(const Token& token) { push(parse_literal(text_, token), token); }

    // Parameters and locals shadow built-in names, so adding a name to the language breaks no expression.
    [[gnu::noinline]] void push_name(const Token& name) {
        if (const auto found = names_.find(name.text); found != names_.end()) {
            const Binding binding = found->second;
            if (!binding.is_parameter) return operands_.push_back(binding.target);
            result_.parameters[binding.target].read_by_value = true;
            push({.op = Op::kParameter, .value = binding.target}, name);
        } else if (name.text == "i") {
            push({.op = Op::kIndex}, name);
        } else if (names_dimension(name.text)) {
            push({.op = name.text[0] == 'i' ? Op::kDimensionIndex : Op::kExtent,
                  .value = static_cast<uint64_t>(name.text[1] - '0')},
                 name);
        } else if (name.text == "inf" || name.text == "nan") {
            push(literal(PAR_F32, std::bit_cast<uint32_t>(name.text == "inf" ? INFINITY : NAN)), name);
        } else {
            fail_at(text_, name.offset, "unknown name ", in_quotes(name.text));
        }
    }

    [[gnu::noinline]] void apply(Op op, uint8_t operand_count, const Token& token) {
        push({.op = op, .operand_count = operand_count}, token);
    }

    // Takes the node's operands from the stack, and puts the node there.
    void push(Node node, const Token& token) {
        for (size_t k = node.operand_count; k-- > 0;) node.operands[k] = pop();
        operands_.push_back(static_cast<NodeId>(result_.nodes.size()));
        result_.nodes.push_back(node);
        const bool joins_truths =
            is_bitwise(node.op) && forms_[node.operands[0]].is_truth && forms_[node.operands[1]].is_truth;
        forms_.push_back({.is_truth = joins_truths || is_comparison(node.op) || is_logical(node.op)});
        result_.offsets.push_back(token.offset);
        if (uses_position(node.op) && !result_.first_use_of_position)
            result_.first_use_of_position = token.offset;
    }

    NodeId pop() {
        const NodeId node = operands_.back();
        operands_.pop_back();
        return node;
    }

    void descend() {
        if (++depth_ > kDeepestNesting) fail_at(text_, next_->offset, "nested deeper than ", kDeepestNesting);
    }

    bool accept(std::string_view symbol) {
        if (next_->text != symbol) return false;
        ++next_;
        return true;
    }

    [[gnu::noinline]] void expect(std::string_view symbol) {
        if (!accept(symbol)) fail_expecting(in_quotes(symbol));
    }

    [[noreturn, gnu::noinline]] void fail_expecting(std::string_view wanted) const {
        const bool at_end = next_->kind == Token::Kind::kEnd;
        fail_at(text_, next_->offset, "expected ", wanted, ", but found ",
                at_end ? "the end" : in_quotes(next_->text));
    }

    std::string_view text_;
    std::vector<Token> tokens_;
    const Token* next_;
    std::map<std::string_view, Binding> names_;
    std::vector<WaitingOperator> operators_;
    std::vector<NodeId> operands_;
    std::vector<Form> forms_;  // one for each node
    size_t depth_ = 0;
    Expression result_;
};

}  // namespace

Expression parse(std::string_view text) {
    if (text.size() > kLongestText)
        fail(PAR_ERROR_EXPRESSION, "the text is longer than ", kLongestText, " bytes");
    return Parser(text).parse();
}

}  // namespace libpar::expr
