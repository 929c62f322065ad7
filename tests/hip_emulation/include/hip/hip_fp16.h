// rocPRIM names this type, and libpar does not use it.
#pragma once

struct __half {  // NOLINT(bugprone-reserved-identifier): HIP's name
    __half() = default;
    __half(float value);
    operator float() const;

    unsigned short bits;
};
