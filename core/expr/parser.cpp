// Statements become SSA form as they are parsed. An `if` leaves no branch: it narrows the guard of the
// assignments, effects and loops inside it.
#include "expr/parser.h"

#include <set>
#include <utility>

#include "expr/errors.h"
#include "expr/value_parser.h"

namespace libpar::expr {
namespace {

constexpr std::string_view kLoopForm = "for (k = first; k < end; ++k)";

bool is_end(const Token* token) { return token->kind == Token::Kind::kEnd; }
bool is_step(const Token* token) { return token->text == "++" || token->text == "--"; }

// Gives 1 for an opening bracket of any kind, -1 for a closing one, and else 0.
int nesting_of(const Token* token) {
    const auto is_in = [&](std::string_view symbols) {
        return token->kind == Token::Kind::kSymbol && symbols.find(token->text[0]) != std::string_view::npos;
    };
    return is_in("([{") ? 1 : is_in(")]}") ? -1 : 0;
}

// Gives the operator of a +=, ++ or the like that starts here, or null.
const Syntax* compound_operator(const Token* token) {
    if (is_step(token))
        return token[1].text == ";" ? find_syntax(kOperators, token->text.substr(1), 2) : nullptr;
    const Syntax* syntax = find_syntax(kOperators, token->text, 2);
    const bool is_arithmetic = syntax != nullptr && syntax->op >= Op::kAdd && syntax->op <= Op::kBitXor;
    return is_arithmetic && token[1].text == "=" ? syntax : nullptr;
}

// Gives the token after a name and any indices of it.
const Token* past_target(const Token* name) {
    const Token* token = name + 1;
    if (token->text != "[") return token;
    int depth = 0;
    do depth += nesting_of(token++);
    while (depth > 0 && !is_end(token));
    return token;
}

// Gives the name that a statement which starts here assigns or stores to, or null.
const Token* assigned_at(const Token* token) {
    const Token* name = is_step(token) ? token + 1 : token;
    if (name->kind != Token::Kind::kName) return nullptr;
    const Token* after = past_target(name);
    const bool assigns =
        name != token ? after->text == ";" : after->text == "=" || compound_operator(after) != nullptr;
    return assigns ? name : nullptr;
}

// Gives the token after the statement that starts here, and after any `else` that follows it.
const Token* past_statement(const Token* token) {
    for (int depth = 0; !is_end(token); ++token) {
        depth += nesting_of(token);
        if (depth <= 0 && (token->text == ";" || token->text == "}") && token[1].text != "else")
            return token + 1;
    }
    return token;
}

class Parser : ValueParser {
public:
    explicit Parser(std::string_view text) : ValueParser(text) {}

    Expression parse() && {
        result_.text = text_;
        parse_parameters();
        while (accept_statement()) {
        }
        if (next_->text == "(" && next_[1].text == ")") {
            next_ += 2;
        } else if (opens_tuple()) {
            ++next_;
            result_.results = parse_values(")");
        } else if (!is_end(next_) || !result_.first_write) {
            result_.results = {parse_value()};
        }
        accept(";");
        if (!is_end(next_)) fail_expecting("an operator or the end");
        return std::move(result_);
    }

private:
    // Where it is absent, all elements run the statement.
    using Guard = std::optional<NodeId>;

    struct Variable {
        std::string_view name;
        NodeId carried;
    };

    struct Loop {
        const Token* keyword;
        Guard outer_guard;
        NodeId end;
        NodeId counter = 0;
        NodeId start = 0;
        std::vector<Variable> variables{};
        size_t breaks = 0;
    };

    // A block has the names that it defines, with what each shadows.
    using Block = std::vector<std::pair<std::string_view, std::optional<Binding>>>;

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

    // Where a keyword starts a statement, no name could have stood.
    bool accept_statement() {
        const bool is_call = !is_end(next_) && next_[1].text == "(";
        if (next_->text == "{") {
            parse_block();
        } else if (is_call && next_->text == "if") {
            parse_if();
        } else if (is_call && next_->text == "for") {
            begin_loop();
            parse_block();
            end_loop();
        } else if (is_call && next_->text == "while") {
            fail_at(text_, next_->offset, "a loop is written ", kLoopForm, ", and may end early with break");
        } else {
            return accept_simple_statement();
        }
        return true;
    }

