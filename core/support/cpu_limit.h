#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace libpar {

// The CPUs that the process's cgroups, v1 or v2, give it time for, rounded up. `root` is "/" but in tests.
std::optional<uint32_t> cgroup_cpu_quota(const std::filesystem::path& root);

// The CPUs in this thread's affinity mask, within the quota. At least 1.
uint32_t usable_cpus();

}  // namespace libpar
