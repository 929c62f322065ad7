// Records the operations of a generic lambda as text in the expression language.
#pragma once

#include <cstring>
#include <string>
#include <utility>

#include "par/cpp/detail/operator.hpp"
#include "par/cpp/detail/storage.hpp"

namespace par::detail {

// A name in the text, such as x0 for an argument, m1 for a captured table, c3 for a bound value or t7 for a
// local.
struct [[gnu::abi_tag("kernel")]] Symbol {
    char letter;
    uint32_t number;
    uint64_t scope;  // the id of the Trace, or of the loop in it, that it belongs to
};

// This is x[i], or x[i0, i1] on a grid.
struct Element {
    Symbol array;
    Symbol indices[3];
    size_t rank;
};

// The arrays that a lambda has reached through its captures. Those that it stores to come last.
struct Captured {
    Storage<par_array> arrays;
    size_t count = 0;
    size_t output_count = 0;
};

// This thread's traced operations are recorded in its innermost live Trace. Each operation is assigned to a
// local, so a value that is used twice is computed once. Each plain number becomes a bound parameter, so the
// text, which is the key of libpar's caches, is the same for all values.
class [[gnu::abi_tag("kernel")]] Trace {
public:
    // While it lives, assignments and effects hold only where its condition is `truth`.
    class Guard {
    public:
        PAR_DETAIL_OUT_OF_LINE Guard(Symbol condition, bool truth)
            : trace_(current()), outer_(trace_.guard_) {
            const char* const test = truth ? "!=0" : "==0";
            trace_.guard_ = outer_.letter != 0 ? trace_.add_step(outer_, "&&", condition, test)
                                               : trace_.add_step(condition, test);
        }
        Guard(const Guard&) = delete;
        Guard& operator=(const Guard&) = delete;
        ~Guard() { trace_.guard_ = outer_; }

    private:
        Trace& trace_;
        Symbol outer_;
    };

    // The locals that are made while it lives cannot be used afterwards.
    class LoopBody {
    public:
        explicit LoopBody(Trace& trace)
            : trace_(trace),
              outer_(std::exchange(trace.loop_, this)),
              outer_guard_(std::exchange(trace.guard_, {})) {}
        LoopBody(const LoopBody&) = delete;
        LoopBody& operator=(const LoopBody&) = delete;
        ~LoopBody() {
            trace_.loop_ = outer_;
            trace_.guard_ = outer_guard_;
        }

    private:
        friend class Trace;

        Trace& trace_;
        const LoopBody* outer_;
        Symbol outer_guard_;
        uint64_t id_ = ++last_id();
    };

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

    // Ranges of the same elements are one table, so that an element's reads and writes of it keep their
    // order.
    PAR_DETAIL_OUT_OF_LINE static Symbol table_for(const par_array& array) {
        if (innermost() == nullptr)
            fail(PAR_ERROR_EXPRESSION,
                 "a captured par::indexed or par::writable works only in a generic lambda that is traced, as "
                 "par::forall's is");
        Trace& trace = *innermost();
        const auto count = static_cast<uint32_t>(trace.is_output_.size());
        for (uint32_t k = 0; k < count; ++k) {
            if (trace.tables_.compare(k * sizeof array, sizeof array, bytes_of(array), sizeof array) == 0)
                return trace.name('m', k);
        }
        trace.tables_.append(bytes_of(array), sizeof array);
        trace.is_output_.push_back(0);
        return trace.name('m', count);
    }

    Symbol new_local() { return {'t', local_count_++, loop_ != nullptr ? loop_->id_ : id_}; }

    // The parts are symbols, elements, numbers and text.
    template <class... Parts>
    void add_text(const Parts&... parts) {
        (write(parts), ...);
    }

    // Appends an assignment to a new local. The parts are its right-hand side.
    template <class... Parts>
    Symbol add_step(const Parts&... parts) {
        const Symbol local = new_local();
        add_text(local, "=", parts..., ";");
        return local;
    }

    // The statement that follows runs only under the guard.
    PAR_DETAIL_OUT_OF_LINE void begin_statement() {
        if (guard_.letter != 0) add_text("if(", guard_, ")");
    }

    PAR_DETAIL_OUT_OF_LINE void begin_write(const Element& element) {
        require_in_scope(element.array);
        is_output_[element.array.number] = 1;
        begin_statement();
    }

    // Gives a variable's symbol after an assignment. In a loop that is a local, so that it cannot leak out.
    PAR_DETAIL_OUT_OF_LINE static Symbol assigned(Symbol value, Symbol old) {
        Trace* const trace = innermost();
        if (trace == nullptr) return value;
        if (trace->guard_.letter != 0) return trace->add_step(trace->guard_, "?", value, ":", old);
        return trace->loop_ != nullptr ? trace->add_step(value) : value;
    }

