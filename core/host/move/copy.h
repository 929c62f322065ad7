#pragma once

#include "host/runtime/host.h"

namespace libpar::host {

// The arrays have one size and element size, and any strides.
void copy(const Host& host, const par_array& in, const par_array& out);
// This does the same on the calling thread.
void copy_elements(const par_array& in, const par_array& out);

// Presents an array as a packed one: itself if it is packed, or else a copy in scratch.
class PackedArray {
public:
    PackedArray(const Host& host, const par_array& array);

    std::byte* data() { return static_cast<std::byte*>(packed_.data); }
    void read_in() const;
    void write_back() const;

private:
    Scratch scratch_;
    const Host& host_;
    par_array original_;
    par_array packed_;
};

}  // namespace libpar::host
