// Operators for scans and reduces, each with its reference and data that it combines exactly.
#pragma once

#include "conformance/operators.h"
#include "conformance/patterns.h"
#include "conformance/reference.h"
#include "conformance/trial.h"

namespace conformance {

struct Combine {
    std::string name;
    par_type type;
    Operator op;
    Fold fold;
    Pattern pattern;
    int32_t builtin = 0;
    bool is_callback = false;
};

Combine builtin_combine(int32_t which, par_type type);

// (a, b) => b != 0 ? b : a
Combine last_nonzero(par_type type);

Combine record_callback(size_t size);

// Built-ins, expressions and callbacks for every type that they take. Most of the last two kinds give
// another result if their operands change places.
std::vector<Combine> all_combines();

// Some of each kind and width. A device compiles a kernel for each combine of each call.
std::vector<Combine> few_combines();

}  // namespace conformance
