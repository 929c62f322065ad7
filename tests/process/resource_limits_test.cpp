#include "process/resource_limits.h"

#include "support/catch.h"
#include "support/process.h"

using libpar::cgroup_cpu_quota;

TEST_CASE("a cgroup v2 quota is the tightest on the way to the root, rounded up") {
    const tests::TemporaryFolder root;
    root.write("proc/self/cgroup", "0::/jobs/mine\n");
    root.write("proc/self/mountinfo",
               "30 24 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw\n");
    root.write("sys/fs/cgroup/jobs/mine/cpu.max", "max 100000\n");
    CHECK(!cgroup_cpu_quota(root.path()));
    root.write("sys/fs/cgroup/jobs/cpu.max", "150000 100000\n");
    CHECK(cgroup_cpu_quota(root.path()).value_or(0) == 2);
    root.write("sys/fs/cgroup/jobs/mine/cpu.max", "100000 100000\n");
    CHECK(cgroup_cpu_quota(root.path()).value_or(0) == 1);
}

TEST_CASE("a cgroup v1 quota is found where a container mounts its own group") {
    const tests::TemporaryFolder root;
    root.write("proc/self/cgroup", "3:cpuset:/other\n2:cpu,cpuacct:/docker/abc\n");
    root.write(
        "proc/self/mountinfo",
        "nonsense\n40 30 0:33 /docker/abc /sys/fs/cgroup/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct\n");
    root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
    CHECK(!cgroup_cpu_quota(root.path()));
    root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "250000\n");
    CHECK(cgroup_cpu_quota(root.path()).value_or(0) == 3);
}

TEST_CASE("a cgroup's memory limit is the tightest that throttles or kills") {
    const tests::TemporaryFolder root;
    root.write("proc/self/cgroup", "4:memory:/old\n0::/jobs/mine\n");
    root.write("proc/self/mountinfo",
               "30 24 0:26 / /v2 rw - cgroup2 cgroup2 rw\n31 24 0:27 / /v1 rw - cgroup cgroup rw,memory\n");
    root.write("v2/jobs/mine/memory.max", "max\n");
    CHECK(!libpar::cgroup_memory_limit(root.path()));
    uint64_t bytes = uint64_t{1} << 40;
    for (const char* file :
         {"v2/jobs/memory.max", "v2/jobs/mine/memory.high", "v1/old/memory.limit_in_bytes"}) {
        root.write(file, std::to_string(bytes /= 2) + "\n");
        CHECK(libpar::cgroup_memory_limit(root.path()).value_or(0) == bytes);
    }
}
