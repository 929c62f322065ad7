#include "expr/print.h"

#include "expr/fault.h"
#include "expr/math.h"
#include "expr/print_helpers.h"
#include "expr/print_values.h"
#include "expr/vocabulary.h"

namespace libpar::expr {
namespace {

constexpr std::string_view kDialect = R"(#ifndef PAR_DIALECT
#define PAR_DIALECT
#include <math.h>
#include <stdint.h>
typedef int8_t par_i8; typedef int16_t par_i16; typedef int32_t par_i32; typedef int64_t par_i64;
typedef uint8_t par_u8; typedef uint16_t par_u16; typedef uint32_t par_u32; typedef uint64_t par_u64;
typedef float par_f32; typedef double par_f64;
#define PAR_FUNCTION static inline
#define PAR_GLOBAL
#define PAR_MATH_F32(name) name##f
#define PAR_MATH_F64(name) name
#define PAR_POPCOUNT(x) __builtin_popcountll(x)
#define PAR_CLZ(x) __builtin_clzll(x)
#define PAR_COMPARE_EXCHANGE_32(place, expected, x) __sync_val_compare_and_swap(place, expected, x)
#define PAR_COMPARE_EXCHANGE_64(place, expected, x) __sync_val_compare_and_swap(place, expected, x)
#endif
)";

std::string parameter_list(const TypedTree& tree) {
    std::string text = "par_i64 i";
    for (size_t k = 0; k < tree.parameters.size(); ++k) {
        const uint8_t reads = k < tree.input_reads.size() ? tree.input_reads[k] : uint8_t{PAR_READ_BY_VALUE};
        if ((reads & PAR_READ_BY_VALUE) != 0) text += concat(", ", c_type(tree.parameters[k]), " p", k);
        if ((reads & PAR_READ_BY_INDEX) != 0)
            text += concat(", PAR_GLOBAL ", (reads & PAR_READ_AND_WRITE) != 0 ? "" : "const ", "char* p", k,
                           "_data, par_i64 p", k, "_size, par_i64 p", k, "_stride");
    }
    return text;
}

class Printer {
public:
    Printer(const TypedTree& tree, Helpers& helpers) : tree_(tree), helpers_(helpers) {}

    std::string function(std::string_view name) && {
        const bool has_pointers = tree_.is_kernel || tree_.results.size() > 1;
        std::string parameters = parameter_list(tree_);
        for (size_t k = 0; has_pointers && k < tree_.results.size(); ++k) {
            parameters += concat(", ", c_type(tree_.result(k)), "* r", k);
            // An element that stops early has results too.
            if (tree_.is_kernel) line("*r", k, " = 0;");
        }
        for (NodeId id = 0; id < tree_.nodes.size(); ++id) print_node(id);
        for (size_t k = 0; k < tree_.results.size(); ++k)
            line(has_pointers ? concat("*r", k, " = v") : "return v", tree_.results[k], ';');
        if (tree_.is_kernel) line("return 0;");
        const std::string result = tree_.is_kernel ? "par_i64"
                                   : has_pointers  ? "void"
                                                   : c_type(tree_.result());
        return concat("PAR_FUNCTION ", result, ' ', name, '(', parameters, ") {\n", body_, "}\n");
    }

private:
    // A mathematical function is printed once, however often it is called. Only these have rare selects.
    std::string math_function(const Node& call) {
        TypedTree own{.results = {call.operand_count}};
        Node node = call;
        std::vector<std::string> parameters;
        for (NodeId k = 0; k < call.operand_count; ++k) {
            own.nodes.push_back({Op::kParameter, 0, call.type, {}, k, Variation::kArbitrary});
            node.operands[k] = k;
            parameters.push_back(concat(c_type(call.type), " p", k));
        }
        own.nodes.push_back(node);
        const std::string what = concat(spelling(call.op), '_', type_name(call.type));
        return helpers_.define(
            what, call.type, join(parameters, ", "),
            helpers_.has(what) ? "" : Printer(expand_math(own), helpers_).body_with_rare_paths());
    }

