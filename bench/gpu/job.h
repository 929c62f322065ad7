// What libpar's side of a row shares with its peers, which the vendor's compiler builds.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "par/array.h"

namespace bench {

// The runtime's error code, of which 0 is success.
using Error = int;

inline constexpr size_t kNoCount = SIZE_MAX;

// The row length of the stencil's grid.
inline constexpr int kGridColumns = 500;
// What `fill` stores. Its bytes are equal, so that a memset can do the same.
inline constexpr int32_t kFillValue = 0x01010101;
// The histograms' range, which is that of random floats.
inline constexpr float kLowestSample = -1;
inline constexpr float kHighestSample = 1;

// The arrays of one run, all on the device. Each row says what its own hold.
struct Job {
    std::array<par_array, 4> in;
    std::array<par_array, 2> out;  // A sort by double buffers points these at the ones that hold its results.
    size_t count;                  // The call's count or answer, if it brings one to the host.

    // The rest is for peers. Their sizes are ints, which the vendors' libraries are fastest with.
    int size;
    int* device_count;  // It is read after the timing, unless the peer has set `count`.
    std::array<void*, 2> spares;
    size_t spare_bytes;  // Each spare has room for `size` elements of the first input, and some more.
    void* workspace;     // If this is null, CUB and rocPRIM only set `bytes`.
    size_t bytes;

    template <class T>
    T* input(size_t k) const {
        return static_cast<T*>(in[k].data);
    }
    template <class T>
    T* output(size_t k) const {
        return static_cast<T*>(out[k].data);
    }
    template <class T>
    T* spare(size_t k) const {
        return static_cast<T*>(spares[k]);
    }
    int input_size(size_t k) const { return static_cast<int>(in[k].size); }
    int output_size(size_t k) const { return static_cast<int>(out[k].size); }

    // A row by segment has these as its second input.
    int* offsets() const { return input<int>(1); }
    int segments() const { return input_size(1) - 1; }
};

struct Peer {
    const char* work;  // It serves the rows of this name, and those that add to it after a comma.
    const char* name;
    Error (*run)(Job&);
    // This turns its results into libpar's where they differ in form. It is not timed.
    Error (*finish)(Job&) = nullptr;
};

// The folders cuda/ and hip/ each define these.
std::vector<Peer> sort_peers();
std::vector<Peer> fold_peers();
std::vector<Peer> run_peers();
std::vector<Peer> element_peers();
std::vector<Peer> ordered_peers();

// These serve where neither vendor has an algorithm.
std::vector<Peer> plain_peers();

}  // namespace bench
