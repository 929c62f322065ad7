// Kernels that add a block of values to the entries of a table: table[slots[j]] = table[slots[j]] OP
// values[j].
#pragma once

#include <cstddef>
#include <span>

#include "host/runtime/instruction_set.h"

namespace libpar::host {

// The table has at least kMostMaskedGroups entries.
struct MaskedColumn {
    const std::byte* values;
    std::byte* table;
};

struct GroupKernels {
    // Deals neighbouring elements to different copies of the table, each `row` entries after the last, so
    // that equal slots do not wait for each other's stores. Returns the highest slot.
    uint32_t (*spread)(const uint32_t* slots, size_t count, uint32_t row, uint32_t* out);
    // The values are f64, and the entries are BinnedSums.
    void (*add_binned)(const std::byte* values, const uint32_t* slots, size_t count, std::byte* table);
    // This keeps the sums of at most kMostMaskedGroups slots in registers, for two or more columns of 64-bit
    // integers or of f64. It may skip slots from `groups` on. It is null unless additions can be masked.
    void (*add_masked)(std::span<const MaskedColumn> columns, bool are_floats, const uint32_t* slots,
                       size_t count, size_t groups);
};

inline constexpr uint32_t kTableCopies = 8;
inline constexpr size_t kMostMaskedGroups = 8;

const GroupKernels& group_kernels(InstructionSet instruction_set);

}  // namespace libpar::host
