#include <oneapi/tbb/parallel_sort.h>

#include <algorithm>
#include <execution>

#include "peers.h"

namespace bench {

template <class T>
KeySorters<T> std_key_sorters() {
    using Keys = std::span<T>;
    return {{"std, serial", Role::kSerialPeer, [](Keys keys) { std::sort(keys.begin(), keys.end()); }},
            {"std, parallel", Role::kParallelPeer,
             [](Keys keys) { std::sort(std::execution::par_unseq, keys.begin(), keys.end()); }},
            {"oneTBB", Role::kParallelPeer, [](Keys keys) { tbb::parallel_sort(keys.begin(), keys.end()); }}};
}

template <class T>
PairSorters<T> std_pair_sorters() {
    using Pairs = std::span<Pair<T>>;
    const auto by_key = [](const Pair<T>& a, const Pair<T>& b) { return a.key < b.key; };
    return {{"std, serial", Role::kSerialPeer,
             [=](Pairs pairs) { std::stable_sort(pairs.begin(), pairs.end(), by_key); }},
            {"std, parallel", Role::kParallelPeer, [=](Pairs pairs) {
                 std::stable_sort(std::execution::par_unseq, pairs.begin(), pairs.end(), by_key);
             }}};
}

template KeySorters<uint32_t> std_key_sorters();
template KeySorters<uint64_t> std_key_sorters();
template KeySorters<float> std_key_sorters();
template KeySorters<double> std_key_sorters();
template PairSorters<uint32_t> std_pair_sorters();
template PairSorters<uint64_t> std_pair_sorters();

}  // namespace bench
