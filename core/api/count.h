// The `count` argument of a compacting call, which may point to the host or to a device.
#pragma once

#include <string_view>

#include "par/par.h"

namespace libpar {

class CountArgument {
public:
    // Nothing is written yet, since the call, or work that is queued before it, may read the count.
    CountArgument(std::string_view call, par_context* context, size_t* count);

    // This is null for a count on the host.
    const par_array* on_device() const { return array_.space != 0 ? &array_ : nullptr; }

    // It does nothing for kCountIsOnDevice.
    void set(size_t count) const;
    void note_failure() const noexcept;

private:
    std::string_view call_;
    par_context* context_;
    par_array array_;
};

}  // namespace libpar
