// Records the operations of a generic lambda as text in the expression language.
#pragma once

#include <cstring>
#include <string>

#include "par/cpp/detail/operator.hpp"
#include "par/cpp/detail/storage.hpp"

namespace par::detail {

// A name in the text, such as x0 for an array, c3 for a bound value or t7 for a local.
struct Symbol {
    char letter;
    uint32_t number;
    uint64_t trace;  // the id of the Trace that it belongs to
};

// This thread's traced operations are recorded in its innermost live Trace. Each operation is assigned to a
// local, so a value that is used twice is computed once. Each plain number becomes a bound parameter, so the
// text, which is the key of libpar's caches, is the same for all values.
class Trace {
public:
    PAR_DETAIL_OUT_OF_LINE Trace() : outer_(innermost()), id_(++last_id()) {
        text_.reserve(kUsualText);
        innermost() = this;
    }
    Trace(const Trace&) = delete;
    Trace& operator=(const Trace&) = delete;
    PAR_DETAIL_OUT_OF_LINE ~Trace() { innermost() = outer_; }

    static Trace& current() {
        if (innermost() == nullptr) reject_stray_value();
        return *innermost();
    }

    Symbol name(char letter, uint32_t number) const { return {letter, number, id_}; }

    Symbol add_array() { return name('x', array_count_++); }

    template <class T>
    Symbol add_value(T value) {
        return add_bits(&value, sizeof value, type_of<T>());
    }

    // Appends an assignment to a new local. The parts are the symbols and text of its right-hand side.
    template <class... Parts>
    Symbol add_step(const Parts&... parts) {
        const Symbol local = name('t', local_count_++);
        write(local);
        write("=");
        (write(parts), ...);
        write(";");
        return local;
    }

    PAR_DETAIL_OUT_OF_LINE void add_results(const Symbol* results, size_t count) {
        for (size_t k = 0; k < count; ++k) {
            write(k != 0 ? "," : count > 1 ? "(" : "");
            write(results[k]);
        }
        write(count > 1 ? ")" : "");
    }

    PAR_DETAIL_OUT_OF_LINE void require_same(const Trace& other) const {
        bool is_same = text_ == other.text_ && value_count_ == other.value_count_;
        // A Value's padding is not compared.
        for (size_t first = 0; is_same && first < values_.size(); first += sizeof(Value))
            is_same = values_.compare(first, kValueBytes, other.values_, first, kValueBytes) == 0;
        if (is_same) return;
        fail(PAR_ERROR_EXPRESSION,
             "a generic lambda runs once for all elements, but this one gives something new each time; pass "
             "its "
             "random numbers or counts as an input");
    }

    PAR_DETAIL_OUT_OF_LINE Operator to_operator(const char* call) {
        // The parameter list is known only now. Appending it and a second copy of the body avoids a second
        // string.
        const size_t body_size = text_.size();
        for (uint32_t k = 0; k < array_count_ + value_count_; ++k) {
            write(k == 0 ? "(" : ",");
            write(k < array_count_ ? name('x', k) : name('c', k - array_count_));
        }
        write(text_.size() == body_size ? "()=>" : ")=>");
        text_.append(text_, 0, body_size);
        par_op* made = nullptr;
        if (const par_status status = par_op_parse(text_.c_str() + body_size, &made); status != PAR_OK)
            fail_as(call, status, 0);
        Operator parsed(made);
        if (value_count_ == 0) return parsed;

        const Storage<Value> values(value_count_);
        const Storage<par_array> arrays(value_count_);
        std::memcpy(values.data(), values_.data(), values_.size());
        for (uint32_t k = 0; k < value_count_; ++k)
            arrays.data()[k] = host_array(&values.data()[k].bits, 1, values.data()[k].type);
        return make_operator(par_op_bind, parsed.get(), arrays.data(), size_t{value_count_});
    }

private:
    static constexpr size_t kUsualText = 240;

    struct Value {
        uint64_t bits;
        par_type type;
    };
    static constexpr size_t kValueBytes = sizeof(uint64_t) + sizeof(par_type);

    // Default visibility lets a lambda call traced code in another shared library.
    // Such libraries may be of different releases, so rename these whenever Trace's members change.
    PAR_API static Trace*& innermost() {
        thread_local Trace* trace = nullptr;
        return trace;
    }
    PAR_API static uint64_t& last_id() {
        thread_local uint64_t id = 0;
        return id;
    }

    [[noreturn]] PAR_DETAIL_OUT_OF_LINE static void reject_stray_value() {
        fail(PAR_ERROR_EXPRESSION, "a traced value was used outside the lambda that it belongs to");
    }

    PAR_DETAIL_OUT_OF_LINE Symbol add_bits(const void* bits, size_t bytes, par_type type) {
        Value value = {0, type};
        std::memcpy(&value.bits, bits, bytes);
        values_.append(reinterpret_cast<const char*>(&value), sizeof value);
        return name('c', value_count_++);
    }

    PAR_DETAIL_OUT_OF_LINE void write(const char* text) { text_.append(text); }

    PAR_DETAIL_OUT_OF_LINE void write(Symbol symbol) {
        if (symbol.trace != id_) reject_stray_value();
        text_.push_back(symbol.letter);
        append_number(text_, symbol.number);
    }

    Trace* outer_;
    uint64_t id_;
    std::string text_;
    std::string values_;  // It holds Value structs; std::vector would be much slower to compile.
    uint32_t array_count_ = 0;
    uint32_t value_count_ = 0;
    uint32_t local_count_ = 0;
};

}  // namespace par::detail
