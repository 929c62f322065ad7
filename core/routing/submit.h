#pragma once

#include "request.h"

namespace libpar {

// Runs the request where the context sends it. `context` may be null.
void submit(par_context* context, const Request& request);

// Of this thread's last request.
const char* last_backend();

}  // namespace libpar