    // A single statement is a block too.
    void parse_block() {
        descend();
        blocks_.emplace_back();
        const bool has_braces = accept("{");
        while (!has_braces || !accept("}")) {
            if (!accept_statement()) fail_expecting(has_braces ? "a statement or }" : "a statement");
            if (!has_braces) break;
        }
        close_block();
        ascend();
    }

    [[gnu::noinline]] void close_block() {
        for (const auto& [name, shadowed] : blocks_.back()) {
            names_.erase(name);
            if (shadowed) names_.emplace(name, *shadowed);
        }
        blocks_.pop_back();
    }

    void parse_if() {
        const Token& keyword = *next_;
        next_ += 2;
        const NodeId condition = parse_value();
        expect(")");
        const Guard outer = guard_;
        const size_t breaks = break_count();
        narrow_guard(condition, true, keyword);
        parse_block();
        const NodeId after_first = guard(keyword);
        guard_ = outer;
        narrow_guard(condition, false, keyword);
        if (accept("else")) parse_block();
        guard_ = break_count() == breaks ? outer : add(Op::kOr, {after_first, guard(keyword)}, keyword);
    }

    size_t break_count() const { return loops_.empty() ? 0 : loops_.back().breaks; }

    [[gnu::noinline]] void narrow_guard(NodeId condition, bool holds, const Token& token) {
        const Op written = result_.nodes[condition].op;
        if (!holds) condition = add(Op::kNot, {condition}, token);
        const bool is_truth = !holds || is_comparison(written) || written == Op::kAnd || written == Op::kOr;
        guard_ = !guard_ && is_truth ? condition : add(Op::kAnd, {guard(token), condition}, token);
    }

    [[gnu::noinline]] NodeId guard(const Token& token) {
        return guard_ ? *guard_ : add(literal(PAR_I32, 1), token);
    }

    // Parses `for (k = first; k < end; ++k)`. The loop is rotated: it tests on entry and after each
    // iteration.
    [[gnu::noinline]] void begin_loop() {
        const Token& keyword = *next_;
        next_ += 2;
        const Token& name = *next_;
        const auto require = [&](bool is_there) {
            if (!is_there) fail_expecting(concat("a loop of the form ", kLoopForm));
        };
        require(name.kind == Token::Kind::kName && accept(name.text) && accept("="));
        const NodeId first = add(Op::kLoopBound, {parse_value()}, name);
        require(accept(";") && accept(name.text) && accept("<"));
        const Token& end = *next_;
        Loop& loop =
            loops_.emplace_back(Loop{&keyword, guard_, add(Op::kLoopBound, {parse_compared()}, end)});
        require(accept(";"));
        require(accept("++") ? accept(name.text) : accept(name.text) && accept("++"));
        require(accept(")"));

        const NodeId outer = guard(keyword);
        narrow_guard(add(Op::kLess, {first, loop.end}, keyword), true, keyword);
        loop.counter = add(Op::kCarried, {first, outer}, name);
        blocks_.emplace_back();
        define(name.text, loop.counter).is_counter = true;
        carry_assigned_names(loop, outer);
        loop.start = add(Op::kLoop, {guard(keyword)}, keyword);
        guard_.reset();
    }

    // A name's value must be the variable from the start of the body, so the body is scanned beforehand.
    void carry_assigned_names(Loop& loop, NodeId outer_guard) {
        std::set<std::string_view> seen;
        for (const Token *token = next_, *end = past_statement(next_); token != end; ++token) {
            // After a parenthesis, the name is an inner loop's counter.
            const bool is_element = token->kind == Token::Kind::kName && token[1].text == "[";
            const Token* name = is_element || token[-1].text == "(" ? nullptr : assigned_at(token);
            if (name == nullptr || name[1].text == "[") continue;
            const auto known = names_.find(name->text);
            if (known == names_.end() || known->second.is_counter || !seen.insert(name->text).second)
                continue;
            const NodeId carried = add(Op::kCarried, {value_of(*name), outer_guard}, *name);
            known->second = local_for(carried, known->second.block);
            loop.variables.push_back({name->text, carried});
        }
    }

