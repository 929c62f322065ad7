// What the entry points of scans and reduces share.
#pragma once

#include "request/request.h"

namespace libpar {

// The caller's `init`, or a built-in's identity. `need` says why a value is needed.
const void* init_or_identity(const void* init, const Operation& combine, par_type type,
                             std::string_view need);

// Gives any kind of scan its operators and init. `name` is its first input's.
void fit_scan(Request& request, std::string_view name, const par_op* op, const void* init);

}  // namespace libpar
