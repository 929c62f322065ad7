#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "gpu/disk_cache.h"
#include "gpu/driver.h"
#include "gpu/kernel_source.h"

namespace gpu {

// From the disk cache, or else from the compiler and into the disk cache.
std::unique_ptr<Program> build_program(Driver& driver, const DiskCache& disk, const std::string& source);

// The loaded programs of one device.
class KernelCache {
public:
    static constexpr size_t kCapacity = 256;

    KernelCache(Driver& driver, const DiskCache& disk) : driver_(driver), disk_(disk) {}

    // Threads that need one program wait for one compilation, and hold no others up.
    std::shared_ptr<const Program> program_for(const par_request& request);

    // Whether program_for would neither print nor compile.
    bool has(const par_request& request);

private:
    struct Entry {
        std::string source;
        uint64_t last_use = 0;
        std::mutex building;
        std::unique_ptr<Program> program;
        std::optional<Failure> refusal;
    };

    std::shared_ptr<Entry> find(const KernelKey& key);
    std::shared_ptr<Entry> find_or_add(const KernelKey& key, std::string source);

    Driver& driver_;
    const DiskCache& disk_;
    std::mutex mutex_;
    std::vector<std::shared_ptr<Entry>> entries_;
    // Saves printing. Text that is parsed again has a new key, but the same entry.
    std::map<KernelKey, std::weak_ptr<Entry>> by_key_;
    uint64_t clock_ = 0;
};

}  // namespace gpu
