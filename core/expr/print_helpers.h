// Prints the operations that take several statements as C functions, each once.
#pragma once

#include <set>

#include "expr/tree.h"

namespace libpar::expr {

// The first four members each define a function if that is new, and give its name.
class Helpers {
public:
    explicit Helpers(std::string_view prefix) : prefix_(prefix) {}

    std::string reinterpreter(par_type from, par_type to);
    std::string philox();
    // It takes the address and then the node's values, and returns the old value.
    std::string atomic(Op op, par_type type);
    std::string define(std::string_view what, par_type result, std::string_view parameters,
                       std::string_view body);

    bool has(std::string_view what) const { return names_.contains(concat(prefix_, '_', what)); }
    const std::string& definitions() const { return definitions_; }

private:
    std::string as(par_type to, par_type from, std::string_view value);

    std::string_view prefix_;
    std::set<std::string> names_;
    std::string definitions_;
};

}  // namespace libpar::expr
