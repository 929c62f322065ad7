#include "request/operation.h"

#include <memory_resource>

#include "expr/errors.h"
#include "expr/formula_cache.h"
#include "par/view.h"
#include "request/builtins.h"

namespace libpar {
namespace {

constexpr std::string_view kRecordAdvice = "; use par_field to pick a member, or a host callback";

// `values` are the bound ones, and then a grid's extents.
Operation specialize(const Formula& formula, std::span<const par_array> inputs,
                     std::span<const par_value> values, std::span<const par_type> results,
                     expr::Role role = expr::Role::kPlain, expr::Grid grid = {}, size_t output_count = 0) {
    // The types stay on the stack unless there are very many.
    alignas(par_type) std::array<std::byte, 256> storage;
    std::pmr::monotonic_buffer_resource resource(storage.data(), storage.size(),
                                                 std::pmr::new_delete_resource());
    std::pmr::vector<par_type> types(&resource);
    types.reserve(inputs.size() + values.size());
    for (const par_array& input : inputs) types.push_back(input.type);
    for (const par_value& value : values) types.push_back(value.type);
    return {.code = &formula.specialize({types, inputs.size(), results, role, grid, output_count}),
            .values = values};
}

Operation specialize_on_grid(const ExpressionOp& op, std::span<const par_array> inputs,
                             std::span<const par_type> results, const GridExtents& grid,
                             expr::Role role = expr::Role::kPlain, size_t output_count = 0) {
    *grid.values = op.values;
    for (const size_t extent : grid.extents) grid.values->push_back({extent, PAR_I64});
    return specialize(*op.formula, inputs, *grid.values, results, role, {grid.extents.size(), grid.layout},
                      output_count);
}

void require_parameter_count(const ExpressionOp& op, const char* name, size_t input_count) {
    const expr::Expression& expression = op.formula->expression();
    if (input_count + op.values.size() != expression.parameters.size()) {
        reject(name, ' ', in_quotes(expression.text), " has ",
               counted(expression.parameters.size(), "parameter"), ", but is given ",
               counted(input_count, "input"), " and ", counted(op.values.size(), "bound value"));
    }
}

void require_number_result(const par_op& op, const char* name, par_type result, const char* out = "out") {
    if (!is_number(result))
        reject(name, " works on numbers, but ", out, " is ", type_name(result), kRecordAdvice);
    const auto* builtin = std::get_if<BuiltinOp>(&op.kind);
    if (builtin != nullptr && builtin_needs_integers(builtin->which) && is_float(result)) {
        reject(name, " is ", builtin_name(builtin->which), ", which needs integers, but ", out, " is ",
               type_name(result));
    }
}

// Checks everything but the result's type. `list` is the name of the inputs.
void check_map(const par_op* op, const char* name, const char* list, std::span<const par_array> inputs) {
    if (op == nullptr) reject(name, " is NULL");
    if (std::holds_alternative<CombineCallback>(op->kind))
        reject(name, " is a combine callback, but a map is needed");
    if (const auto* callback = std::get_if<MapCallback>(&op->kind)) {
        if (inputs.size() != callback->in_types.size())
            reject(name, " takes ", counted(callback->in_types.size(), "input"), ", but is given ",
                   inputs.size());
        for (size_t k = 0; k < inputs.size(); ++k) {
            if (inputs[k].type == callback->in_types[k]) continue;
            reject(list, '[', k, "] is ", type_name(inputs[k].type), ", but ", name, " takes ",
                   type_name(callback->in_types[k]));
        }
        return;
    }
    for (size_t k = 0; k < inputs.size(); ++k) {
        if (is_number(inputs[k].type)) continue;
        reject(name, " works on numbers, but ", list, '[', k, "] is ", type_name(inputs[k].type),
               kRecordAdvice);
    }
    if (const auto* expression = std::get_if<ExpressionOp>(&op->kind))
        return require_parameter_count(*expression, name, inputs.size());
    if (inputs.size() != 2)
        reject(name, " is ", builtin_name(std::get<BuiltinOp>(op->kind).which),
               ", which takes 2 inputs, not ", inputs.size());
}

}  // namespace

const Specialization& code_of(const Operation& operation, par_type result) {
    if (operation.code != nullptr) return *operation.code;
    const std::array types{result, result};
    return builtin_formula(operation.builtin)
        .specialize({types, types.size(), {&result, 1}, expr::Role::kBuiltin});
}

Operation fit_map(const par_op* op, const char* name, std::span<const par_array> inputs, par_type result) {
    if (op != nullptr && std::holds_alternative<MapCallback>(op->kind)) {
        check_map(op, name, "in", inputs);
        const auto& callback = std::get<MapCallback>(op->kind);
        Operation operation = fit_conversion("the callback's result", callback.out_type, result);
        operation.map_callback = &callback;
        return operation;
    }
    return fit_tuple_map(op, name, "in", inputs, {&result, 1});
}

Operation fit_tuple_map(const par_op* op, const char* name, const char* list,
                        std::span<const par_array> inputs, std::span<const par_type> results,
                        const GridExtents& grid) {
    check_map(op, name, list, inputs);
    if (const auto* callback = std::get_if<MapCallback>(&op->kind)) return {.map_callback = callback};
    for (const par_type result : results) {
        if (result != 0) require_number_result(*op, name, result);
    }
    if (const auto* expression = std::get_if<ExpressionOp>(&op->kind)) {
        if (grid.values == nullptr)
            return specialize(*expression->formula, inputs, expression->values, results);
        return specialize_on_grid(*expression, inputs, results, grid);
    }
    const int32_t which = std::get<BuiltinOp>(op->kind).which;
    Operation operation = specialize(builtin_formula(which), inputs, {}, results,
                                     results[0] != 0 ? expr::Role::kBuiltin : expr::Role::kPlain);
    operation.builtin = which;
    return operation;
}

Operation fit_kernel(const ExpressionOp& op, const char* name, std::span<const par_array> arrays,
                     size_t output_count, std::span<const par_type> results, const GridExtents& grid) {
    require_parameter_count(op, name, arrays.size());
    return specialize_on_grid(op, arrays, results, grid, expr::Role::kKernel, output_count);
}

Operation fit_predicate(const par_op* op, const char* name, const char* list,
                        std::span<const par_array> inputs) {
    check_map(op, name, list, inputs);
    if (const auto* callback = std::get_if<MapCallback>(&op->kind)) {
        if (!is_number(callback->out_type))
            reject(name, " gives ", type_name(callback->out_type), ", but a number is needed");
        return {.code = &identity_formula().specialize(
                    {{&callback->out_type, 1}, 1, {&kFlagType, 1}, expr::Role::kPredicate}),
                .map_callback = callback};
    }
    if (const auto* expression = std::get_if<ExpressionOp>(&op->kind))
        return specialize(*expression->formula, inputs, expression->values, {&kFlagType, 1},
                          expr::Role::kPredicate);
    return specialize(builtin_formula(std::get<BuiltinOp>(op->kind).which), inputs, {}, {&kFlagType, 1},
                      expr::Role::kPredicate);
}

Operation fit_own_expression(std::string_view text, std::span<const par_array> inputs,
                             std::span<const par_value> values, par_type result) {
    return specialize(pinned_formula(text), inputs, values, {&result, 1});
}

Operation as_map(const Operation& combine, par_type type) {
    return {.builtin = combine.builtin, .code = &code_of(combine, type), .values = combine.values};
}

Operation fit_combine(const par_op* op, const char* name, par_type accumulator, const char* out) {
    if (op == nullptr) reject(name, " is NULL");
    if (std::holds_alternative<MapCallback>(op->kind))
        reject(name, " is a map callback, but a combine is needed");
    if (const auto* callback = std::get_if<CombineCallback>(&op->kind)) {
        if (callback->type != accumulator) {
            reject(name, " combines ", type_name(callback->type), ", but ", out, " is ",
                   type_name(accumulator));
        }
        return {.combine_callback = callback};
    }
    require_number_result(*op, name, accumulator, out);
    if (const auto* builtin = std::get_if<BuiltinOp>(&op->kind)) return {.builtin = builtin->which};

    const Operation combine = fit_tuple_combine(std::get<ExpressionOp>(op->kind), name, {&accumulator, 1});
    const int32_t which = builtin_spelt_by(combine.code->tree, 0);
    return which != 0 ? Operation{.builtin = which} : combine;
}

Operation fit_tuple_combine(const ExpressionOp& op, const char* name,
                            std::span<const par_type> accumulators) {
    const expr::Expression& expression = op.formula->expression();
    if (expression.first_use_of_position) {
        expr::fail_at(expression.text, *expression.first_use_of_position,
                      "the operator of a scan or reduce can use neither i nor an indexed read");
    }
    const size_t width = accumulators.size();
    require_parameter_count(op, name, 2 * width);
    std::array<par_array, size_t{2} * PAR_MOST_COLUMNS> operands;  // Only the types are read.
    for (size_t k = 0; k < 2 * width; ++k) operands[k].type = accumulators[k % width];
    return specialize(*op.formula, std::span(operands).first(2 * width), op.values, accumulators);
}

Operation fit_conversion(const char* name, par_type from, par_type to, const char* out) {
    if (from == to) return {};
    if (!is_number(from) || !is_number(to)) {
        reject(name, " is ", type_name(from), ", which cannot be converted to ", out, "'s type, ",
               type_name(to));
    }
    return {.code = &identity_formula().specialize({{&from, 1}, 1, {&to, 1}}), .is_conversion = true};
}

}  // namespace libpar
