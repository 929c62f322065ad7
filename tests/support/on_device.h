#pragma once

#include "support/catch.h"
#include "support/contexts.h"
#include "support/test_device.h"

namespace tests {

using Numbers = std::vector<int32_t>;

// Freed with the test.
class OnDevice {
public:
    OnDevice(const conformance::Context& context, const Numbers& numbers) : context_(context) {
        conformance::require_ok(par_alloc(context.get(), numbers.size(), PAR_I32, &array));
        conformance::require_ok(par_copy(context.get(), view(numbers), array));
    }
    OnDevice(const OnDevice&) = delete;
    OnDevice& operator=(const OnDevice&) = delete;
    ~OnDevice() { CHECK(par_free(context_.get(), array) == PAR_OK); }

    Numbers read() const {
        Numbers numbers(array.size);
        conformance::require_ok(par_copy(context_.get(), array, view(numbers)));
        return numbers;
    }

    par_array array{};

private:
    conformance::Context context_;
};

}  // namespace tests
