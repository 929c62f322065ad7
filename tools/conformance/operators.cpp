#include "conformance/operators.h"

#include <algorithm>

#include "conformance/subject.h"

namespace conformance {

Operator own(par_status status, par_op* const& op) {
    require_ok(status);
    return {op, par_op_destroy};
}

Operator parse(const std::string& text, const std::vector<Column>& bound_values) {
    par_op* op = nullptr;
    Operator parsed = own(par_op_parse(text.c_str(), &op), op);
    if (bound_values.empty()) return parsed;
    std::vector<par_array> values(bound_values.size());
    std::ranges::transform(bound_values, values.begin(),
                           [](const Column& value) { return par_host_array(value.at(0), 1, value.type); });
    return own(par_op_bind(parsed.get(), values.data(), values.size(), &op), op);
}

Operator assumed_associative(const Operator& expression) {
    par_op* op = nullptr;
    return own(par_op_assume_associative(expression.get(), &op), op);
}

Operator builtin(int32_t which) { return {Operator(), par_op_builtin(which)}; }

}  // namespace conformance
