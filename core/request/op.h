// What a par_op holds.
#pragma once

#include <memory>
#include <variant>
#include <vector>

#include "expr/formula.h"
#include "par/plugin.h"

namespace libpar {

struct BuiltinOp {
    int32_t which;
};

struct ExpressionOp {
    std::shared_ptr<const Formula> formula;
    std::vector<par_value> values;  // These are bound to the last parameters.
    bool is_assumed_associative = false;
};

struct MapCallback {
    par_map_fn function;
    void* user;
    std::vector<par_type> in_types;
    par_type out_type;
};

struct CombineCallback {
    par_combine_fn function;
    void* user;
    par_type type;
};

}  // namespace libpar

struct par_op {
    std::variant<libpar::BuiltinOp, libpar::ExpressionOp, libpar::MapCallback, libpar::CombineCallback> kind;
};
