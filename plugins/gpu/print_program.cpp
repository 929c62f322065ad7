// Prints a recipe in the dialect of kernels/.
#include <array>

#include "gpu/arrays.h"
#include "gpu/recipe.h"
#include "gpu_kernel_texts.h"

namespace gpu {
namespace {

// Longer operators are not unrolled: they would compile slowly, and are not memory-bound.
constexpr size_t kLongestUnrolledSource = 16 << 10;

std::string piece(std::string_view text) { return std::string(text); }
std::string piece(size_t number) { return std::to_string(number); }

template <class... Pieces>
std::string concat(const Pieces&... pieces) {
    std::string text;
    (text.append(piece(pieces)), ...);
    return text;
}

std::string c_type(par_type type) {
    constexpr std::array kNames{"i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f32", "f64"};
    // A record's first byte stands for it.
    return concat("par_", is_record(type) ? "u8" : kNames.at(type - PAR_I8));
}

std::string source_of(const par_operation& operation, const std::string& name) {
    size_t length = 0;
    std::string text;
    par_status status = core->source(&operation, name.c_str(), nullptr, 0, &length);
    text.resize(length);
    if (status == PAR_OK) status = core->source(&operation, name.c_str(), text.data(), length + 1, nullptr);
    if (status != PAR_OK) throw Failure(PAR_ERROR_MEMORY, "an operator could not be printed");
    return text;
}

// These have the meaning of the core's printed ones: integers wrap, and 1 / a tells -0 from +0.
std::string builtin_of(int32_t builtin, par_type type, const std::string& a, const std::string& b) {
    if (builtin == PAR_OP_MIN || builtin == PAR_OP_MAX) {
        const char* const beats = builtin == PAR_OP_MIN ? " < " : " > ";
        const std::string or_special =
            is_float(type) ? concat(" || ", a, " != ", a, " || (", a, " == ", b, " && 1 / ", a, beats, "0)")
                           : "";
        return concat(a, beats, b, or_special, " ? ", a, " : ", b);
    }
    constexpr std::array kSymbols{"", " + ", " * ", "", "", " & ", " | ", " ^ "};
    return concat(is_float(type) ? "" : "(par_u64)", a, kSymbols.at(builtin), b);
}

class PartPrinter {
public:
    explicit PartPrinter(const Part& part)
        : part_(part), name_(part.kind != Part::Kind::kText ? part.name : "") {}

    std::string print() const {
        using enum Part::Kind;
        switch (part_.kind) {
            case kText: return part_.name;
            case kNumber: return concat("#define ", name_, " ", part_.value, "\n");
            case kType:
                return concat("#define ", name_, " ", c_type(static_cast<par_type>(part_.value)), "\n");
            case kLine: return part_.line + '\n';
            case kArrays:
            case kParameter: return "";
            case kSource: return element_type() + read() + load();
            case kBody: return element_type() + body();
            case kSink: return sink();
            case kMove: return move();
            case kCombine: return combine();
            case kConstant: return constant();
        }
        return "";
    }

private:
    bool is_tuple() const { return part_.types.size() > 1; }
    std::string member(size_t k) const { return is_tuple() ? concat(".c", k) : ""; }
    std::string operand(const char* role, size_t k) const { return concat(name_, role, k); }
    std::string column(size_t k) const { return concat(operand("_data", k), ", ", operand("_stride", k)); }
    std::string address(size_t k, const char* i) const {
        return concat(operand("_data", k), " + ", i, " * ", operand("_stride", k));
    }
    bool reads(size_t k, uint8_t how) const {
        return ((part_.operation != nullptr ? part_.operation->input_reads[k] : uint8_t{PAR_READ_BY_VALUE}) &
                how) != 0;
    }
    std::string column_type(size_t k) const {
        return c_type(part_.operation != nullptr ? part_.from[k].type : part_.types[k]);
    }

    std::string element_type() const {
        std::string members;
        for (size_t k = 0; k < part_.types.size(); ++k)
            members += concat(c_type(part_.types[k]), " c", k, "; ");
        return concat("typedef ", is_tuple() ? concat("struct { ", members, "}") : c_type(part_.types[0]),
                      " par_", name_, ";\n");
    }

