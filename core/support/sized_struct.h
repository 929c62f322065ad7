// Copies the ABI's structs, which start with their size and grow at the end, to and from any other version.
#pragma once

#include <algorithm>
#include <cstring>

namespace libpar {

// Fields that `theirs` lacks read as zero.
template <class Struct>
Struct read_sized(const Struct* theirs) {
    Struct ours{};
    // The size is rounded down, so that a bad one never gives half a pointer.
    std::memcpy(&ours, theirs,
                std::min(theirs->struct_size, sizeof ours) / alignof(Struct) * alignof(Struct));
    return ours;
}

// Fields that `ours` lacks are written as zero.
template <class Struct>
void write_sized(Struct ours, Struct* theirs) {
    ours.struct_size = theirs->struct_size;
    std::memset(theirs, 0, ours.struct_size);
    std::memcpy(theirs, &ours, std::min(ours.struct_size, sizeof ours));
}

}  // namespace libpar
