#pragma once

#include "array.h"

namespace libpar::python {

void bind_vectors(nb::module_& module);

}  // namespace libpar::python