    std::string body_with_rare_paths() && {
        const std::vector<std::optional<NodeId>> conditions = rare_conditions(tree_.nodes, tree_.results);
        for (NodeId id = 0; id < tree_.nodes.size(); ++id) {
            if (conditions[id]) line(c_type(tree_.nodes[id].type), " v", id, " = 0;");
        }
        std::optional<NodeId> open;
        for (NodeId id = 0; id < tree_.nodes.size(); ++id) {
            const Node& node = tree_.nodes[id];
            // A literal among rare nodes would cut their block in two.
            if (node.op == Op::kLiteral) {
                body_.insert(0,
                             concat("    const ", c_type(node.type), " v", id, " = ", value_of(node), ";\n"));
                continue;
            }
            if (open != conditions[id] && open) line('}');
            if (open != conditions[id] && conditions[id]) line("if (v", *conditions[id], ") {");
            open = conditions[id];
            open ? line("    v", id, " = ", value_of(node), ';') : print_node(id);
        }
        line("return v", tree_.results[0], ';');
        return std::move(body_);
    }

    template <class... Parts>
    void line(const Parts&... parts) {
        body_ += concat("    ", parts..., '\n');
    }

    static std::vector<std::string> operands_of(const Node& node) {
        std::vector<std::string> operands(node.operands.size());
        for (size_t k = 0; k < operands.size(); ++k) operands[k] = concat('v', node.operands[k]);
        return operands;
    }

    void print_node(NodeId id) {
        const Node& node = tree_.nodes[id];
        const std::string declaration = concat(c_type(node.type), " v", id, " = ");
        if (node.op == Op::kLoop) return line("for (", declaration, 'v', node.operands[0], "; v", id, ";) {");
        if (node.op == Op::kRepeat) return end_loop(node);
        if (has_effect(node.op)) return print_effect(node, declaration, operands_of(node));
        line(node.op == Op::kCarried ? "" : "const ", declaration, value_of(node), ';');
    }

    std::string value_of(const Node& node) {
        std::vector<std::string> operands = operands_of(node);
        const par_type operand_type = tree_.nodes[node.operands[0]].type;
        const std::string helper = node.op == Op::kReinterpret
                                       ? helpers_.reinterpreter(operand_type, node.type)
                                   : node.op == Op::kPhilox    ? helpers_.philox()
                                   : is_math_function(node.op) ? math_function(node)
                                                               : "";
        if (helper.empty()) return print_value(node, operands, operand_type);
        operands.resize(node.operand_count);
        return concat(helper, '(', join(operands, ", "), ')');
    }

    // Each kNext holds a copy, and the condition is read first, so no variable is read after it has changed.
    void end_loop(const Node& repeat) {
        std::string assignments;
        NodeId link = repeat.operands[0];
        for (; tree_.nodes[link].op == Op::kNext; link = tree_.nodes[link].operands[2])
            assignments += concat(" v", tree_.nodes[link].operands[0], " = v", link, ';');
        line('v', link, " = v", repeat.operands[1], ';', assignments);
        line('}');
    }

    void print_effect(const Node& node, const std::string& declaration,
                      const std::vector<std::string>& operands) {
        const std::string& guard = operands[0];
        const std::string& index = operands[1];
        const std::string is_inside = writes(node.op)
                                          ? is_in_range(node, index)
                                          : concat("(par_u64)", index, " < (par_u64)", operands[2]);
        const Fault fault{0, node.value, writes(node.op)};
        line("if (", guard, " && !(", is_inside, ")) return i * ", uint64_t{1} << Fault::kSiteBits, " + ",
             fault.site(), " - ", INT64_MAX, " - 1;");
        if (node.op == Op::kCheck) return;
        if (node.op == Op::kStore)
            return line("if (", guard, ") *", address_of(node, index), " = ", operands[2], ';');
        line("const ", declaration, guard, " ? ", helpers_.atomic(node.op, node.type), '(',
             address_of(node, index), ", ", operands[2],
             node.op == Op::kCompareExchange ? ", " + operands[3] : "", ") : 0;");
    }

    const TypedTree& tree_;
    Helpers& helpers_;
    std::string body_;
};

}  // namespace

std::string print_as_c(const TypedTree& tree, std::string_view name) {
    Helpers helpers(name);
    const std::string function = Printer(tree, helpers).function(name);
    return concat(kDialect, helpers.definitions(), function);
}

}  // namespace libpar::expr
