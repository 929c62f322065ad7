#pragma once

#include <memory>

#include "par/cpp/detail/types.hpp"
#include "par/cpp/error.hpp"
#include "par/op.h"

namespace par::detail {

// Destroying a built-in does nothing, so an Operator may hold one.
struct DestroyOperator {
    void operator()(const par_op* op) const noexcept { par_op_destroy(const_cast<par_op*>(op)); }
};
using Operator = std::unique_ptr<const par_op, DestroyOperator>;

// Calls one of the C API's functions whose last argument gets a new operator.
template <class Create, class... Arguments>
Operator make_operator(Create create, Arguments... arguments) {
    par_op* made = nullptr;
    check(create(arguments..., &made));
    return Operator(made);
}

}  // namespace par::detail
