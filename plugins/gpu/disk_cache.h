#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace gpu {

// An on-disk cache of compiled kernels, which any number of processes may share. I/O failures are never
// errors: a damaged entry is a miss, and one that cannot be written is dropped.
class DiskCache {
public:
    static constexpr uintmax_t kDefaultCapacity = uintmax_t{256} << 20;

    // An empty path disables the cache.
    explicit DiskCache(std::filesystem::path folder, uintmax_t capacity = kDefaultCapacity)
        : folder_(std::move(folder)), capacity_(capacity) {}

    std::optional<std::string> find(const std::string& key) const;

    // Returns whether the entry was written.
    bool store(const std::string& key, const std::string& image) const;

private:
    std::filesystem::path path_of(const std::string& key) const;
    void evict_least_recently_used() const;

    std::filesystem::path folder_;
    uintmax_t capacity_;
};

}  // namespace gpu
