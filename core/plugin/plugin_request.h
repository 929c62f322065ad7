#pragma once

#include "host/runtime/host.h"

namespace libpar {

// What is behind par_operation::core_data.
struct OperationContext {
    const Operation& operation;
    par_type result;
    const host::Host& host;
};

// The function that offers the request's algorithm, or null.
par_algorithm_fn function_for(const par_algorithms& algorithms, const Request& request);

// A request as plugins see it.
class PluginRequest {
public:
    PluginRequest(const Request& request, const host::Host& host, const par_queue* queue, uint32_t flags,
                  uint32_t threads);
    PluginRequest(const PluginRequest&) = delete;
    PluginRequest& operator=(const PluginRequest&) = delete;
    ~PluginRequest() = default;

    const par_request* get() const { return &request_; }

private:
    std::vector<par_array> arrays_;
    OperationContext map_context_;
    OperationContext combine_context_;
    par_operation map_;
    par_operation combine_;
    uint64_t init_ = 0;
    par_request request_;
};

}  // namespace libpar
