// How libpar's time and memory grow from 1e7 to 1e8 elements, on each of the conformance suite's patterns.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <fstream>

#include "conformance/patterns.h"
#include "conformance/subject.h"

namespace {

using namespace conformance;

constexpr int kRounds = 3;

// `other` has as many u32 as there are keys.
struct Job {
    const char* name;
    par_type type;
    par_status (*call)(par_context* context, par_array keys, par_array other);
};

par_status sort(par_context* context, par_array keys, par_array /*other*/) {
    return par_sort(context, keys, PAR_ASCENDING);
}

constexpr auto kJobs = std::to_array<Job>({
    {"sort u32", PAR_U32, sort},
    {"sort f64", PAR_F64, sort},
    {"argsort u32", PAR_U32,
     [](par_context* c, par_array keys, par_array order) {
         return par_argsort(c, keys, order, PAR_ASCENDING);
     }},
    {"top 1000", PAR_U32,
     [](par_context* c, par_array keys, par_array top) {
         return par_top_k(c, keys, {}, par_slice(top, 0, 1000), PAR_DESCENDING);
     }},
    {"scan by key", PAR_U32,
     [](par_context* c, par_array keys, par_array sums) {
         return par_inclusive_scan_by_key(c, keys, sums, sums, PAR_SUM, nullptr);
     }},
});

double resident_megabytes(const std::string& field) {
    std::ifstream status("/proc/self/status");
    std::string word;
    while (status >> word && word != field) continue;
    double kilobytes = 0;
    status >> kilobytes;
    return kilobytes / 1000;
}

struct Cost {
    double milliseconds = 1e300;
    double megabytes = 0;  // at the peak, beyond the arrays
};

Cost cost_of(const Job& job, const Column& input) {
    const Context context = create_context({.backend = "host", .strict = PAR_ON});
    Column keys = input;
    const Column other(PAR_U32, input.size);
    std::ofstream("/proc/self/clear_refs") << 5;  // forgets the peak
    const double before = resident_megabytes("VmRSS:");
    Cost cost;
    for (int round = 0; round < kRounds; ++round) {
        keys.bytes = input.bytes;
        const auto start = std::chrono::steady_clock::now();
        require_ok(job.call(context.get(), par_host_array(keys.at(0), keys.size, keys.type),
                            par_host_array(other.at(0), other.size, other.type)));
        const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
        cost.milliseconds = std::min(cost.milliseconds, taken.count());
    }
    cost.megabytes = resident_megabytes("VmHWM:") - before;
    return cost;
}

void print_pattern(Pattern pattern) {
    for (const par_type type : {PAR_U32, PAR_F64}) {
        const Column small = generate(type, size_t{1} << 20, pattern, 1);
        const Column middle = generate(type, 10'000'000, pattern, 1);
        const Column large = generate(type, 100'000'000, pattern, 1);
        for (const Job& job : kJobs) {
            if (job.type != type) continue;
            const Cost at_2_20 = cost_of(job, small);
            const Cost at_1e7 = cost_of(job, middle);
            const Cost at_1e8 = cost_of(job, large);
            std::printf("%-22s%-13s%9.2f%9.1f%9.1f%7.1f%9.1f%9.1f\n", name_of(pattern).c_str(), job.name,
                        at_2_20.milliseconds, at_1e7.milliseconds, at_1e8.milliseconds,
                        at_1e8.milliseconds / at_1e7.milliseconds, at_1e7.megabytes, at_1e8.megabytes);
            std::fflush(stdout);
        }
    }
}

}  // namespace

int main() try {
    std::printf("%-35s%9s%9s%9s%7s%9s%9s\n", "", "ms 2^20", "ms 1e7", "ms 1e8", "ratio", "MB 1e7", "MB 1e8");
    for (size_t index = 0; index < kPatternNames.size(); ++index) print_pattern(static_cast<Pattern>(index));
    return 0;
} catch (const std::exception& failure) {
    std::fprintf(stderr, "par-growth: %s\n", failure.what());
    return 1;
}
