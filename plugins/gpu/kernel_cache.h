// The in-memory cache of the programs that are compiled at run time.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <set>

#include "gpu/disk_cache.h"
#include "gpu/driver.h"
#include "gpu/recipe.h"

namespace gpu {

// Loads the program from the disk cache, or else compiles it and stores it there.
std::unique_ptr<Program> build_program(Driver& driver, const DiskCache& disk, const std::string& source);

// Holds one device's loaded programs, and evicts the least recently used.
class KernelCache {
public:
    static constexpr size_t kCapacity = 256;

    KernelCache(Driver& driver, const DiskCache& disk) : driver_(driver), disk_(disk) {}

    // Threads that need the same program share one compilation, which does not block other threads. A
    // program that goes into a graph stays loaded for good, since the graph may be launched at any time.
    std::shared_ptr<const Program> program_for(const Recipe& recipe, const par_queue& queue);

    // Returns whether program_for would neither generate source nor compile.
    bool has(const Recipe& recipe);

private:
    struct Entry {
        std::string source;
        uint64_t last_use = 0;
        std::mutex building;
        std::unique_ptr<Program> program;
        std::optional<Failure> rejection;
    };

    std::shared_ptr<Entry> find(const std::string& key);
    std::shared_ptr<Entry> find_or_add(const std::string& key, std::string source, bool may_wait);

    Driver& driver_;
    const DiskCache& disk_;
    std::mutex mutex_;
    std::vector<std::shared_ptr<Entry>> entries_;
    std::set<std::shared_ptr<Entry>> never_unloaded_;
    // This index avoids generating the source. An expression that is parsed again may have a new key, but its
    // source leads to the same entry.
    std::map<std::string, std::weak_ptr<Entry>> by_key_;
    uint64_t clock_ = 0;
};

}  // namespace gpu
