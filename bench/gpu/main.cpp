// libpar against the vendor's own library, on data that is on the device. Each run ends with a wait, unless
// it is queued.
#include <algorithm>
#include <cstdio>

#include "command.h"
#include "rows.h"

namespace bench {
namespace {

// Every row's arrays have elements at the least size, and its keys fit in an int at the greatest.
constexpr size_t kLeastSize = 1000;
constexpr size_t kGreatestSize = 1'000'000'000;

// These rows are also queued at the least size, where the host's part of a call is all that is timed.
constexpr std::array kQueuedRows{"transform, a * x + y", "reduce i32", "inclusive_scan f32"};
constexpr double kMostQueuedMicroseconds = 10;

// It lasts as long as the process, and only allocates.
par_context* open_device(const std::string& backend) {
    const par_options settings{.struct_size = sizeof settings, .backend = backend.c_str(), .strict = PAR_OFF};
    static par_context* context = nullptr;
    require_ok(par_context_create(&settings, &context));
    par_device_info device{.struct_size = sizeof device};
    require_ok(par_context_device(context, &device));
    if (device.backend == nullptr || device.backend != std::string(vendor_name()))
        throw std::runtime_error(backend + " gives no device of this vendor");
    use_device(device.index);
    std::printf("%s:%u is %s\n", device.backend, device.index, device.name);
    return context;
}

std::vector<Entry> prepare(const Options& options) {
    const auto [least, greatest] = std::ranges::minmax(options.sizes);
    if (least < kLeastSize || greatest > kGreatestSize || options.backends.size() != 1)
        throw std::runtime_error("it takes one backend, and sizes from 1e3 to 1e9");
    par_context* memory = open_device(options.backends[0]);

    const std::vector<DeviceRow> rows = rows_of_size(kLeastSize);
    std::vector<Entry> entries;
    for (size_t k = 0; k < rows.size(); ++k) {
        const auto maker = [=](bool is_queued) {
            return [=](size_t size) { return contest_of(rows_of_size(size)[k], size, memory, is_queued); };
        };
        entries.push_back({rows[k].name, maker(false), rows[k].target});
        if (std::ranges::count(kQueuedRows, rows[k].name) == 0) continue;
        entries.push_back({.name = rows[k].name + ", queued",
                           .make = maker(true),
                           .only_size = kLeastSize,
                           .most_microseconds = kMostQueuedMicroseconds});
    }
    return entries;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
    return bench::run_benchmark(argc, argv,
                                {"Compares libpar on a GPU with the vendor's own library.",
                                 {.sizes = {1e8},
                                  .rounds = 5,
                                  .backends = {bench::vendor_name()},
                                  .pauses_between_turns = false,
                                  .goes_on_after_failure = true},
                                 bench::prepare});
}