    // Gives the statement that sets `result` by the operation, whose inputs are printed with a comma before
    // each.
    std::string call(const char* i, std::string inputs, const std::string& result) const {
        for (size_t k = 0; k < part_.operation->value_count; ++k)
            inputs += concat(", ", operand("_value", k));
        const bool is_body = part_.kind == Part::Kind::kBody;
        for (size_t k = 0; (is_tuple() || is_body) && k < part_.operation->result_count; ++k)
            inputs += concat(", &", result, member(k));
        return concat(is_body      ? "return "
                      : is_tuple() ? ""
                                   : result + " = ",
                      "par_operator_", name_, "(", i, inputs, ");\n");
    }

    // value(k) is column k's element i.
    template <class Value>
    std::string evaluate(const std::string& result, const Value& value) const {
        std::string text;
        for (size_t k = 0; k < part_.from.size(); ++k) {
            if (part_.operation == nullptr) text += concat(result, member(k), " = ", value(k), ";\n");
            if (part_.operation != nullptr && reads(k, PAR_READ_BY_VALUE)) text += concat(", ", value(k));
            if (reads(k, PAR_READ_BY_INDEX))
                text +=
                    concat(", ", operand("_data", k), ", ", operand("_size", k), ", ", operand("_stride", k));
        }
        return part_.operation != nullptr ? call("i", text, result) : text;
    }

    std::string evaluate_from_memory(const std::string& result) const {
        return evaluate(result, [&](size_t k) {
            return concat("*(PAR_GLOBAL const ", column_type(k), "*)(", address(k, "i"), ")");
        });
    }

    std::string read() const {
        return concat("PAR_FUNCTION par_", name_, " par_read_", name_, "(par_i64 i PAR_OPERANDS) {\npar_",
                      name_, " element;\n", evaluate_from_memory("element"), "return element;\n}\n");
    }

    std::string body() const {
        std::string positions;
        for (size_t k = part_.operation->result_count; k < part_.types.size(); ++k)
            positions += concat("(*element)", member(k), " = (", c_type(part_.types[k]), ")i;\n");
        return concat("PAR_FUNCTION par_i64 par_run_", name_, "(par_i64 i, par_", name_,
                      "* element PAR_OPERANDS) {\n", positions, evaluate_from_memory("(*element)"), "}\n");
    }

    std::string load() const {
        std::string loads;
        for (size_t k = 0; k < part_.from.size(); ++k) {
            if (!reads(k, PAR_READ_BY_VALUE)) continue;
            loads += concat(column_type(k), " column", k, "[PAR_ITEMS];\nPAR_LOAD_COLUMN(", column_type(k),
                            ", column", k, ", ", column(k), ", first, size)\n");
        }
        return concat(
            "PAR_FUNCTION void par_load_", name_, "(par_i64 first, par_i64 size, par_", name_,
            "* items PAR_OPERANDS) {\n", loads,
            "PAR_UNROLL for (int k = 0; k < PAR_ITEMS; ++k) {\nconst par_i64 i = first + PAR_PLACE(k);\n",
            evaluate("items[k]", [](size_t k) { return concat("column", k, "[k]"); }), "}\n}\n");
    }

    // A tuple is `in`'s. It is a record if there is only one column for it.
    std::string sink() const {
        const std::string type = is_tuple() ? "par_in" : c_type(part_.types[0]);
        const bool is_whole = part_.to.size() == 1;
        std::string writes;
        std::string stores;
        for (size_t k = 0; k < part_.to.size(); ++k) {
            const std::string own_type = is_whole ? type : c_type(part_.types[k]);
            const std::string own = is_whole ? "" : member(k);
            writes += concat("*(PAR_GLOBAL ", own_type, "*)(", address(k, "i"), ") = element", own, ";\n");
            stores += concat(is_whole && is_tuple() ? "PAR_STORE_EACH(" : "PAR_STORE_COLUMN(", own_type,
                             ", items, ", own, ", ", column(k), ", first, size)\n");
        }
        return concat("PAR_FUNCTION void par_write_", name_, "(par_i64 i, ", type,
                      " element PAR_OPERANDS) {\n", writes, "}\nPAR_FUNCTION void par_store_", name_,
                      "(par_i64 first, par_i64 size, const ", type, "* items PAR_OPERANDS) {\n", stores,
                      "}\n");
    }