    [[gnu::noinline]] void end_loop() {
        const Loop& loop = loops_.back();
        const Token& keyword = *loop.keyword;
        const NodeId next = add(Op::kAdd, {loop.counter, add(literal(PAR_I64, 1), keyword)}, keyword);
        narrow_guard(add(Op::kLess, {next, loop.end}, keyword), true, keyword);
        NodeId chain = add(Op::kNext, {loop.counter, next, loop.start}, keyword);
        for (const auto& [name, carried] : loop.variables)
            chain = add(Op::kNext, {carried, names_.at(name).target, chain}, keyword);
        chain = add(Op::kRepeat, {chain, guard(keyword)}, keyword);
        for (const auto& [name, carried] : loop.variables)
            names_.at(name) = local_for(add(Op::kResult, {carried, chain}, keyword), names_.at(name).block);
        guard_ = loop.outer_guard;
        close_block();
        loops_.pop_back();
    }

    [[gnu::noinline]] bool accept_simple_statement() {
        const Token& first = *next_;
        if (const Token* name = assigned_at(next_)) {
            parse_assignment(*name);
        } else if (first.text == "break" && !names_.contains(first.text)) {
            if (loops_.empty()) fail_at(text_, first.offset, "break is not in a loop");
            ++loops_.back().breaks;
            guard_ = add(literal(PAR_I32, 0), *next_++);
        } else if (!accept_atomic()) {
            return false;
        }
        if (!result_.first_write || !is_end(next_)) expect(";");
        return true;
    }

    std::optional<NodeId> accept_atomic() {
        const Token& name = *next_;
        const Syntax* function = find_syntax(kFunctions, name.text);
        if (function == nullptr || !writes(function->op) || next_[1].text != "(") return std::nullopt;
        next_ += 2;
        const std::vector<NodeId> arguments = parse_values(")");
        check_arguments(*function, arguments, name);
        Node atomic{function->op, static_cast<uint8_t>(arguments.size() + 1), 0, {guard(name)}};
        std::ranges::copy(arguments, atomic.operands.begin() + 1);
        return add(atomic, name);
    }

    void parse_assignment(const Token& name) {
        const Token& first = *next_;
        const bool has_prefix = is_step(&first);
        if (has_prefix) ++next_;
        const std::optional<NodeId> element =
            next_[1].text == "[" ? std::optional(parse_element()) : std::nullopt;
        if (!element) ++next_;
        const Token& symbol = has_prefix ? first : *next_++;
        NodeId value = 0;
        if (symbol.text == "=") {
            const std::optional<NodeId> old = accept_atomic();
            value = old ? *old : parse_value();
        } else {
            const NodeId old = element ? *element : value_of(name);
            const NodeId change =
                !is_step(&symbol) && accept("=") ? parse_value() : add(literal(PAR_I32, 1), symbol);
            const std::string_view spelt = is_step(&symbol) ? symbol.text.substr(1) : symbol.text;
            value = add(find_syntax(kOperators, spelt, 2)->op, {old, change}, symbol);
        }
        if (element) add(Op::kStore, {guard(name), *element, value}, name);
        if (!element) assign(name, value);
    }

    // In its own block a name just stands for the new value. From an inner block it keeps its type.
    void assign(const Token& name, NodeId value) {
        const auto known = names_.find(name.text);
        const bool is_index = name.text == "i" || (name.text[0] == 'i' && names_dimension(name.text));
        if (known == names_.end() && is_index && !blocks_.empty())
            fail_at(
                text_, name.offset, name.text,
                " is the element's index, so only this block would see the new value; give it another name");
        if (known == names_.end()) return void(define(name.text, value));
        const Binding old = known->second;
        if (old.is_counter) fail_at(text_, name.offset, "a loop's counter cannot be assigned");
        if (old.block != blocks_.size()) value = add(Op::kAssign, {guard(name), value, value_of(name)}, name);
        known->second = local_for(value, old.block);
    }

    Binding& define(std::string_view name, NodeId value) {
        const auto known = names_.find(name);
        if (!blocks_.empty())
            blocks_.back().emplace_back(name,
                                        known != names_.end() ? std::optional(known->second) : std::nullopt);
        return names_.insert_or_assign(name, local_for(value, blocks_.size())).first->second;
    }

    Guard
        guard_;  // It is an i32 that is 0 or 1. In a loop it starts again, from the elements that are in it.
    std::vector<Block> blocks_;
    std::vector<Loop> loops_;
};

}  // namespace

Expression parse(std::string_view text) {
    if (text.size() > kLongestText)
        fail(PAR_ERROR_EXPRESSION, "the text is longer than ", kLongestText, " bytes");
    return Parser(text).parse();
}

}  // namespace libpar::expr
