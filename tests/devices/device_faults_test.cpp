// A failure at every step of every algorithm on the test devices. A lost device stays lost, so each
// case runs in a child of this process, which itself never opens a device.
#include <algorithm>

#include "conformance/folds.h"
#include "conformance/guarded_array.h"
#include "conformance/maps.h"
#include "conformance/moves.h"
#include "conformance/reference.h"
#include "conformance/segments.h"
#include "conformance/selections.h"
#include "conformance/sorts.h"
#include "support/catch.h"
#include "support/log_lines.h"
#include "support/process.h"
#include "support/test_device.h"

using namespace conformance;

namespace {

constexpr size_t kSize = 6;
constexpr const char* kPastLastStep = "the call has no such step";

struct NamedTrial {
    std::string name;
    Trial trial;
    bool is_sort;
};

int32_t is_less(void* /*user*/, const void* a, const void* b) {
    return *static_cast<const uint32_t*>(a) < *static_cast<const uint32_t*>(b) ? 1 : 0;
}

std::vector<NamedTrial> every_algorithm(Layout layout) {
    const Column keys = generate(PAR_U32, kSize, Pattern::kRandomBits, 1);
    const Column values = generate(PAR_RECORD(12), kSize, Pattern::kRandomBits, 2);
    const Column init = Column::of<uint32_t>({100});
    const Combine sum = builtin_combine(PAR_OP_SUM, PAR_U32);
    const Column doubled = tabulate(kSize, [&](size_t j) { return keys.get<uint32_t>(j) * 2; });
    const Operator twice = parse("(x) => x * 2");

    Trial by_comparison = sort_trial(keys, PAR_ASCENDING, layout);
    by_comparison.call = [](par_context* context, const std::vector<par_array>& a) {
        return par_sort_by_comparison(context, a[0], is_less, nullptr);
    };
    const auto transform = [=](par_context* context, const std::vector<par_array>& a) {
        return par_transform(context, a.data(), 1, a.back(), twice.get());
    };
    const auto transform_reduce = [=](par_context* context, const std::vector<par_array>& a) {
        return par_transform_reduce(context, kSize, a.data(), 1, a[1], twice.get(), PAR_SUM, init.at(0));
    };
    const auto copy = [](par_context* context, const std::vector<par_array>& a) {
        return par_copy(context, a[0], a[1]);
    };
    return {
        {"sort", sort_trial(keys, PAR_DESCENDING, layout), true},
        {"sort by key", sort_by_key_trial(keys, values, PAR_ASCENDING, layout, layout), true},
        {"sort by comparison", by_comparison, true},
        {"argsort", argsort_trial(keys, PAR_I64, PAR_ASCENDING, layout, layout), false},
        {"inclusive scan", fold_trial(FoldCall::kInclusiveScan, keys, sum, init, {layout, layout}), false},
        {"exclusive scan in place",
         fold_trial(FoldCall::kExclusiveScan, keys, sum, init, {layout, layout, true}), false},
        {"reduce", fold_trial(FoldCall::kReduce, keys, sum, init, {layout, layout}), false},
        {"empty reduce", fold_trial(FoldCall::kReduce, Column(PAR_U32, 0), sum, init, {layout, layout}),
         false},
        {"transform", {{{"in", layout, keys}, output("out", layout, doubled)}, transform}, false},
        {"transform in place", {{{"data", layout, keys, doubled}}, transform}, false},
        {"transform and reduce",
         {{{"in", layout, keys}, output("out", layout, expected_fold(FoldCall::kReduce, doubled, sum, init))},
          transform_reduce},
         false},
        {"copy", {{{"in", layout, keys}, output("out", layout, keys)}, copy}, false},
    };
}

// The second column ascends, so that the sort is one by key.
Trial tuple_sort(const Column& second) {
    Trial trial = sort_by_key_trial(Column::of<int32_t>({3, -1, -1, 2}), second, PAR_ASCENDING,
                                    Layout::kPacked, Layout::kPacked);
    trial.call = [](par_context* context, const std::vector<par_array>& a) {
        const par_view both{.struct_size = sizeof both, .columns = a.data(), .count = 2};
        return par_sort(context, par_view_array(&both), PAR_ASCENDING);
    };
    return trial;
}

// One of each way in which the catalogue writes: by index, up to a count, in place, and two columns.
std::vector<NamedTrial> some_of_the_catalogue() {
    const Column keys = Column::of<int32_t>({3, -1, -1, 2});
    const Column values = generate(PAR_RECORD(12), keys.size, Pattern::kRandomBits, 2);
    const std::vector<size_t> offsets{0, 1, 4};
    const PieceFold sum{FoldCall::kInclusiveScan, builtin_combine(PAR_OP_SUM, PAR_I32), PAR_I32, {}, true};
    return {
        {"scatter", scatter_trial(values, {4, 0, 2, 1}, PAR_I32, 5), false},
        {"copy_if", select_trial(SelectCall::kCopyIf, values, {keys}, is_negative(), 1), false},
        {"segmented scan in place", segmented_fold_trial(keys, offsets, PAR_I32, sum), false},
        {"segmented sort", segmented_sort_trial(keys, std::nullopt, offsets, PAR_I32, PAR_ASCENDING), true},
        {"segmented sort by key", segmented_sort_trial(keys, values, offsets, PAR_U64, PAR_ASCENDING), true},
        {"sort of a tuple of integers", tuple_sort(Column::of<int32_t>({1, 4, 5, 6})), true},
        {"sort of a tuple with a float", tuple_sort(Column::of<float>({1, 4, 5, 6})), true}};
}

struct Injection {
    std::string device;
    unsigned on_device;  // a bit for each argument
    par_switch strict;
    par_switch asynchronous;
    Failure failure;
    bool declines;  // which sends device arrays through the host
    size_t step;
};

// Returns what is wrong, or "".
std::string inject(const NamedTrial& named, const Injection& injection) {
    const Trial& trial = named.trial;
    DeviceControl& control = tests::control_of(injection.device);
    const Context context = create_context({.backend = injection.device.c_str(),
                                            .host_backend = "builtin",
                                            .strict = injection.strict,
                                            .asynchronous = injection.asynchronous});
    std::vector<GuardedArray> arrays(trial.arguments.begin(), trial.arguments.end());
    std::vector<par_array> views;
    for (GuardedArray& array : arrays) {
        if ((injection.on_device >> views.size() & 1) != 0) array.upload(context.get());
        views.push_back(array.view());
    }

    const tests::LogLines log;
    const size_t allocations = control.live_allocations;
    control = {.failing_step = injection.step,
               .failure = injection.failure,
               .declines = injection.declines,
               .live_allocations = allocations};
    par_status status = trial.call(context.get(), views);
    const std::string ran_on = par_last_backend();
    const par_status called = status;
    if (const par_status waited = injection.on_device != 0 ? par_wait(context.get()) : PAR_OK;
        status == PAR_OK)
        status = waited;
    const std::string message = par_last_error();
    if (control.steps <= injection.step) return kPastLastStep;
    control.failing_step = SIZE_MAX;
    control.declines = false;

    if (control.live_allocations != allocations) return "device memory leaked";
    if (status != PAR_OK && message.find(injection.device) == std::string::npos)
        return "the error does not name the device: " + message;
    if (status != PAR_OK && injection.on_device == 0 && injection.strict == PAR_OFF)
        return "the host did not take over: " + message;
    const bool fell_back = called == PAR_OK && ran_on == "builtin";
    if (fell_back && (injection.strict == PAR_ON || log.lines.empty())) return "it fell back without a word";

    const bool lost = injection.failure == Failure::kForGood;
    std::vector<Column> before;
    std::vector<Column> after;
    for (size_t k = 0; k < arrays.size(); ++k) {
        if (lost && views[k].space != 0) continue;
        arrays[k].download(context.get());
        if (const auto fault = arrays[k].find_fault(); fault && status == PAR_OK) return *fault;
        if (!trial.arguments[k].after) continue;
        before.push_back(trial.arguments[k].before);
        after.push_back(arrays[k].elements());
    }
    if (named.is_sort && sorted_rows(before) != sorted_rows(after))
        return "the sort lost an element, or parted a key from its value: " + message;

    std::array<int32_t, 2> next{2, 1};
    status = par_sort(context.get(), par_host_array(next.data(), next.size(), PAR_I32), PAR_ASCENDING);
    if (lost && injection.strict == PAR_ON)
        return status == PAR_ERROR_DEVICE ? "" : "a strict call did not fail on a lost device";
    if (status != PAR_OK || next[0] != 1) return std::string("the next call failed: ") + par_last_error();
    return par_last_backend() == (lost ? "builtin" : injection.device)
               ? ""
               : std::string("the next call ran on ") + par_last_backend();
}

size_t inject_at_every_step(const NamedTrial& named, Injection injection) {
    for (injection.step = 0;; ++injection.step) {
        const std::string fault = tests::in_child([&] { return inject(named, injection); });
        if (fault == kPastLastStep) return injection.step;
        CAPTURE(named.name, injection.device, injection.on_device, injection.strict, injection.asynchronous,
                injection.failure, injection.declines, injection.step);
        INFO(fault);
        REQUIRE(fault.empty());
    }
}

size_t inject_every_failure(const NamedTrial& named, const std::string& device, unsigned on_device) {
    size_t injected = 0;
    for (const Failure failure :
         {Failure::kOnce, Failure::kOutOfMemory, Failure::kQueued, Failure::kForGood}) {
        injected += inject_at_every_step(named, {device, on_device, PAR_OFF, PAR_OFF, failure, false});
        injected += inject_at_every_step(named, {device, on_device, PAR_ON, PAR_OFF, failure, false});
        if (on_device == 0) continue;
        injected += inject_at_every_step(named, {device, on_device, PAR_OFF, PAR_ON, failure, false});
        injected += inject_at_every_step(named, {device, on_device, PAR_OFF, PAR_OFF, failure, true});
    }
    return injected;
}

}  // namespace

