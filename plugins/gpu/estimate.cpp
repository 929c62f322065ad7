// The model counts memory traffic. It can be off by a small factor, since host-device transfers dominate.
#include "gpu/estimate.h"

#include "gpu/arrays.h"
#include "gpu/builtins.h"

namespace gpu {
namespace {

constexpr double kLaunchSeconds = 2e-5;
// These are the fractions of peak memory bandwidth that sorts and the other algorithms reach.
constexpr double kSortEfficiency = 0.4;
constexpr double kStreamingEfficiency = 0.6;
// This is the cost of creating a device context, or of compiling a program.
constexpr double kOneOffSeconds = 0.3;

double bytes_in(const par_array* arrays, size_t count) {
    double bytes = 0;
    for (const par_array& array : std::span(arrays, count))
        bytes += static_cast<double>(gpu::bytes_in(array));
    return bytes;
}

double working_seconds(const par_request& request, double bytes_per_second) {
    const double read = bytes_in(request.inputs, request.input_count);
    const double written = bytes_in(request.outputs, request.output_count);
    if (!is_sort(request))
        return kLaunchSeconds + (2 * read + written) / (kStreamingEfficiency * bytes_per_second);
    const auto passes = static_cast<double>(size_of(keys_of(request).type) + 1);
    return passes * (kLaunchSeconds + 2 * (read + written) / (kSortEfficiency * bytes_per_second));
}

}  // namespace

double estimate_seconds(Device& device, const par_request& request, bool must_compile) {
    const double working = working_seconds(request, device.driver->traits.bytes_per_second);
    const int one_offs = (device.has_started ? 0 : 1) + (must_compile ? 1 : 0);
    if (one_offs == 0) return working;
    // One-off costs are amortised: a program that has made n such calls will probably make n more.
    return working + one_offs * kOneOffSeconds / static_cast<double>(++device.cold_estimates);
}

}  // namespace gpu
