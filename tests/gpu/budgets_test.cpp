// A primitive on a GPU is bound by launches, waits and memory traffic, which the emulation can count.
#include <hip/hip_runtime_api.h>

#include <cstdio>

#include "catalogue_calls.h"
#include "hip_emulation/control.h"
#include "support/catch.h"

using emulation::control;

namespace {

constexpr size_t kSize = 1'000'000;
// This is 1% of an element.
constexpr double kLittleScratch = 0.04;

struct Budget {
    const char* call;
    size_t launches;  // Fills and copies on the device count too.
    double passes;    // This is the traffic over the least that the call needs.
    double scratch_bytes_each = kLittleScratch;
    size_t table_traffic =
        0;  // This is for the tables that work-groups have of their own, beyond the passes.
};

// Each work-group reads the edges, and reads and writes the counts. It has at least four elements for each
// bin.
constexpr size_t traffic_of_bins(size_t bins) {
    return std::min<size_t>(kSize / (4 * bins), 512) * 3 * bins * sizeof(float);
}

// docs/gpus.md has what these come to.
constexpr auto kBudgets = std::to_array<Budget>({
    {"transform", 1, 1.0, 0},
    {"reduce", 2, 1.01},
    {"argmin", 2, 1.01},
    {"minmax", 2, 1.01},
    // A second request moves the tuple to its columns.
    {"reduce of tuples", 3, 1.01},
    {"scan", 2, 1.05},
    {"scan by an expression", 2, 1.05},
    {"copy_if", 2, 1.05},
    {"copy_if of tuples", 2, 1.05},
    {"unique", 2, 1.05},
    {"partition", 3, 1.6},
    {"run lengths", 2, 1.05},
    {"integer reduce by key", 2, 1.05},
    {"integer scan by key", 2, 1.05},
    {"float reduce by key", 5, 1.6, 8},
    {"float scan by key", 5, 1.6, 8},
    {"reduce of short segments", 5, 1.6},
    {"reduce of uneven segments", 5, 1.6},
    {"scan of short segments", 5, 1.6},
    {"scan of uneven segments", 5, 1.6},
    {"merge", 3, 1.1},
    {"set union", 3, 1.5},
    {"set intersection", 3, 1.5},
    {"set difference", 3, 1.5},
    {"symmetric difference", 3, 1.5},
    {"histogram by edges", 2, 1.01, kLittleScratch, traffic_of_bins(256)},
    {"histogram of 4,096 bins", 2, 1.02, kLittleScratch, traffic_of_bins(4096)},
    {"top 100", 12, 4, 1},
    {"top 100 of equal keys", 12, 4.1, 1},
    {"sort of short segments", 3, 1.1},
    // Each is one launch, after a fill of the word for its fault, and one of the place for its totals.
    {"forall", 2, 1.01},
    {"forall with totals", 3, 1.05},
    {"group-by", 3, 1.05},
    {"group-by with a float sum", 4, 2.1},
});

struct Spent {
    size_t launches, waits, scratch_bytes, traffic_bytes, uncounted_launches;
};

Spent measure(par_context* context, const tests::CatalogueCalls::Call& call) {
    REQUIRE_OK(par_trim(context));
    control().peak_bytes = control().live_bytes;
    const emulation::Control before = control();
    REQUIRE_OK(call.run());
    const size_t waits = control().waits - before.waits;
    REQUIRE_OK(par_wait(context));
    // Pinned memory is the host's.
    const size_t scratch_bytes =
        control().peak_bytes - before.live_bytes - (control().pinned_bytes - before.pinned_bytes);
    return {control().launches + control().fills_and_copies - before.launches - before.fills_and_copies,
            waits, scratch_bytes, control().traffic_bytes - before.traffic_bytes,
            control().uncounted_launches - before.uncounted_launches};
}

conformance::Context counting_context(par_switch asynchronous) {
    control().counts_traffic = true;
    control().most_tiles = kSize;
    return conformance::create_context({.backend = "hip", .strict = PAR_ON, .asynchronous = asynchronous});
}

}  // namespace

TEST_CASE("each call keeps to its launches, waits, scratch and memory traffic") {
    const conformance::Context context = counting_context(PAR_OFF);
    const tests::CatalogueCalls catalogue(context.get(), kSize);
    for (const Budget& budget : kBudgets) {
        CAPTURE(budget.call);
        const tests::CatalogueCalls::Call& call = catalogue.calls.at(budget.call);
        const Spent spent = measure(context.get(), call);
        const double passes =
            static_cast<double>(spent.traffic_bytes) / static_cast<double>(call.least_bytes());
        const double scratch = static_cast<double>(spent.scratch_bytes) / kSize;
        std::printf("%-28s %2zu launches, %zu waits, %.3f passes, %.4f bytes of scratch\n", budget.call,
                    spent.launches, spent.waits, passes, scratch);
        CHECK(spent.launches <= budget.launches);
        CHECK(spent.waits == 1);
        CHECK(scratch <= budget.scratch_bytes_each);
        CHECK(passes <= budget.passes + static_cast<double>(budget.table_traffic) /
                                            static_cast<double>(call.least_bytes()));
        CHECK(passes > 0.9);
        // Only rocPRIM's sort of a top-k's candidates is beyond the counters.
        if (!std::string_view(budget.call).starts_with("top")) CHECK(spent.uncounted_launches == 0);
    }
}

TEST_CASE("a kernel is one launch") {
    const conformance::Context context = counting_context(PAR_OFF);
    const tests::CatalogueCalls catalogue(context.get(), 20'000);
    for (const char* name : {"forall", "forall with totals"}) {
        const size_t before = control().launches;
        REQUIRE_OK(catalogue.calls.at(name).run());
        CHECK(control().launches == before + 1);
    }
}

TEST_CASE("the precompiled scans and reduces keep to their launches and waits") {
    const conformance::Context context = counting_context(PAR_OFF);
    for (const par_type type : {PAR_I32, PAR_F32}) {
        par_array data{};
        // The emulation's runtime takes no more in one piece.
        REQUIRE_OK(par_alloc(context.get(), PAR_HIP_LONGEST_FOLD + 1, type, &data));
        const par_array in = par_slice(data, 0, PAR_HIP_LONGEST_FOLD);
        const par_array total = par_slice(data, in.size, 1);
        for (const auto fold : {par_inclusive_scan, par_exclusive_scan, par_reduce}) {
            CAPTURE(type, fold == par_reduce);
            const Spent spent = measure(
                context.get(),
                {[&] { return fold(context.get(), in, fold == par_reduce ? total : in, PAR_SUM, nullptr); }});
            CHECK(spent.uncounted_launches != 0);
            CHECK(spent.launches <= 2);
            CHECK(spent.waits == 1);
        }
        REQUIRE_OK(par_free(context.get(), data));
    }
}

TEST_CASE("a queued call that returns no count waits for nothing") {
    const conformance::Context context = counting_context(PAR_ON);
    const tests::CatalogueCalls catalogue(context.get(), 20'000);
    for (const char* name :
         {"transform", "reduce", "reduce of tuples", "argmin", "minmax", "scan", "integer scan by key",
          "float scan by key", "reduce of short segments", "scan of uneven segments", "merge", "search",
          "histogram by edges", "histogram of 4,096 bins", "top 100", "scatter", "forall",
          "forall with totals"}) {
        CAPTURE(name);
        const Spent spent = measure(context.get(), catalogue.calls.at(name));
        CHECK(spent.launches != 0);
        CHECK(spent.waits == 0);
    }
}
