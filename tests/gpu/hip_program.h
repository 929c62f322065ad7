// What a HIP program that calls libpar would have: contexts, streams and managed memory.
#pragma once

#include <hip/hip_runtime_api.h>

#include <algorithm>

#include "support/catch.h"
#include "support/contexts.h"

namespace tests {

inline conformance::Context strict_context(const char* backend = "hip", void* stream = nullptr,
                                           par_switch asynchronous = PAR_OFF) {
    return conformance::create_context(
        {.backend = backend, .stream = stream, .strict = PAR_ON, .asynchronous = asynchronous});
}

// The host can look at it without waiting for anything.
class Managed {
public:
    Managed(par_context* context, const std::vector<int32_t>& values) {
        void* data = nullptr;
        REQUIRE(hipMallocManaged(&data, values.size() * sizeof(int32_t), hipMemAttachGlobal) == hipSuccess);
        std::ranges::copy(values, static_cast<int32_t*>(data));
        REQUIRE_OK(par_device_array(context, data, values.size(), PAR_I32, &array));
    }
    Managed(const Managed&) = delete;
    Managed& operator=(const Managed&) = delete;
    ~Managed() { CHECK(hipFree(array.data) == hipSuccess); }

    std::vector<int32_t> now() const {
        return {static_cast<int32_t*>(array.data), static_cast<int32_t*>(array.data) + array.size};
    }

    par_array array{};
};

using Stream = std::shared_ptr<ihipStream_t>;

inline Stream create_stream(unsigned flags = hipStreamDefault) {
    hipStream_t stream = nullptr;
    REQUIRE(hipStreamCreateWithFlags(&stream, flags) == hipSuccess);
    return {stream, hipStreamDestroy};
}

using Numbers = std::vector<int32_t>;

}  // namespace tests
