#include "workloads.h"

#include <algorithm>
#include <chrono>

#include "conformance/folds.h"
#include "conformance/guarded_array.h"
#include "conformance/maps.h"
#include "conformance/sorts.h"
#include "conformance/subject.h"

namespace parctl {
namespace {

using namespace conformance;

struct Workload {
    const char* name;
    Trial (*make)(size_t size);
};

Column random_keys(par_type type, size_t size) { return generate(type, size, Pattern::kRandomBits, 1); }

Trial sum_trial(FoldCall call, par_type type, size_t size) {
    return fold_trial(call, generate(type, size, Pattern::kSmallIntegers, 1),
                      builtin_combine(PAR_OP_SUM, type), {}, {});
}

Trial axpy_trial(size_t size) {
    const Column x = generate(PAR_F32, size, Pattern::kNormal, 1);
    const Column y = generate(PAR_F32, size, Pattern::kNormal, 2);
    const Column expected =
        tabulate(size, [&](size_t j) { return 2.5F * x.get<float>(j) + y.get<float>(j); });
    return {{{"x", Layout::kPacked, x}, {"y", Layout::kPacked, y}, output("out", Layout::kPacked, expected)},
            [op = parse("(x, y) => 2.5f * x + y")](par_context* context, const std::vector<par_array>& a) {
                return par_transform(context, a.data(), 2, a[2], op.get());
            }};
}

constexpr auto kWorkloads = std::to_array<Workload>({
    {"sort_u32",
     [](size_t size) { return sort_trial(random_keys(PAR_U32, size), PAR_ASCENDING, Layout::kPacked); }},
    {"sort_u64",
     [](size_t size) { return sort_trial(random_keys(PAR_U64, size), PAR_ASCENDING, Layout::kPacked); }},
    {"sort_by_key_u32",
     [](size_t size) {
         return sort_by_key_trial(random_keys(PAR_U32, size), random_keys(PAR_U32, size), PAR_ASCENDING,
                                  Layout::kPacked, Layout::kPacked);
     }},
    {"argsort_u32",
     [](size_t size) {
         return argsort_trial(random_keys(PAR_U32, size), PAR_U32, PAR_ASCENDING, Layout::kPacked,
                              Layout::kPacked);
     }},
    {"scan_i32", [](size_t size) { return sum_trial(FoldCall::kInclusiveScan, PAR_I32, size); }},
    {"sum_f32", [](size_t size) { return sum_trial(FoldCall::kReduce, PAR_F32, size); }},
    {"transform_f32", axpy_trial},
});

}  // namespace

std::vector<std::string> workload_names() {
    std::vector<std::string> names(kWorkloads.size());
    std::ranges::transform(kWorkloads, names.begin(), &Workload::name);
    return names;
}

std::optional<double> time_workload(const std::string& workload, const std::string& backend, size_t size) {
    using Clock = std::chrono::steady_clock;
    constexpr size_t kFewestCalls = 5;
    constexpr std::chrono::milliseconds kShortestTime(100);

    const Subject subject({.backend = backend});
    const Trial trial = std::ranges::find(kWorkloads, workload, &Workload::name)->make(size);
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
