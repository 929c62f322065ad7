#include "routing/costs.h"

#include "host/run.h"

namespace libpar {
namespace {

// This is one thread of a Zen 3 core, rounded, from par-bench.
constexpr double kHostBytesPerSecond = 1e10;
// Memory does not keep up with more threads than this.
constexpr uint32_t kMostUsefulThreads = 16;

constexpr double kDefaultLinkBytesPerSecond = 1e10;
// A smaller gain does not pay for starting a GPU runtime, even over many calls.
constexpr double kLeastBudgetSeconds = 1e-3;

double bytes_moved(const Request& request) {
    double bytes = 0;
    request.accesses().for_each_column([&](const par_array& column, const Access& access) {
        const double trips = access.writes() && access.needs_old_values() ? 2 : 1;
        bytes += trips * static_cast<double>(column.size * size_of(column.type));
    });
    return bytes;
}

}  // namespace

double device_time_budget(const Request& request, uint32_t host_threads) {
    const double compute = host::compute_cost(request);
    if (compute < kLeastBudgetSeconds * kHostBytesPerSecond) return -1;
    // Staging passes the data through the host's memory too, so only the computing is saved.
    const double saved =
        (compute - bytes_moved(request)) / kHostBytesPerSecond / std::min(host_threads, kMostUsefulThreads);
    return saved >= kLeastBudgetSeconds ? saved : -1;
}

double transfer_seconds(const Request& request, const Device& device) {
    // A backup of what is worked on in place costs less than the budget has allowed for staging.
    if (device.shares_host_memory()) return 0;
    const double stated =
        device.memory.bytes_per_second != nullptr ? device.memory.bytes_per_second(device.index) : 0;
    return bytes_moved(request) / (stated > 0 ? stated : kDefaultLinkBytesPerSecond);
}

}  // namespace libpar
