#include <thrust/sort.h>

#include "peers.h"
#include "thrust_peers.h"

namespace bench {
namespace {

// sort(policy, arguments...) on both of Thrust's parallel host backends.
template <class Sorters, class Sort>
Sorters on_both_backends(const Sort& sort) {
    const auto scratch = std::make_shared<ThrustScratch>();
    return {{kThrustOnTbb, Role::kParallelPeer,
             [=](auto... spans) { sort(thrust::tbb::par(*scratch), spans...); }},
            {kThrustOnOpenMp, Role::kParallelPeer,
             [=](auto... spans) { sort(thrust::omp::par(*scratch), spans...); }}};
}

}  // namespace

template <class T>
KeySorters<T> thrust_key_sorters() {
    return on_both_backends<KeySorters<T>>(
        [](auto policy, std::span<T> keys) { thrust::sort(policy, keys.data(), keys.data() + keys.size()); });
}

template <class T>
ColumnSorters<T> thrust_column_sorters() {
    return on_both_backends<ColumnSorters<T>>([](auto policy, std::span<T> keys, std::span<T> values) {
        thrust::stable_sort_by_key(policy, keys.data(), keys.data() + keys.size(), values.data());
    });
}

template KeySorters<uint32_t> thrust_key_sorters();
template KeySorters<uint64_t> thrust_key_sorters();
template KeySorters<float> thrust_key_sorters();
template KeySorters<double> thrust_key_sorters();
template ColumnSorters<uint32_t> thrust_column_sorters();
template ColumnSorters<uint64_t> thrust_column_sorters();

}  // namespace bench
