#pragma once

#include "request/request.h"

namespace libpar {

// Runs the request where the context sends it. `context` may be null, and `accesses` are the request's.
void submit(par_context* context, const Request& request, const Accesses& accesses);

// Names the backend that ran this thread's last request.
const char* last_backend();

}  // namespace libpar
