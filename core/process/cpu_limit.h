#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace libpar {

// The CPUs that the process's cgroups, v1 or v2, give it time for, rounded up. `root` is "/" but in tests.
std::optional<uint32_t> cgroup_cpu_quota(const std::filesystem::path& root);

// The process's quota, or UINT32_MAX.
uint32_t cpu_quota();

// The CPUs in this thread's affinity mask. At least 1.
uint32_t allowed_cpus();

// The machine's CPUs: the same on every thread, and for the whole process. It allocates nothing.
uint32_t online_cpus();

}  // namespace libpar
