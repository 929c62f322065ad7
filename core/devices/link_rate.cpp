#include "devices/link_rate.h"

#include <array>
#include <charconv>
#include <filesystem>
#include <fstream>

#include "plugin/backend.h"
#include "plugin/services.h"
#include "process/locks.h"
#include "process/log.h"
#include "process/once.h"

namespace libpar {
namespace {

// The best of this many counts. The first allocates pinned buffers, and any may wait for earlier work.
constexpr int kLinkSamples = 4;
// A file with a rate outside these is damaged.
constexpr uint64_t kLowestLinkRate = 10'000'000;
constexpr uint64_t kHighestLinkRate = 10'000'000'000'000;

struct Link {
    double best = 0;
    int samples = 0;
};

// It is guarded by Lock::kState.
struct Links : std::map<std::pair<const Device*, uint32_t>, Link> {};

// This is empty if there is no cache folder.
std::filesystem::path link_file(const Device& device, uint32_t threads) {
    const std::filesystem::path folder = core_services().cache_folder();
    if (folder.empty()) return {};
    return folder / "rates" /
           concat(device.backend.name(), '-', device.index, '-', std::hash<std::string>()(device.name), '-',
                  threads);
}

// A file that is cut short, as by another process that is writing it, lacks its line's end.
Link read_link(const Device& device, uint32_t threads) {
    std::array<char, 32> text{};
    std::ifstream(link_file(device, threads)).read(text.data(), text.size() - 1);
    uint64_t rate = 0;
    const char* const end = std::from_chars(text.begin(), text.end(), rate).ptr;
    if (*end != '\n' || rate < kLowestLinkRate || rate > kHighestLinkRate) return {};
    return {static_cast<double>(rate), kLinkSamples};
}

template <class Update>
Link update_link(const Device& device, uint32_t threads, const Update& update) {
    auto& links = singleton<Links>();
    auto lock = hold(Lock::kState);
    if (!links.contains({&device, threads})) {
        lock.unlock();
        const Link cached = read_link(device, threads);
        lock = hold(Lock::kState);
        links.try_emplace({&device, threads}, cached);
    }
    Link& link = links.at({&device, threads});
    update(link);
    return link;
}

}  // namespace

void note_link_rate(const Device& device, uint32_t threads, double rate) noexcept try {
    bool is_last = false;
    const Link link = update_link(device, threads, [&](Link& own) {
        if (own.samples == kLinkSamples) return;
        own.best = std::max(own.best, rate);
        is_last = ++own.samples == kLinkSamples;
    });
    if (!is_last) return;
    const auto best = static_cast<uint64_t>(link.best);
    log(PAR_LOG_INFO, "measured ", best, " bytes a second between the host and ", device.label);
    const std::filesystem::path file = link_file(device, threads);
    std::error_code ignored;
    std::filesystem::create_directories(file.parent_path(), ignored);
    std::ofstream(file) << concat(best, '\n');
} catch (const std::exception& exception) {
    // The transfer stands, and a later process measures again.
    log_line(PAR_LOG_INFO, exception.what());
}

std::optional<double> measured_link_rate(const Device& device, uint32_t threads) {
    const Link link = update_link(device, threads, [](Link& /*own*/) {});
    return link.samples == kLinkSamples ? std::optional(link.best) : std::nullopt;
}

}  // namespace libpar