    PAR_DETAIL_OUT_OF_LINE void add_results(const Symbol* results, size_t count) {
        for (size_t k = 0; k < count; ++k) {
            write(k != 0 ? "," : count > 1 ? "(" : "");
            write(results[k]);
        }
        write(count > 1 ? ")" : count == 0 ? "()" : "");
    }

    PAR_DETAIL_OUT_OF_LINE void require_same(const Trace& other) const {
        bool is_same = text_ == other.text_ && tables_ == other.tables_ && value_count_ == other.value_count_;
        // A Value's padding is not compared.
        for (size_t first = 0; is_same && first < values_.size(); first += sizeof(Value))
            is_same = values_.compare(first, kValueBytes, other.values_, first, kValueBytes) == 0;
        if (is_same) return;
        fail(PAR_ERROR_EXPRESSION,
             "a generic lambda runs once for all elements, but this one gives something new each time; pass "
             "its "
             "random numbers or counts as an input");
    }

    // `captured` is null if the call has no place for tables.
    PAR_DETAIL_OUT_OF_LINE Operator to_operator(const char* call, Captured* captured = nullptr) {
        // The parameter list is known only now. Appending it and a second copy of the body avoids a second
        // string.
        const size_t body_size = text_.size();
        const auto add_parameter = [&](char letter, uint32_t number) {
            add_text(text_.size() == body_size ? "(" : ",", name(letter, number));
        };
        for (uint32_t k = 0; k < array_count_; ++k) add_parameter('x', k);
        if (!tables_.empty()) {
            if (captured == nullptr)
                fail(PAR_ERROR_EXPRESSION, call, ": this operator cannot use a captured table");
            captured->arrays = Storage<par_array>(is_output_.size());
            for (const char is_output : {'\0', '\1'}) {
                for (uint32_t k = 0; k < is_output_.size(); ++k) {
                    if (is_output_[k] != is_output) continue;
                    add_parameter('m', k);
                    std::memcpy(captured->arrays.data() + captured->count++, &tables_[k * sizeof(par_array)],
                                sizeof(par_array));
                    captured->output_count += is_output != 0 ? 1 : 0;
                }
            }
        }
        for (uint32_t k = 0; k < value_count_; ++k) add_parameter('c', k);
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

    // A trial traces each loop's body twice, so that it meets any value which one iteration leaves to the
    // next.
    bool is_trial = false;

private:
    static constexpr size_t kUsualText = 240;

    struct Value {
        uint64_t bits;
        par_type type;
    };
    static constexpr size_t kValueBytes = sizeof(uint64_t) + sizeof(par_type);

    // Default visibility lets a lambda call traced code in another shared library.
    // Such libraries may be of different releases, so change the abi_tag whenever Trace's members change.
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

    PAR_DETAIL_OUT_OF_LINE void write(uint64_t number) { append_number(text_, number); }

    PAR_DETAIL_OUT_OF_LINE void write(Symbol symbol) {
        require_in_scope(symbol);
        text_.push_back(symbol.letter);
        append_number(text_, symbol.number);
    }

    PAR_DETAIL_OUT_OF_LINE void write(const Element& element) {
        write(element.array);
        for (size_t k = 0; k < element.rank; ++k) add_text(k == 0 ? "[" : ",", element.indices[k]);
        write("]");
    }

    void require_in_scope(Symbol symbol) const {
        if (symbol.scope == id_) return;
        for (const LoopBody* loop = loop_; loop != nullptr; loop = loop->outer_) {
            if (symbol.scope == loop->id_) return;
        }
        if (symbol.scope < id_) reject_stray_value();
        fail(PAR_ERROR_EXPRESSION,
             "a traced value was used outside the lambda that it belongs to. The body of a par::loop cannot "
             "assign a variable from outside it; pass that as the loop's value, and return the next one");
    }

    static const char* bytes_of(const par_array& array) { return reinterpret_cast<const char*>(&array); }

    Trace* outer_;
    uint64_t id_;
    std::string text_;
    std::string values_;  // It holds Value structs; std::vector would be much slower to compile.
    std::string tables_;  // It holds a par_array for each captured table, and `is_output_` a flag.
    std::string is_output_;
    Symbol guard_ = {};  // Its letter is 0 if there is none.
    const LoopBody* loop_ = nullptr;
    uint32_t array_count_ = 0;
    uint32_t value_count_ = 0;
    uint32_t local_count_ = 0;
};

}  // namespace par::detail
