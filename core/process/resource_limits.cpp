#include "process/resource_limits.h"

#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <fstream>

#include "process/affinity.h"
#include "process/once.h"
#include "support/text.h"

namespace libpar {
namespace {

using std::filesystem::path;

std::vector<std::string> lines_of(const path& file) {
    std::ifstream stream(file);
    std::vector<std::string> lines;
    for (std::string line; std::getline(stream, line);) lines.push_back(line);
    return lines;
}

std::string first_line_of(const path& file) {
    const std::vector<std::string> lines = lines_of(file);
    return lines.empty() ? "" : lines.front();
}

bool lists(std::string_view controllers, std::string_view controller) {
    const auto names = split(controllers, ',');
    return std::ranges::find(names, controller) != names.end();
}

// The kernel writes "max" or "-1" for no quota, and both leave `quota` at 0.
std::optional<uint32_t> cpus_for(std::string_view quota_text, std::string_view period_text) {
    uint64_t quota = 0;
    uint64_t period = 0;
    std::from_chars(quota_text.begin(), quota_text.end(), quota);
    std::from_chars(period_text.begin(), period_text.end(), period);
    if (quota == 0 || period == 0) return std::nullopt;
    return static_cast<uint32_t>(std::min<uint64_t>((quota - 1) / period + 1, UINT32_MAX));
}

std::optional<uint32_t> quota_in(const path& folder) {
    const std::string unified = first_line_of(folder / "cpu.max");
    if (const auto fields = split(unified, ' '); fields.size() == 2) return cpus_for(fields[0], fields[1]);
    return cpus_for(first_line_of(folder / "cpu.cfs_quota_us"), first_line_of(folder / "cpu.cfs_period_us"));
}

// A file that says "max" gives no number.
std::optional<uint64_t> memory_limit_in(const path& folder) {
    std::optional<uint64_t> tightest;
    for (const char* name : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
        const std::string text = first_line_of(folder / name);
        uint64_t bytes = 0;
        std::from_chars(text.data(), text.data() + text.size(), bytes);
        if (bytes != 0) tightest = std::min(bytes, tightest.value_or(bytes));
    }
    return tightest;
}

// The process's group in the v2 hierarchy, or in the v1 hierarchy of the controller.
std::optional<path> own_group(const path& root, bool unified, std::string_view controller) {
    for (const std::string& line : lines_of(root / "proc/self/cgroup")) {
        const auto fields = split(line, ':');
        if (fields.size() < 3 || !(unified ? fields[1].empty() : lists(fields[1], controller))) continue;
        return line.substr(fields[0].size() + fields[1].size() + 2);
    }
    return std::nullopt;
}

// The folders of the process's group and of its ancestors, if this line of mountinfo has any.
std::vector<path> group_folders(const path& root, std::string_view mount, std::string_view controller) {
    constexpr size_t kMountedRoot = 3;
    constexpr size_t kMountPoint = 4;
    const auto fields = split(mount, ' ');
    const auto separator = std::ranges::find(fields, "-");
    if (fields.size() <= kMountPoint || fields.end() - separator < 4) return {};
    const bool unified = separator[1] == "cgroup2";
    if (!unified && !(separator[1] == "cgroup" && lists(separator[3], controller))) return {};
    const std::optional<path> group = own_group(root, unified, controller);
    if (!group) return {};

    std::vector<path> folders{root / path(fields[kMountPoint]).relative_path()};
    for (const path& step : group->lexically_relative(fields[kMountedRoot])) {
        if (step == "..") break;
        folders.push_back(folders.back() / step);
    }
    return folders;
}

template <class Limit>
std::optional<Limit> tightest_limit(const path& root, std::string_view controller,
                                    std::optional<Limit> (*limit_in)(const path& folder)) {
    std::optional<Limit> tightest;
    for (const std::string& mount : lines_of(root / "proc/self/mountinfo")) {
        for (const path& folder : group_folders(root, mount, controller)) {
            if (const auto limit = limit_in(folder)) tightest = std::min(*limit, tightest.value_or(*limit));
        }
    }
    return tightest;
}

}  // namespace

std::optional<uint32_t> cgroup_cpu_quota(const path& root) { return tightest_limit(root, "cpu", quota_in); }

std::optional<uint64_t> cgroup_memory_limit(const path& root) {
    return tightest_limit(root, "memory", memory_limit_in);
}

size_t memory_limit() {
    return remembered([] {
        const size_t machine = static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
        return std::min<size_t>(machine, cgroup_memory_limit("/").value_or(machine));
    });
}

uint32_t cpu_quota() {
    // It is read once, since that takes a dozen files.
    return remembered([] { return cgroup_cpu_quota("/").value_or(UINT32_MAX); });
}

uint32_t allowed_cpus() {
    const uint32_t allowed = Affinity().cpu_count();
    return allowed != 0 ? allowed : online_cpus();
}

uint32_t online_cpus() {
    return remembered([] { return static_cast<uint32_t>(std::max(sysconf(_SC_NPROCESSORS_ONLN), 1L)); });
}

}  // namespace libpar
