#include "conformance/trial.h"

#include <cmath>
#include <stdexcept>

#include "conformance/halves.h"
#include "conformance/patterns.h"
#include "conformance/reference.h"

namespace conformance {

std::string name_of(Layout layout) {
    return std::array{"packed", "offset", "strided", "backwards"}.at(static_cast<size_t>(layout));
}

bool same_number(par_type type, const std::byte* actual, const std::byte* expected) {
    if (std::memcmp(actual, expected, par_type_size(type)) == 0) return true;
    if (is_half(type)) return std::isnan(half_value(type, actual)) && std::isnan(half_value(type, expected));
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
    return {std::move(name), layout, std::move(before), std::move(expected), std::move(match), true};
}

Argument roomy_output(std::string name, const Column& expected, size_t size, Match match) {
    const Column rest = generate(expected.type, size - expected.size, Pattern::kRandomBits, size);
    Argument argument = output(std::move(name), Layout::kPacked, joined(expected, rest), std::move(match));
    overwrite(argument.before, expected.size, rest);
    return argument;
}

Trial with_unspecified_outputs(Trial trial, par_status status) {
    trial.status = status;
    for (Argument& argument : trial.arguments) {
        if (!argument.is_only_written) argument.after.reset();
        if (argument.after)
            argument.match = [](par_type, const std::byte*, const std::byte*) { return true; };
    }
    return trial;
}

par_status call_counting(size_t expected, const std::function<par_status(size_t* count)>& call) {
    size_t count = SIZE_MAX;
    const par_status status = call(&count);
    if (status != PAR_OK && status != PAR_ERROR_CAPACITY) expected = 0;
    if (count != expected) {
        throw std::runtime_error("count is " + std::to_string(count) + " after " + par_status_name(status) +
                                 ", but should be " + std::to_string(expected));
    }
    return status;
}

}  // namespace conformance
