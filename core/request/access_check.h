// Words the fault of a kernel, which checks its own stores and reads as it runs.
#pragma once

#include "request/families.h"

namespace libpar {

// It may outlast its request, to word the error of a queued call.
class AccessCheck {
public:
    explicit AccessCheck(const Forall& forall);

    // `code` is negative.
    Error error(int64_t code) const;

private:
    size_t input_count_;
    std::vector<par_array> arrays_;
};

}  // namespace libpar
