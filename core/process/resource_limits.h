// How many CPUs and how much memory the process may use, by its cgroups and by its affinity mask.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace libpar {

// The tightest cgroup quota, v1 or v2, rounded up to whole CPUs. `root` is "/" except in tests.
std::optional<uint32_t> cgroup_cpu_quota(const std::filesystem::path& root);

// The tightest cgroup limit on memory, in bytes, whether it throttles or kills.
std::optional<uint64_t> cgroup_memory_limit(const std::filesystem::path& root);

// This process's CPU quota, or UINT32_MAX if it has none.
uint32_t cpu_quota();

// The machine's memory, or this process's cgroup limit if that is less.
size_t memory_limit();

// The number of CPUs in this thread's affinity mask, which is at least 1.
uint32_t allowed_cpus();

// The machine's CPU count, which is the same for every thread and every call. It allocates nothing.
uint32_t online_cpus();

}  // namespace libpar
