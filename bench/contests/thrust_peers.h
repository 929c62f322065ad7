#pragma once

#include <thrust/system/omp/execution_policy.h>
#include <thrust/system/tbb/execution_policy.h>

#include <list>

#include "contest.h"

namespace bench {

// Keeps Thrust's temporary arrays between calls, as libpar keeps its scratch, so neither pays for new pages.
class ThrustScratch {
public:
    using value_type = char;

    char* allocate(size_t bytes) {
        for (Block& block : blocks_) {
            if (block.is_lent || block.memory.size() < bytes) continue;
            block.is_lent = true;
            return block.memory.data();
        }
        blocks_.push_back({std::vector<char>(bytes), true});
        return blocks_.back().memory.data();
    }

    void deallocate(const char* memory, size_t /*bytes*/) {
        for (Block& block : blocks_) {
            if (block.memory.data() == memory) block.is_lent = false;
        }
    }

private:
    struct Block {
        std::vector<char> memory;
        bool is_lent;
    };
    std::list<Block> blocks_;
};

inline constexpr const char* kThrustOnTbb = "Thrust, TBB";
inline constexpr const char* kThrustOnOpenMp = "Thrust, OpenMP";

// call(policy) on both of Thrust's parallel host backends.
template <class Call>
void add_thrust_peers(Contest& contest, const Call& call) {
    const auto scratch = std::make_shared<ThrustScratch>();
    contest.peers.push_back({kThrustOnTbb, [=] { call(thrust::tbb::par(*scratch)); }});
    contest.peers.push_back({kThrustOnOpenMp, [=] { call(thrust::omp::par(*scratch)); }});
}

}  // namespace bench
