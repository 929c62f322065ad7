#pragma once

#include "request/request.h"

namespace libpar {

// A compacting call's results do not fit.
struct LackOfRoom : Error {
    LackOfRoom(std::string_view output, size_t size, size_t results)
        : Error(PAR_ERROR_CAPACITY, concat(output, " has ", counted(size, "element"), ", too few for ",
                                           counted(results, "result"))),
          count(results) {}

    size_t count;
};

// In strict mode, a backend did not run its tasks. The calling thread has done the request's work.
struct ExecutorFailure : Error {
    explicit ExecutorFailure(const Error& error) : Error(error) {}
};

// Runs the request where the context sends it. `context` may be null, and `accesses` are the request's.
void submit(par_context* context, const Request& request, const Accesses& accesses);

// Submits a kernel whose `fault` is not set, and throws the fault if it has one.
void submit_kernel(par_context* context, Request request);

// Gives the device's space if either is one, and throws if they are two.
uint32_t shared_space(uint32_t a, uint32_t b);

// Names the backend that ran this thread's last request.
const char* last_backend();

}  // namespace libpar
