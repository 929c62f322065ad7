// Parses the parts of an expression that have a value. parser.cpp builds statements on it.
#pragma once

#include <map>

#include "expr/lexer.h"
#include "expr/vocabulary.h"

namespace libpar::expr {

// Recursive descent, with the shunting-yard algorithm for operators. Only brackets and conditionals recurse,
// and `noinline` keeps their frames small, so the deepest text parses on a thread with a small stack.
class ValueParser {
protected:
    struct Binding {
        bool is_parameter;
        uint32_t target;   // a parameter's position, or a local's node
        size_t block = 0;  // how many blocks are round its first assignment
        bool is_counter = false;
    };

    explicit ValueParser(std::string_view text)
        : text_(text), tokens_(tokenize(text)), next_(tokens_.data()) {}

    NodeId parse_value();
    // Parses the operand of a comparison, which ends at any operator that binds no more tightly.
    NodeId parse_compared();
    // Parses x[i] or x[i0, i1].
    NodeId parse_element();
    // The opening bracket has been passed.
    std::vector<NodeId> parse_values(std::string_view closing_bracket);

    NodeId add(Op op, std::initializer_list<NodeId> operands, const Token& token);
    NodeId add(const Node& node, const Token& token);
    NodeId value_of(const Token& name);
    Binding local_for(NodeId value, size_t block);
    // `arguments` are those of a call to `function`.
    void check_arguments(const Syntax& function, std::span<const NodeId> arguments, const Token& name) const;

    void descend();
    void ascend() { --depth_; }
    bool accept(std::string_view symbol);
    [[gnu::noinline]] void expect(std::string_view symbol);
    [[noreturn, gnu::noinline]] void fail_expecting(std::string_view wanted) const;

    std::string_view text_;
    std::vector<Token> tokens_;
    const Token* next_;
    std::map<std::string_view, Binding> names_;
    Expression result_;

private:
    // How a node was written.
    struct Form {
        bool is_truth;        // Its value is 0 or 1.
        bool is_bare = true;  // It is neither in parentheses nor a local.
    };

    struct WaitingOperator {
        const Syntax* syntax;
        const Token* token;
    };

    // These leave one node on the operand stack.
    void parse_conditional();
    void parse_operations(uint8_t least_precedence);
    void parse_nested();
    void parse_operand();
    void parse_primary();
    [[gnu::noinline]] void parse_bit_cast(const Token& name);
    [[gnu::noinline]] void parse_array_function(const Token& name);
    // Leaves each item on the operand stack, and returns their number.
    size_t parse_list(std::string_view closing_bracket);

    [[gnu::noinline]] bool accept_unary_operator();
    [[gnu::noinline]] bool accept_binary_operator(size_t outer_operators, uint8_t least_precedence);
    [[gnu::noinline]] void apply_waiting_operator();
    void refuse_misleading_precedence(const Node& node, const Token& token) const;
    [[gnu::noinline]] void apply_function(const Token& name, size_t argument_count);
    [[gnu::noinline]] void apply_indexed_read(const Token& name, size_t index_count);
    [[gnu::noinline]] uint32_t array_named(const Token& name);
    [[gnu::noinline]] void push_literal(const Token& token);
    [[gnu::noinline]] void push_name(const Token& name);
    // Takes the node's operands from the stack, and puts the node there.
    [[gnu::noinline]] void apply(Op op, size_t operand_count, const Token& token, uint64_t value = 0,
                                 par_type type = 0);
    NodeId pop();

    std::vector<WaitingOperator> operators_;
    std::vector<NodeId> operands_;
    std::vector<Form> forms_;  // one for each node
    size_t depth_ = 0;
};

}  // namespace libpar::expr
