#include "timing.h"

#include <algorithm>
#include <chrono>

#include "conformance/guarded_array.h"
#include "conformance/subject.h"
#include "workloads.h"

namespace parctl {

std::optional<double> time_workload(const std::string& workload, const std::string& backend, size_t size) {
    using namespace conformance;
    using Clock = std::chrono::steady_clock;
    constexpr size_t kFewestCalls = 5;
    constexpr std::chrono::milliseconds kShortestTime(100);

    const Subject subject({.backend = backend});
    const Trial trial = make_workload(workload, size);
    const bool has_device = describe_backend(backend).device_count != 0;
    std::vector<GuardedArray> arrays(trial.arguments.begin(), trial.arguments.end());
    std::vector<par_array> views;
    for (GuardedArray& array : arrays) {
        if (has_device) array.upload(subject.get());
        views.push_back(array.view());
    }

    std::vector<double> seconds;
    for (const auto begun = Clock::now();
         seconds.size() < kFewestCalls || Clock::now() - begun < kShortestTime;) {
        for (size_t k = 0; k < views.size(); ++k) {
            const Argument& argument = trial.arguments[k];
            if (argument.after)
                require_ok(par_copy(subject.get(),
                                    par_host_array(argument.before.at(0), views[k].size, views[k].type),
                                    views[k]));
        }
        const auto start = Clock::now();
        const par_status status = trial.call(subject.get(), views);
        seconds.push_back(std::chrono::duration<double>(Clock::now() - start).count());
        if (status == PAR_ERROR_UNSUPPORTED) return std::nullopt;
        require_ok(status);
    }
    for (GuardedArray& array : arrays) {
        array.download(subject.get());
        if (const auto fault = array.find_fault()) throw std::runtime_error("a wrong result: " + *fault);
    }
    std::ranges::sort(seconds);
    return seconds[seconds.size() / 2];
}

}  // namespace parctl
