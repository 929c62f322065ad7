// The rows' expressions, as function objects for either vendor's library.
#pragma once

#include <cfloat>

#include "job.h"
#include "vendor_kernels.h"

namespace bench {

struct Axpy {
    __host__ __device__ float operator()(float x, float y) const { return 2.5F * x + y; }
};

struct Identity {
    __host__ __device__ int operator()(int x) const { return x; }
};

struct IsPositive {
    __host__ __device__ bool operator()(int x) const { return x > 0; }
};

struct LastNonZero {
    __host__ __device__ int operator()(int a, int b) const { return b != 0 ? b : a; }
};

struct Least {
    __host__ __device__ int operator()(int a, int b) const { return b < a ? b : a; }
};

struct Range {
    float low;
    float high;
};

inline constexpr Range kEmptyRange{FLT_MAX, -FLT_MAX};

struct RangeOf {
    __host__ __device__ Range operator()(float x) const { return {x, x}; }
};

struct JoinRanges {
    __host__ __device__ Range operator()(Range a, Range b) const {
        return {b.low < a.low ? b.low : a.low, b.high > a.high ? b.high : a.high};
    }
};

// The rest take a position.

struct ElementAt {
    const int* in;
    __host__ __device__ int operator()(int i) const { return in[i]; }
};

struct ProductAt {
    const float* x;
    const float* y;
    __host__ __device__ float operator()(int i) const { return x[i] * y[i]; }
};

// These two give the position where their test holds, and else `size`, so the least is the first.

struct PositionIfNegative {
    const int* in;
    int size;
    __host__ __device__ int operator()(int i) const { return in[i] < 0 ? i : size; }
};

struct PositionIfDescent {
    const int* in;
    int size;
    __host__ __device__ int operator()(int i) const { return in[i] < in[i > 0 ? i - 1 : 0] ? i : size; }
};

struct LaplacianAt {
    const float* u;
    int size;

    __host__ __device__ float operator()(int i) const {
        const int column = i % kGridColumns;
        const float above = i >= kGridColumns ? u[i - kGridColumns] : 0;
        const float below = i + kGridColumns < size ? u[i + kGridColumns] : 0;
        const float left = column > 0 ? u[i - 1] : 0;
        const float right = column + 1 < kGridColumns ? u[i + 1] : 0;
        return above + below + left + right - 4 * u[i];
    }
};

}  // namespace bench
