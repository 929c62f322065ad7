// Writes down, in the expression language, what a generic lambda does to its arguments.
#pragma once

#include <cstring>
#include <string>
#include <vector>

#include "par/cpp/detail/operator.hpp"

namespace par::detail {

// A name in the text, such as x0 for an array, c3 for a bound value or t7 for a local.
struct Symbol {
    char letter;
    uint32_t number;
    uint64_t trace;
};

// While one lives, this thread's traced values belong to it. Every step becomes a local, so a value that is
// used twice is computed once. Every plain number becomes a bound value, so the text, by which libpar finds
// what it has parsed and compiled, does not depend on any.
class Trace {
public:
    Trace() : outer_(innermost()), id_(++last_id()) {
        body_.reserve(kUsualText);
        innermost() = this;
    }
    Trace(const Trace&) = delete;
    Trace& operator=(const Trace&) = delete;
    ~Trace() { innermost() = outer_; }

    static Trace& current() {
        if (innermost() == nullptr) reject_stray_value();
        return *innermost();
    }

    Symbol name(char letter, uint32_t number) const { return {letter, number, id_}; }

    Symbol add_array() { return name('x', array_count_++); }

    template <class T>
    Symbol add_value(T value) {
        Value& added = values_.emplace_back(Value{0, type_of<T>()});
        std::memcpy(&added.bits, &value, sizeof value);
        return name('c', static_cast<uint32_t>(values_.size() - 1));
    }

    // The parts are symbols, and the text between them.
    template <class... Parts>
    Symbol add_step(const Parts&... parts) {
        const Symbol local = name('t', local_count_++);
        write(local);
        write("=");
        (write(parts), ...);
        write(";");
        return local;
    }

    Operator finish(Symbol result) {
        write(result);
        std::string text = "(";
        for (uint32_t k = 0; k < array_count_ + values_.size(); ++k) {
            if (k != 0) text += ',';
            append(text, k < array_count_ ? name('x', k) : name('c', k - array_count_));
        }
        text.append(")=>").append(body_);
        Operator parsed = make_operator(par_op_parse, text.c_str());
        if (values_.empty()) return parsed;

        std::vector<par_array> arrays;
        arrays.reserve(values_.size());
        for (const Value& value : values_) arrays.push_back(host_array(&value.bits, 1, value.type));
        return make_operator(par_op_bind, parsed.get(), arrays.data(), arrays.size());
    }

private:
    static constexpr size_t kUsualText = 240;

    struct Value {
        uint64_t bits;
        par_type type;
    };

    // These are visible, so that a lambda may call traced code in another shared library.
    PAR_API static Trace*& innermost() {
        thread_local Trace* trace = nullptr;
        return trace;
    }
    PAR_API static uint64_t& last_id() {
        thread_local uint64_t id = 0;
        return id;
    }

    [[noreturn]] static void reject_stray_value() {
        throw error(PAR_ERROR_EXPRESSION, "a traced value was used outside the lambda that it belongs to");
    }

    static void append(std::string& text, Symbol symbol) {
        text += symbol.letter;
        text += std::to_string(symbol.number);
    }

    void write(const char* text) { body_ += text; }
    void write(Symbol symbol) {
        if (symbol.trace != id_) reject_stray_value();
        append(body_, symbol);
    }

    Trace* outer_;
    uint64_t id_;
    std::string body_;
    std::vector<Value> values_;
    uint32_t array_count_ = 0;
    uint32_t local_count_ = 0;
};

}  // namespace par::detail
