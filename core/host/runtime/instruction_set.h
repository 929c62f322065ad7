// The SIMD instruction sets that host code is compiled for, and the choice among them at run time.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace libpar::host {

// Each includes those before it. The baseline is what the compiler targets: NEON on AArch64.
enum class InstructionSet : uint8_t { kBaseline, kSse4, kAvx2, kAvx512 };

inline constexpr std::array<std::string_view, 4> kInstructionSetNames{"baseline", "sse4", "avx2", "avx512"};

constexpr std::string_view name_of(InstructionSet set) {
    return kInstructionSetNames[static_cast<size_t>(set)];
}

InstructionSet best_instruction_set();

// A function or table, compiled for each instruction set. An entry is null if the baseline covers its set.
template <class Pointer>
struct PerInstructionSet {
    std::array<Pointer, kInstructionSetNames.size()> compiled;

    constexpr Pointer operator[](InstructionSet set) const {
        const Pointer own = compiled[static_cast<size_t>(set)];
        return own != nullptr ? own : compiled[0];
    }
};

// Picks the same entry from each instruction set's table.
template <class Table, class Pick>
auto look_up(const PerInstructionSet<const Table*>& tables, const Pick& pick) {
    PerInstructionSet<decltype(pick(Table{}))> entries{};
    for (size_t set = 0; set < entries.compiled.size(); ++set)
        entries.compiled[set] = pick(*tables[static_cast<InstructionSet>(set)]);
    return entries;
}

}  // namespace libpar::host
