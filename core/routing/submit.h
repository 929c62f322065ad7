#pragma once

#include "request/request.h"

namespace libpar {

// Runs the request where the context sends it. `context` may be null.
void submit(par_context* context, const Request& request);

// Names the backend that ran this thread's last request.
const char* last_backend();

}  // namespace libpar
