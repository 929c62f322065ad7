// Owned operators, for checks and tests.
#pragma once

#include <memory>

#include "conformance/column.h"

namespace conformance {

using Operator = std::shared_ptr<const par_op>;

// These throw if libpar refuses.
Operator parse(const std::string& text, const std::vector<Column>& bound_values = {});
Operator assumed_associative(const Operator& expression);
Operator builtin(int32_t which);

// As own(par_op_parse(text, &op), op): `op` is a reference so that it is read after that call.
Operator own(par_status status, par_op* const& op);

}  // namespace conformance
