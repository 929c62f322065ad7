#pragma once

#include "array.h"

namespace libpar::python {

void bind_dlpack(nb::module_& module);

}  // namespace libpar::python
