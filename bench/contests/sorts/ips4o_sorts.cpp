#include <ips4o.hpp>

#include "peers.h"

namespace bench {

// Both keep their buffers between calls, as libpar keeps its scratch. It takes its threads from OpenMP.
template <class T>
KeySorters<T> ips4o_key_sorters() {
    using Config = ips4o::Config<>;
    using Serial = decltype(ips4o::make_sorter<T*>());
    using Parallel = decltype(ips4o::parallel::make_sorter<T*>());
    auto serial = [sorter = std::shared_ptr<Serial>()](std::span<T> keys) mutable {
        if (keys.size() <= Config::kBaseCaseMultiplier * Config::kBaseCaseSize)
            return ips4o::sort(keys.data(), keys.data() + keys.size());
        if (!sorter) sorter = std::make_shared<Serial>(std::less());
        (*sorter)(keys.data(), keys.data() + keys.size());
    };
    const auto parallel = [serial, sorter = std::shared_ptr<Parallel>()](std::span<T> keys) mutable {
        T* const end = keys.data() + keys.size();
        if (Config::numThreadsFor(keys.data(), end, omp_get_max_threads()) < 2) return serial(keys);
        if (!sorter) sorter = std::make_shared<Parallel>(std::less(), ips4o::DefaultThreadPool());
        (*sorter)(keys.data(), end);
    };
    return {{"IPS4o, serial", Role::kSerialPeer, serial}, {"IPS4o", Role::kParallelPeer, parallel}};
}

template KeySorters<uint32_t> ips4o_key_sorters();
template KeySorters<uint64_t> ips4o_key_sorters();
template KeySorters<float> ips4o_key_sorters();
template KeySorters<double> ips4o_key_sorters();

}  // namespace bench