TEST_CASE("a failure at any step gives the right result or a clear error, and no sort loses an element") {
    const std::string device = GENERATE("testdev", "baredev");
    const Layout layout = GENERATE(Layout::kPacked, Layout::kStrided);
    tests::control_of(device);
    for (const NamedTrial& named : every_algorithm(layout)) {
        size_t injected = 0;
        for (unsigned on_device = 0; on_device < 1U << named.trial.arguments.size(); ++on_device)
            injected += inject_every_failure(named, device, on_device);
        CHECK(injected >= 16);
    }
}

TEST_CASE("so does a failure at any step of the catalogue") {
    const unsigned on_device = GENERATE(0U, ~0U);
    tests::control_of("testdev");
    for (const NamedTrial& named : some_of_the_catalogue())
        CHECK(inject_every_failure(named, "testdev", on_device) >= 100);
}

TEST_CASE("a lost device is dropped with one warning") {
    const std::string seen = tests::in_child([] {
        DeviceControl& control = tests::control_of("testdev");
        const Context context = create_context({.backend = "testdev", .host_backend = "builtin"});
        par_array on_device{};
        require_ok(par_alloc(context.get(), 3, PAR_I32, &on_device));
        const tests::LogLines log;
        control.failing_step = control.steps;
        control.failure = Failure::kForGood;
        std::array<int32_t, 3> keys{3, 1, 2};
        require_ok(par_sort(context.get(), par_host_array(keys.data(), 3, PAR_I32), PAR_ASCENDING));

        const size_t steps = control.steps;
        require_ok(par_sort(context.get(), par_host_array(keys.data(), 3, PAR_I32), PAR_DESCENDING));
        par_array later{};
        require_ok(par_alloc(context.get(), 3, PAR_I32, &later));
        std::string text = par_status_name(par_sort(context.get(), on_device, PAR_ASCENDING));
        text += std::string(" | ") + par_last_error() + " | ";
        const size_t more_steps = control.steps - steps;
        text += par_status_name(par_free(context.get(), on_device));
        text += " | space " + std::to_string(later.space) + " | more steps " + std::to_string(more_steps);
        for (const std::string& line : log.lines) text += " | " + line;
        return text;
    });
    CHECK(seen ==
          "PAR_ERROR_DEVICE | par_sort: testdev:0 is lost: it fell off the bus | PAR_OK | space 0 | more "
          "steps 0 | "
          "par_sort: testdev:0 is lost: it fell off the bus; the next backend runs it");
}

TEST_CASE("under auto, a device plugin is not even probed for a small sort or for a sum") {
    const std::string seen = tests::in_child([] {
        const std::vector<uint32_t> keys(20'000'000);
        const par_array all = par_host_array(keys.data(), keys.size(), PAR_U32);
        uint32_t total = 0;
        require_ok(par_sort(nullptr, par_slice(all, 0, 10'000), PAR_ASCENDING));
        require_ok(par_reduce(nullptr, all, par_host_array(&total, 1, PAR_U32), PAR_SUM, nullptr));
        require_ok(par_inclusive_scan(nullptr, all, all, PAR_SUM, nullptr));
        return std::to_string(tests::control_of("testdev").probes);
    });
    CHECK(seen == "0");
}
