#include "routing/costs.h"

#include "devices/link_rate.h"
#include "host/run.h"

namespace libpar {
namespace {

// This is one thread of a Zen 3 core, rounded, from par-bench. It stands until the process has timed its own.
constexpr double kHostBytesPerSecond = 1e10;
// Memory does not keep up with more threads than this.
constexpr uint32_t kMostUsefulThreads = 16;

constexpr double kDefaultLinkBytesPerSecond = 1e10;
// This is about what PCIe 5 carries.
constexpr double kBestLinkBytesPerSecond = 5e10;
// A smaller gain does not pay for starting a GPU runtime, even over many calls.
constexpr double kLeastBudgetSeconds = 1e-3;
// This is an estimate for loading a vendor's runtime and listing its devices.
constexpr double kRuntimeLoadSeconds = 0.2;

// These are the totals of the requests that were weighed, and then ran on the host.
struct HostTimes {
    std::atomic<double> modelled = 0;
    std::atomic<double> taken = 0;
};

constinit std::array<HostTimes, std::variant_size_v<decltype(Request::family)>> host_times;
constinit std::atomic<double> forgone_seconds = 0;

double host_seconds(double cost, uint32_t threads) {
    return cost / kHostBytesPerSecond / std::min(threads, kMostUsefulThreads);
}

double bytes_moved(const Request& request) {
    double bytes = 0;
    request.accesses().for_each_column([&](const par_array& column, const Access& access) {
        const double trips = access.writes() && access.needs_old_values() ? 2 : 1;
        bytes += trips * static_cast<double>(column.size * size_of(column.type));
    });
    return bytes;
}

}  // namespace

HostCost::HostCost(const Request& request, uint32_t threads)
    : family_(request.family.index()),
      threads_(threads),
      modelled_seconds_(host_seconds(host::compute_cost(request), threads)) {
    if (modelled_seconds_ < kLeastBudgetSeconds) return;
    bytes_moved_ = bytes_moved(request);
    // Staging passes the data through the host's memory too, so only the computing is saved.
    staging_seconds_ = host_seconds(bytes_moved_, threads);
    is_worth_weighing_ = modelled_seconds_ - staging_seconds_ >= kLeastBudgetSeconds;
}

double HostCost::saved_seconds() const {
    const HostTimes& times = host_times[family_];
    const double modelled = times.modelled;
    return modelled_seconds_ * (modelled > 0 ? times.taken / modelled : 1) - staging_seconds_;
}

double HostCost::budget_for(const Device& device) const {
    // A backup of what is worked on in place costs less than has been allowed for staging.
    if (device.shares_host_memory()) return saved_seconds();
    const par_memory& memory = device.memory;
    double rate = memory.bytes_per_second != nullptr ? memory.bytes_per_second(device.index) : 0;
    if (rate <= 0 && memory.copy_threads != nullptr) rate = measured_link_rate(device, threads_).value_or(0);
    return saved_seconds() - bytes_moved_ / (rate > 0 ? rate : kDefaultLinkBytesPerSecond);
}

bool HostCost::pays_for_a_runtime() const {
    const double gain = std::max(saved_seconds() - bytes_moved_ / kBestLinkBytesPerSecond, 0.0);
    return (forgone_seconds += gain) >= kRuntimeLoadSeconds;
}

void HostCost::note_time_taken(double seconds) const {
    host_times[family_].taken += seconds;
    host_times[family_].modelled += modelled_seconds_;
}

}  // namespace libpar
