#pragma once

#include "request/request.h"

namespace libpar {

// Runs the request where the context sends it. `context` may be null.
void submit(par_context* context, const Request& request);

// For a compacting call. `*count` is written only if it succeeds.
void submit_counting(par_context* context, Request request, size_t* count);

// Of this thread's last request.
const char* last_backend();

}  // namespace libpar
