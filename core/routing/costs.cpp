#include "routing/costs.h"

#include <algorithm>

#include "host/eval/program.h"

namespace libpar {
namespace {

// One thread of a Zen 3 core, rounded, from par-bench.
constexpr double kHostBytesPerSecond = 1e10;
constexpr double kSortSecondsPerElement = 6e-9;
constexpr double kSortSecondsPerByte = 0.7e-9;
// Memory does not keep up with more threads than this.
constexpr uint32_t kMostUsefulThreads = 16;

constexpr double kDefaultLinkBytesPerSecond = 1e10;
// A smaller gain does not pay for starting a GPU runtime, even over many calls.
constexpr double kLeastBudgetSeconds = 1e-3;

double bytes_in(std::span<const par_array> arrays) {
    double bytes = 0;
    for (const par_array& array : arrays) bytes += static_cast<double>(array.size * size_of(array.type));
    return bytes;
}

double bytes_moved(const Request& request) {
    return bytes_in(request.inputs) +
           bytes_in(request.outputs) * (request.algorithm == Algorithm::kSort ? 2 : 1);
}

// On one thread, beyond reading the inputs and writing the outputs.
double compute_seconds(const Request& request) {
    const auto size = static_cast<double>(request.size);
    if (request.algorithm == Algorithm::kSort || request.algorithm == Algorithm::kArgsort) {
        const bool is_counted = request.algorithm == Algorithm::kSort && request.outputs.size() == 1 &&
                                size_of(request.outputs[0].type) <= 2;
        return is_counted ? 0
                          : size * kSortSecondsPerElement +
                                (bytes_in(request.inputs) + bytes_in(request.outputs)) * kSortSecondsPerByte;
    }
    const auto cost = [](const Operation& operation) {
        return operation.code != nullptr && !operation.is_conversion ? host::program_of(*operation.code).cost
                                                                     : 0;
    };
    return size * static_cast<double>(cost(request.map) + cost(request.combine)) / kHostBytesPerSecond;
}

}  // namespace

double device_time_budget(const Request& request, uint32_t host_threads) {
    // A device's catalogue takes several passes, which pays only for data that is there already.
    if (is_in_catalogue(request.algorithm)) return -1;
    // Staging passes the data through the host's memory too, so only the computing is saved.
    const double saved = (compute_seconds(request) - bytes_moved(request) / kHostBytesPerSecond) /
                         std::min(host_threads, kMostUsefulThreads);
    return saved >= kLeastBudgetSeconds ? saved : -1;
}

double transfer_seconds(const Request& request, const Device& device) {
    const double stated =
        device.memory.bytes_per_second != nullptr ? device.memory.bytes_per_second(device.index) : 0;
    return bytes_moved(request) / (stated > 0 ? stated : kDefaultLinkBytesPerSecond);
}

}  // namespace libpar
