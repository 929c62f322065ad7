#pragma once

#include <memory>
#include <string>
#include <vector>

#include "conformance/operators.h"
#include "conformance/runner.h"

namespace tests {

using conformance::describe;
using TestContext = conformance::Subject;

// cpp, threads and whichever of tbb and omp were built.
std::vector<std::string> built_backends();

// One for each built backend.
std::vector<TestContext> contexts_with(uint32_t threads);

// Each backend, 1 to 8 threads, tasks in reverse, and each instruction set that the CPU has.
std::vector<TestContext> varied_contexts();

template <class T>
par_array view(const std::vector<T>& values) {
    return par_host_array(values.data(), values.size(), conformance::type_of<T>());
}

inline par_array view(const conformance::Column& column) {
    return par_host_array(column.at(0), column.size, column.type);
}

template <class T>
par_array view_one(const T& value) {
    return par_host_array(&value, 1, conformance::type_of<T>());
}

template <class T>
std::vector<T> values_of(const conformance::Column& column) {
    std::vector<T> values(column.size);
    for (size_t j = 0; j < column.size; ++j) values[j] = column.get<T>(j);
    return values;
}

}  // namespace tests
