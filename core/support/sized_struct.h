#pragma once

#include <algorithm>
#include <cstring>

namespace libpar {

// Structs of the ABI start with their size and grow at the end, so the other side's may be of any version.

// What `theirs` lacks reads as zero.
template <class Struct>
Struct read_sized(const Struct* theirs) {
    Struct ours{};
    // Rounded down, so that a bad size never gives half a pointer.
    std::memcpy(&ours, theirs,
                std::min(theirs->struct_size, sizeof ours) / alignof(Struct) * alignof(Struct));
    return ours;
}

// What `ours` lacks is written as zero.
template <class Struct>
void write_sized(Struct ours, Struct* theirs) {
    ours.struct_size = theirs->struct_size;
    std::memset(theirs, 0, ours.struct_size);
    std::memcpy(theirs, &ours, std::min(ours.struct_size, sizeof ours));
}

}  // namespace libpar