    // A record is too large for registers, so it is copied only when the element is put.
    std::string move() const {
        std::string body;
        for (size_t k = 0; k < part_.to.size(); ++k) {
            const std::string to = concat(operand("_to", k), " + to * ", operand("_to_stride", k));
            body += is_record(part_.types[k])
                        ? concat("par_copy_record(", to, ", ", address(k, "i"), ", ", operand("_bytes", k),
                                 ", ", operand("_word", k), ");\n")
                        : concat("*(PAR_GLOBAL ", c_type(part_.types[k]), "*)(", to, ") = element", member(k),
                                 ";\n");
        }
        return concat(element_type(), read(), "PAR_FUNCTION void par_put_", name_,
                      "(par_i64 to, par_i64 i, par_", name_, " element PAR_OPERANDS) {\n", body, "}\n");
    }

    std::string combine() const {
        const size_t width = part_.types.size();
        std::string body;
        for (size_t k = 0; k < part_.builtins.size(); ++k) {
            body += concat(
                "result", member(k), " = ",
                builtin_of(part_.builtins[k], part_.types[k], concat("a", member(k)), concat("b", member(k))),
                ";\n");
        }
        if (part_.operation != nullptr) {
            for (size_t k = 0; k < 2 * width; ++k)
                body += concat(k < width ? ", a" : ", b", member(k % width));
            body = call("0", body, "result");
        }
        return concat(
            "PAR_FUNCTION par_in par_combine_in(par_in a, par_in b PAR_OPERANDS) {\npar_in result;\n", body,
            "return result;\n}\n");
    }

    std::string constant() const {
        std::string parameters;
        std::string arguments;
        std::string body;
        for (size_t k = 0; k < part_.types.size(); ++k) {
            parameters += concat(k != 0 ? ", " : "", c_type(part_.types[k]), " c", k);
            arguments += concat(k != 0 ? ", " : "", operand("_member", k));
            body += concat("element", member(k), " = c", k, ";\n");
        }
        return concat("PAR_FUNCTION par_in par_make_", name_, "(", parameters, ") {\npar_in element;\n", body,
                      "return element;\n}\n#define ", name_, " par_make_", name_, "(", arguments, ")\n");
    }

    const Part& part_;
    std::string name_;
};

}  // namespace

std::string print_program(const Recipe& recipe, std::string_view dialect, size_t group_size,
                          size_t most_arguments) {
    std::string declared;
    std::string passed;
    std::string buffered;
    for (size_t words = 0; const Parameter& parameter : parameters_of(recipe, most_arguments)) {
        const std::string name =
            concat(parameter.part, parameter.role, parameter.index != SIZE_MAX ? piece(parameter.index) : "");
        const std::string type = parameter.type != 0 ? c_type(parameter.type) : "PAR_GLOBAL char*";
        if (parameter.is_buffered) {
            buffered += concat("#define ", name, " (*(PAR_GLOBAL const ", type, "*)(par_buffered + ",
                               words++ * sizeof(uint64_t), "))\n");
        } else {
            declared += concat(", ", type, " ", name);
            passed += concat(", ", name);
        }
    }
    if (!buffered.empty()) {
        declared += ", PAR_GLOBAL const char* par_buffered";
        passed += ", par_buffered";
    }
    std::string operators;
    std::string parts;
    for (const Part& part : recipe.parts()) {
        if (part.operation != nullptr)
            operators += source_of(*part.operation, concat("par_operator_", part.name));
        parts += PartPrinter(part).print();
    }
    return concat(
        "#define PAR_GROUP_SIZE ", group_size, "\n#define PAR_ROWS ", recipe.rows, "\n", dialect,
        "#ifndef PAR_UNROLL\n#define PAR_UNROLL ",
        operators.size() <= kLongestUnrolledSource ? R"(_Pragma("unroll"))" : R"(_Pragma("unroll 1"))",
        "\n#endif\n#define PAR_OPERANDS ", declared, "\n#define PAR_OPERAND_NAMES ", passed, "\n", buffered,
        operators, texts::kTile, texts::kWords, parts);
}

}  // namespace gpu
