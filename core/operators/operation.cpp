#include "operators/operation.h"

#include <memory_resource>

#include "operators/builtins.h"

namespace libpar {
namespace {

constexpr std::string_view kRecordAdvice = "; use par_field to pick a member, or a host callback";

// The types of an expression's parameters: on the stack unless there are very many.
class ParameterTypes {
public:
    explicit ParameterTypes(size_t count) { types.reserve(count); }

private:
    alignas(par_type) std::array<std::byte, 256> storage_;
    std::pmr::monotonic_buffer_resource resource_{storage_.data(), storage_.size(),
                                                  std::pmr::new_delete_resource()};

public:
    std::pmr::vector<par_type> types{&resource_};
};

Operation specialize(const ExpressionOp& op, std::string_view name, std::span<const par_array> inputs,
                     par_type result) {
    const expr::Expression& expression = op.formula->expression();
    if (inputs.size() + op.values.size() != expression.parameters.size()) {
        reject(name, ' ', in_quotes(expression.text), " has ",
               counted(expression.parameters.size(), "parameter"), ", but is given ",
               counted(inputs.size(), "input"), " and ", counted(op.values.size(), "bound value"));
    }
    ParameterTypes parameters(expression.parameters.size());
    for (const par_array& input : inputs) parameters.types.push_back(input.type);
    for (const par_value& value : op.values) parameters.types.push_back(value.type);
    return {.code = &op.formula->specialize({parameters.types, inputs.size(), result, false}),
            .values = op.values};
}

void require_number_result(const par_op& op, std::string_view name, par_type result) {
    if (!is_number(result)) reject(name, " works on numbers, but out is ", type_name(result), kRecordAdvice);
    const auto* builtin = std::get_if<BuiltinOp>(&op.kind);
    if (builtin != nullptr && builtin_needs_integers(builtin->which) && is_float(result)) {
        reject(name, " is ", builtin_name(builtin->which), ", which needs integers, but out is ",
               type_name(result));
    }
}

Operation fit_map_callback(const MapCallback& callback, std::string_view name,
                           std::span<const par_array> inputs, par_type result) {
    if (inputs.size() != callback.in_types.size()) {
        reject(name, " takes ", counted(callback.in_types.size(), "input"), ", but is given ", inputs.size());
    }
    for (size_t k = 0; k < inputs.size(); ++k) {
        if (inputs[k].type == callback.in_types[k]) continue;
        reject("in[", k, "] is ", type_name(inputs[k].type), ", but ", name, " takes ",
               type_name(callback.in_types[k]));
    }
    Operation operation = fit_conversion("the callback's result", callback.out_type, result);
    operation.map_callback = &callback;
    return operation;
}

}  // namespace

const Specialization& code_of(const Operation& operation, par_type result) {
    if (operation.code != nullptr) return *operation.code;
    const std::array types{result, result};
    return builtin_formula(operation.builtin).specialize({types, types.size(), result, true});
}

Operation fit_map(const par_op* op, std::string_view name, std::span<const par_array> inputs,
                  par_type result) {
    if (op == nullptr) reject(name, " is NULL");
    if (std::holds_alternative<CombineCallback>(op->kind))
        reject(name, " is a combine callback, but a map is needed");
    if (const auto* callback = std::get_if<MapCallback>(&op->kind))
        return fit_map_callback(*callback, name, inputs, result);

    require_number_result(*op, name, result);
    for (size_t k = 0; k < inputs.size(); ++k) {
        if (is_number(inputs[k].type)) continue;
        reject(name, " works on numbers, but in[", k, "] is ", type_name(inputs[k].type), kRecordAdvice);
    }
    if (const auto* expression = std::get_if<ExpressionOp>(&op->kind))
        return specialize(*expression, name, inputs, result);

    const int32_t which = std::get<BuiltinOp>(op->kind).which;
    if (inputs.size() != 2)
        reject(name, " is ", builtin_name(which), ", which takes 2 inputs, not ", inputs.size());
    const std::array types{inputs[0].type, inputs[1].type};
    return {.builtin = which,
            .code = &builtin_formula(which).specialize({types, types.size(), result, true})};
}

Operation fit_combine(const par_op* op, std::string_view name, par_type accumulator) {
    if (op == nullptr) reject(name, " is NULL");
    if (std::holds_alternative<MapCallback>(op->kind))
        reject(name, " is a map callback, but a combine is needed");
    if (const auto* callback = std::get_if<CombineCallback>(&op->kind)) {
        if (callback->type != accumulator) {
            reject(name, " combines ", type_name(callback->type), ", but out is ", type_name(accumulator));
        }
        return {.combine_callback = callback};
    }
    require_number_result(*op, name, accumulator);
    if (const auto* builtin = std::get_if<BuiltinOp>(&op->kind)) return {.builtin = builtin->which};

    const auto& expression_op = std::get<ExpressionOp>(op->kind);
    const expr::Expression& expression = expression_op.formula->expression();
    if (expression.first_use_of_position) {
        expr::fail_at(expression.text, *expression.first_use_of_position,
                      "the operator of a scan or reduce can use neither i nor an indexed read");
    }
    const par_array operand{.data = nullptr, .size = 0, .stride = 0, .type = accumulator, .space = 0};
    return specialize(expression_op, name, std::array{operand, operand}, accumulator);
}

Operation fit_conversion(std::string_view name, par_type from, par_type to) {
    if (from == to) return {};
    if (!is_number(from) || !is_number(to)) {
        reject(name, " is ", type_name(from), ", which cannot be converted to out's type, ", type_name(to));
    }
    return {.code = &identity_formula().specialize({{&from, 1}, 1, to, false}), .is_conversion = true};
}

}  // namespace libpar
