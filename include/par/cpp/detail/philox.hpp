// Philox4x32-10, of Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3" (2011).
#pragma once

#include <cstdint>

namespace par::detail {

struct Philox {
    static constexpr int kRounds = 10;
    static constexpr uint32_t kMultipliers[2] = {0xD2511F53U, 0xCD9E8D57U};
    static constexpr uint32_t kKeySteps[2] = {0x9E3779B9U, 0xBB67AE85U};

    // Gives the first two words of the block. Each argument, like the result, has its earlier word in its low
    // half.
    static constexpr uint64_t block(uint64_t key, uint64_t low, uint64_t high) {
        uint32_t keys[2] = {static_cast<uint32_t>(key), static_cast<uint32_t>(key >> 32)};
        for (int round = 0; round < kRounds; ++round) {
            const uint64_t from_low = (low & UINT32_MAX) * kMultipliers[0];
            const uint64_t from_high = (high & UINT32_MAX) * kMultipliers[1];
            low = (from_high << 32 | from_high >> 32) ^ low >> 32 ^ keys[0];
            high = (from_low << 32 | from_low >> 32) ^ high >> 32 ^ keys[1];
            keys[0] += kKeySteps[0];
            keys[1] += kKeySteps[1];
        }
        return low;
    }
};

}  // namespace par::detail
