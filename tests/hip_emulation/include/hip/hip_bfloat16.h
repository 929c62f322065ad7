// rocPRIM names this type, and libpar does not use it.
#pragma once

struct hip_bfloat16 {
    hip_bfloat16() = default;
    hip_bfloat16(float value);
    operator float() const;

    unsigned short bits;
};
