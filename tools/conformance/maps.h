// Operators for transforms, each with its reference.
#pragma once

#include "conformance/operators.h"
#include "conformance/patterns.h"
#include "conformance/trial.h"

namespace conformance {

struct MapInput {
    par_type type;
    Pattern pattern;
    enum class Use : uint8_t { kByValue, kByValueAndIndexed, kOnlyIndexed } use = Use::kByValue;
};

struct Map {
    std::string name;
    Operator op;
    std::vector<MapInput> inputs;
    par_type out_type;
    // The results for `size` elements, in any type that converts to out_type.
    std::function<Column(const std::vector<Column>& inputs, size_t size)> reference;
    Match match = same_number;
    bool is_callback = false;
};

// A few that between them use indices, bound values, local names, mixed types and callbacks.
std::vector<Map> structural_maps();

// Every conversion, built-in, operator and function, on every type's edge values.
std::vector<Map> arithmetic_maps();

// A reference that calls function(index) for each element.
template <class Function>
Column tabulate(size_t size, const Function& function) {
    Column column(type_of<decltype(function(size))>(), size);
    for (size_t j = 0; j < size; ++j) column.set(j, function(j));
    return column;
}

}  // namespace conformance
