#include "conformance/trial.h"

#include <algorithm>
#include <cmath>

#include "conformance/subject.h"

namespace conformance {

std::string name_of(Layout layout) {
    return std::array{"packed", "offset", "strided", "backwards"}.at(static_cast<size_t>(layout));
}

bool same_number(par_type type, const std::byte* actual, const std::byte* expected) {
    if (std::memcmp(actual, expected, par_type_size(type)) == 0) return true;
    const auto is_nan = [&](const std::byte* element) {
        return with_type(type, [&](auto value) {
            std::memcpy(&value, element, sizeof value);
            return std::isnan(value);
        });
    };
    return is_float(type) && is_nan(actual) && is_nan(expected);
}

Argument output(std::string name, Layout layout, Column expected, Match match) {
    // The opposite of each expected byte, so that an element that is not written cannot pass.
    Column before = expected;
    for (std::byte& byte : before.bytes) byte = ~byte;
    return {std::move(name), layout, std::move(before), std::move(expected), std::move(match)};
}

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

Operator builtin(int32_t which) { return {Operator(), par_op_builtin(which)}; }

}  // namespace conformance
