// The untimed work on the device. None of it uses libpar, whose results it judges.
#pragma once

#include "job.h"

namespace bench {

// "cuda" or "hip".
const char* vendor_name();

// What an input holds. `n` is the pattern's parameter.
enum class Pattern : uint8_t {
    kRandom,       // any bits, or floats from -1 to below 1 that the histograms bin without rounding
    kSmall,        // -1, 0 and 1, so that every order of adding them gives the same, exact result
    kBelow,        // random integers from 0 to below n
    kPositions,    // 0, 1, 2 and so on
    kPermutation,  // each position once, far from its neighbours
    kAscending,    // positive and distinct: one of each four integers
    kOffsets,      // of segments of 1 to 2n - 1 elements
    kSegments,     // the number of each element's segment in those, which also serves as keys in runs
    kEdges,        // of bins of unequal widths, over the range of random floats
};

struct Numbers {
    Pattern pattern;
    uint32_t n = 0;
    uint32_t salt = 0;  // Inputs with the same one hold the same numbers.
};

// These throw if the runtime fails.
void require_success(Error error);
void use_device(uint32_t index);
void wait_for_stream();
void wait_for_device();

// `size` is the row's. The elements have 4 bytes, or 8 if they are random.
void generate(const par_array& out, Numbers numbers, size_t size, uint64_t seed);
void set_bytes(const par_array& out, int value);
void copy(const par_array& from, const par_array& to);
int read(const int* on_device);

// It compares bits. `flag` is an int on the device, which it overwrites.
bool are_equal(const par_array& a, const par_array& b, int* flag);

}  // namespace bench
