// Small calls that say where they ran, for tests that look at a backend from a child process.
#pragma once

#include "support/contexts.h"

namespace tests {

inline conformance::Context lenient_context(const char* backend) {
    return conformance::create_context({.backend = backend, .host_backend = "builtin"});
}

inline std::string sort_three(par_context* context) {
    std::vector<int32_t> keys{3, 1, 2};
    conformance::require_ok(par_sort(context, view(keys), PAR_ASCENDING));
    return keys == std::vector{1, 2, 3} ? par_last_backend() : "wrong";
}

// The expression must multiply by 7.
template <class T = int32_t>
std::string transform_three(par_context* context, const char* expression = "(x) => x * 7") {
    std::vector<T> values{3, 1, 2};
    const par_array array = view(values);
    conformance::require_ok(par_transform(context, &array, 1, array, conformance::parse(expression).get()));
    return values == std::vector<T>{21, 7, 14} ? par_last_backend() : "wrong";
}

inline std::string joined(const std::vector<std::string>& lines) {
    std::string text;
    for (const std::string& line : lines) text += " | " + line;
    return text;
}

}  // namespace tests
