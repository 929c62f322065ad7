#include "gpu/kernel_cache.h"

#include <algorithm>
#include <utility>

#include "gpu/large_stack.h"

namespace gpu {
namespace {

constexpr size_t kMostKeys = 16 * KernelCache::kCapacity;

std::unique_ptr<Program> load_or_compile(Driver& driver, const DiskCache& disk, const std::string& source) {
    const Compiler& compiler = driver.compiler();
    const std::string identity = compiler.identity();
    const std::string key = identity + '\n' + source;
    if (const std::optional<std::string> image = disk.find(key)) {
        try {
            std::unique_ptr<Program> program = driver.load(*image);
            log(PAR_LOG_DEBUG, "loaded a kernel from the disk cache");
            return program;
        } catch (const Failure& failure) {
            if (failure.status() == PAR_ERROR_MEMORY) throw;
            log(PAR_LOG_INFO, std::string("a cached kernel is stale: ") + failure.what());
        }
    }
    const std::string image = compiler.compile(source);
    const bool is_stored = disk.store(key, image);
    log(PAR_LOG_INFO,
        "compiled a kernel with " + identity + (is_stored ? "" : "; the disk cache cannot be written"));
    return driver.load(image);
}

}  // namespace

std::unique_ptr<Program> build_program(Driver& driver, const DiskCache& disk, const std::string& source) {
    std::unique_ptr<Program> program;
    run_on_large_stack([&] { program = load_or_compile(driver, disk, source); });
    return program;
}

std::shared_ptr<const Program> KernelCache::program_for(const Recipe& recipe, const par_queue& queue) {
    const std::string key = recipe.key();
    std::shared_ptr<Entry> entry = find(key);
    if (!entry) {
        entry = find_or_add(key,
                            print_program(recipe, driver_.compiler().dialect(), driver_.traits.group_size,
                                          driver_.traits.most_arguments),
                            !is_captured(queue));
    }
    if (is_captured(queue)) {
        const std::lock_guard lock(mutex_);
        never_unloaded_.insert(entry);
    }
    const std::lock_guard lock(entry->building);
    if (entry->rejection) throw Failure(*entry->rejection);
    try {
        if (!entry->program) entry->program = build_program(driver_, disk_, entry->source);
    } catch (const Failure& failure) {
        // The rejection is cached, since compiling again would fail just as slowly.
        if (failure.status() == PAR_ERROR_UNSUPPORTED) entry->rejection = failure;
        throw;
    }
    return {entry, entry->program.get()};
}

bool KernelCache::has(const Recipe& recipe) { return find(recipe.key()) != nullptr; }

std::shared_ptr<KernelCache::Entry> KernelCache::find(const std::string& key) {
    const std::lock_guard lock(mutex_);
    const auto known = by_key_.find(key);
    std::shared_ptr<Entry> entry = known != by_key_.end() ? known->second.lock() : nullptr;
    if (entry) entry->last_use = ++clock_;
    return entry;
}

std::shared_ptr<KernelCache::Entry> KernelCache::find_or_add(const std::string& key, std::string source,
                                                             bool may_wait) {
    // Unloading waits for the device, so it happens after the lock is released.
    std::shared_ptr<Entry> evicted;
    const std::lock_guard lock(mutex_);
    auto place = std::ranges::find(entries_, source, &Entry::source);
    if (place == entries_.end()) {
        auto added = std::make_shared<Entry>();
        added->source = std::move(source);
        place = entries_.size() < kCapacity ? entries_.emplace(place)
                                            : std::ranges::min_element(entries_, {}, &Entry::last_use);
        if (*place && !may_wait) never_unloaded_.insert(*place);
        evicted = std::exchange(*place, std::move(added));
    }
    (*place)->last_use = ++clock_;
    if (by_key_.size() == kMostKeys) by_key_.clear();
    by_key_[key] = *place;
    return *place;
}

}  // namespace gpu
