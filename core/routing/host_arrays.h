// Catches the commonest mistake in a GPU program, a device pointer in a host array, before the host reads it.
#pragma once

#include "request/operands.h"

namespace libpar {

// Throws PAR_ERROR_ARGUMENT if it finds one. It opens no plugin.
void require_host_memory(const Accesses& accesses);

}  // namespace libpar
