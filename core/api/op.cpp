#include <cstring>

#include "api/boundary.h"
#include "expr/formula_cache.h"
#include "request/builtins.h"

using namespace libpar;

namespace {

// Leaves *result null if `make` fails.
template <class Make>
par_status create_op(std::string_view call, std::string_view result_name, par_op** result, const Make& make) {
    return guarded(call, [&] {
        require_pointer(result_name, result);
        *result = nullptr;
        *result = new par_op{make()};
    });
}

void check_callback_type(Name name, par_type type) {
    check_type(name, type);
    if (is_encoded(type))
        reject(name, " is ", type_name(type), ", which a callback takes and gives as ",
               type_name(arithmetic_type(type)));
}

par_value copy_value(Name name, const par_array& value) {
    check_input(name, value);
    if (value.space != 0) reject(name, " is on a device, but a bound value is on the host");
    if (value.size != 1) reject(name, " has ", counted(value.size, "element"), ", but a bound value has 1");
    if (!is_number(value.type))
        reject(name, " is ", type_name(value.type), ", but a bound value is a number, from i8 to f64");
    par_value copy{0, value.type};
    std::memcpy(&copy.bits, value.data, size_of(value.type));
    return copy;
}

}  // namespace

const par_op* par_op_builtin(int32_t which) { return builtin_op(which); }

par_status par_op_parse(const char* text, par_op** op) {
    return create_op(__func__, "op", op, [&] {
        require_pointer("text", text);
        return ExpressionOp{formula_for(std::string_view(text, strnlen(text, expr::kLongestText + 1))), {}};
    });
}

par_status par_op_bind(const par_op* op, const par_array* values, size_t count, par_op** bound) {
    return create_op(__func__, "bound", bound, [&] {
        require_pointer("op", op);
        if (count != 0) require_pointer("values", values);
        const auto* unbound = std::get_if<ExpressionOp>(&op->kind);
        if (unbound == nullptr) reject("op is not an expression, so nothing can be bound to it");
        const size_t free_count = unbound->formula->expression().parameters.size() - unbound->values.size();
        if (count > free_count)
            reject("op has ", counted(free_count, "free parameter"), ", too few for ",
                   counted(count, "value"));

        ExpressionOp result{unbound->formula, {}, unbound->is_assumed_associative};
        result.values.reserve(count + unbound->values.size());
        for (size_t k = 0; k < count; ++k) result.values.push_back(copy_value({"values", k}, values[k]));
        result.values.insert(result.values.end(), unbound->values.begin(), unbound->values.end());
        return result;
    });
}

par_status par_op_assume_associative(const par_op* op, par_op** assumed) {
    return create_op(__func__, "assumed", assumed, [&] {
        require_pointer("op", op);
        const auto* expression = std::get_if<ExpressionOp>(&op->kind);
        if (expression == nullptr) reject("op is not an expression, and only those are tested");
        return ExpressionOp{expression->formula, expression->values, true};
    });
}

par_status par_op_map_callback(par_map_fn map, void* user, const par_type* in_types, size_t in_count,
                               par_type out_type, par_op** op) {
    return create_op(__func__, "op", op, [&] {
        require_pointer("map", map);
        if (in_count != 0) require_pointer("in_types", in_types);
        if (in_count > kMostInputs) reject("in_count is ", in_count, ", but the most is ", kMostInputs);
        for (size_t k = 0; k < in_count; ++k) check_callback_type({"in_types", k}, in_types[k]);
        check_callback_type("out_type", out_type);
        return MapCallback{map, user, {in_types, in_types + in_count}, out_type};
    });
}

par_status par_op_combine_callback(par_combine_fn combine, void* user, par_type type, par_op** op) {
    return create_op(__func__, "op", op, [&] {
        require_pointer("combine", combine);
        check_callback_type("type", type);
        return CombineCallback{combine, user, type};
    });
}

void par_op_destroy(par_op* op) {
    if (op != nullptr && !std::holds_alternative<BuiltinOp>(op->kind)) delete op;
}
