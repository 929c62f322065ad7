// What can be missing or go wrong under hip.so, on the emulation. A plugin is probed once and a lost
// device stays lost, so each case runs in a child of this process, which itself never opens one.

#include <hip/hip_runtime_api.h>

#include <thread>
#include <utility>

#include "conformance/by_key.h"
#include "conformance/folds.h"
#include "conformance/guarded_array.h"
#include "conformance/maps.h"
#include "conformance/ordered.h"
#include "conformance/reference.h"
#include "conformance/segments.h"
#include "conformance/selections.h"
#include "conformance/sorts.h"
#include "hip_emulation/control.h"
#include "probes.h"
#include "support/catch.h"
#include "support/client.h"
#include "support/log_lines.h"
#include "support/sampled_checks.h"

using namespace conformance;
using emulation::control;
using emulation::Fault;
using namespace tests;

namespace {

constexpr const char* kPastLastStep = "the call has no such step";

void share_host_memory() { control().is_integrated[0] = control().can_use_pageable_memory = true; }

enum class Data : uint8_t { kStaged, kShared, kOnDevice };

// Returns what is wrong, or "".
std::string inject(const Trial& trial, bool is_sort, Data data, Fault fault, int64_t step) {
    const bool on_device = data == Data::kOnDevice;
    if (data == Data::kShared) share_host_memory();
    const Context context = lenient_context("hip");
    std::vector<GuardedArray> arrays(trial.arguments.begin(), trial.arguments.end());
    std::vector<par_array> views;
    for (GuardedArray& array : arrays) {
        if (on_device) array.upload(context.get());
        views.push_back(array.view());
    }
    const LogLines log;
    control().fault = fault;
    control().calls_before_fault = step;
    const par_status status = trial.call(context.get(), views);
    const std::string message = par_last_error();
    if (std::exchange(control().calls_before_fault, -1) >= 0) return kPastLastStep;

    const bool is_overwritten = !is_sort && trial.arguments.size() == 1;
    if (status != PAR_OK && (!on_device || (fault == Fault::kOutOfMemory && !is_overwritten)))
        return "the host did not take over: " + message;
    if (status != PAR_OK && message.find("hipError") == std::string::npos)
        return "no cause is given: " + message;
    if (status == PAR_OK && par_last_backend() != std::string("hip") &&
        joined(log.lines).find("hipError") == std::string::npos)
        return "it fell back without a reason";
    if (!on_device || fault != Fault::kSticky) {
        std::vector<Column> before;
        std::vector<Column> after;
        for (size_t k = 0; k < arrays.size(); ++k) {
            arrays[k].download(context.get());
            if (const auto wrong = arrays[k].find_fault(); wrong && status == PAR_OK) return *wrong;
            if (trial.arguments[k].name == "offsets") continue;
            before.push_back(trial.arguments[k].before);
            after.push_back(arrays[k].elements());
        }
        if (is_sort && sorted_rows(before) != sorted_rows(after))
            return "the sort lost an element: " + message;
    }
    const std::string next = sort_three(context.get());
    return next == (fault == Fault::kSticky ? "builtin" : "hip") ? "" : "the next call ran on " + next;
}

void inject_at_every_step(const std::string& name, const Trial& trial) {
    for (const Data data : {Data::kStaged, Data::kShared, Data::kOnDevice}) {
        for (const Fault fault : {Fault::kOutOfMemory, Fault::kOnce, Fault::kSticky}) {
            int64_t step = 0;
            for (;; ++step) {
                const std::string wrong =
                    in_child([&] { return inject(trial, name.starts_with("sort"), data, fault, step); });
                if (wrong == kPastLastStep) break;
                CAPTURE(name, data, fault, step, wrong);
                REQUIRE(wrong.empty());
            }
            CAPTURE(name, data, fault);
            CHECK(step != 0);
        }
    }
}

// Returns the first of a sample of the conformance checks that does not pass on host arrays, or "".
std::string first_failure() {
    const Subject subject({.backend = "hip", .placement = Placement::kHost});
    for (const Family& family : kFamilies) {
        for (const Check& check : sampled_checks(family, 8, 2, 3000)) {
            const Trial trial = check.make(check.size);
            if (trial.uses_callback || trial.is_copy) continue;
            const Verdict verdict = judge(trial, subject);
            if (verdict.kind != Verdict::Kind::kPassed) return check.description + ": " + verdict.why;
        }
    }
    return "";
}

}  // namespace

TEST_CASE("a fault at any step gives the right result or a clear error, and no sort loses an element") {
    // Long enough for rocPRIM to sort in several launches.
    constexpr size_t kSize = 4200;
    const Column floats = generate(PAR_F32, kSize, Pattern::kEdgeValues, 1);
    const Column words = generate(PAR_U32, kSize, Pattern::kRandomBits, 2);
    const Column bytes = generate(PAR_I8, 50, Pattern::kRandomBits, 3);
    const Column records = generate(PAR_RECORD(12), 50, Pattern::kRandomBits, 4);
    constexpr Layout kPacked = Layout::kPacked;
    inject_at_every_step("sort of floats",
                         sort_by_key_trial(floats, words, PAR_DESCENDING, kPacked, kPacked));
    inject_at_every_step("sort of bytes",
                         sort_by_key_trial(bytes, slice(words, 0, 50), PAR_ASCENDING, kPacked, kPacked));
    inject_at_every_step("sort of records",
                         sort_by_key_trial(bytes, records, PAR_ASCENDING, Layout::kStrided, kPacked));
    inject_at_every_step("argsort",
                         argsort_trial(bytes, PAR_I64, PAR_DESCENDING, kPacked, Layout::kBackwards));
    const Column init = Column::of<uint32_t>({100});
    inject_at_every_step("scan", fold_trial(FoldCall::kInclusiveScan, words,
                                            builtin_combine(PAR_OP_SUM, PAR_U32), init, {.in_place = true}));
    inject_at_every_step("reduce", fold_trial(FoldCall::kReduce, words, last_nonzero(PAR_U32), init, {}));
    inject_at_every_step(
        "staged in pinned memory",
        fold_trial(FoldCall::kExclusiveScan, generate(PAR_U32, 70'000, Pattern::kRandomBits, 5),
                   last_nonzero(PAR_U32), init, {}));
}

TEST_CASE("so does a fault at any step of the catalogue's kernels") {
    // This is more than one tile.
    constexpr size_t kSize = 4200;
    const Column keys = generate(PAR_I32, kSize, Pattern::kMostlyZeros, 1);
    const Column values = generate(PAR_I32, kSize, Pattern::kRandomBits, 2);
    const PieceFold by_expression{FoldCall::kReduce, last_nonzero(PAR_I32), PAR_I32};
    inject_at_every_step("partition", select_trial(SelectCall::kPartition, keys, {values}, is_negative(), 0));
    inject_at_every_step("reduce by key", reduce_by_key_trial(keys, values, by_expression, {}));
    inject_at_every_step("top-k", top_k_trial(values, 10, TopOutputs::kBoth, PAR_I32, PAR_ASCENDING));
    inject_at_every_step("sort of segments", segmented_sort_trial(values, keys, {0, 500, 900, 1400, 1900},
                                                                  PAR_U32, PAR_ASCENDING));
    // The long segment takes rocPRIM's sort and a merge.
    inject_at_every_step("sort of a long segment",
                         segmented_sort_trial(generate(PAR_F32, kSize, Pattern::kEdgeValues, 3), values,
                                              {0, 50, kSize}, PAR_U32, PAR_DESCENDING));
}

TEST_CASE("a long sort that breaks off costs the device only if it was in the caller's own memory") {
    const Trial trial = sort_trial(generate(PAR_U8, PAR_HIP_LONGEST_FOLD + 1, Pattern::kRandomBits, 1),
                                   PAR_ASCENDING, Layout::kPacked);
    for (int64_t step = 0; step < 4; ++step)
        CHECK(in_child([&] { return inject(trial, true, Data::kStaged, Fault::kOnce, step); }).empty());
    // The host takes over with the keys restored from their backup.
    CHECK(in_child([&] { return inject(trial, true, Data::kShared, Fault::kOnce, 1); }) ==
          "the next call ran on builtin");
    CHECK_CONTAINS(in_child([&] { return inject(trial, true, Data::kOnDevice, Fault::kOnce, 1); }),
                   "hip:0 is lost: the radix sort gave hipErrorLaunchOutOfResources");
}

TEST_CASE("a device for which the runtime has none of the kernels is left alone") {
    const std::string seen = in_child([] {
        control().has_kernels = false;
        const LogLines log;
        const Context context = lenient_context("hip");
        par_array array{};
        require_ok(par_alloc(context.get(), 1, PAR_I32, &array));
        const std::string ran_on = sort_three(context.get());
        return "space " + std::to_string(array.space) + ", " + ran_on + joined(log.lines);
    });
    CHECK(seen.starts_with("space 0, builtin | "));
    CHECK_CONTAINS(seen, "looking for the plugin's kernels gave hipErrorNoBinaryForGpu");
}

TEST_CASE("a GPU that the kernels were not built for is refused before the runtime is loaded") {
    const auto with = [](const std::string& variable) {
        return client({"sort"}, {"PAR_PLUGIN_PATH=" PAR_TEST_PLUGINS "/emulated64", "PAR_BACKEND=hip",
                                 "LD_DEBUG=files", variable});
    };
    const Finished unknown = with("HSA_OVERRIDE_GFX_VERSION=11.0.0");
    CHECK(unknown.out == sorted_on(kBest));
    CHECK_CONTAINS(
        unknown.err,
        "gfx1100 is not among the architectures that hip.so was built for (gfx90a gfx950 gfx1030)");
    CHECK(unknown.err.find("/libpar_hip.so") == std::string::npos);
    CHECK_CONTAINS(with("ROCR_VISIBLE_DEVICES=5").err, "hip: no AMD GPU is visible");

    const TemporaryFolder folder;
    std::filesystem::copy_file(PAR_TEST_PLUGINS "/emulated64/hip.so", folder.path() / "hip.so");
    const Finished alone = client({"sort"}, {"PAR_PLUGIN_PATH=" + folder.path().string(), "PAR_BACKEND=hip"});
    CHECK(alone.out == sorted_on(kBest));
    CHECK_CONTAINS(alone.err, "there is no worker for a HIP runtime in " + folder.path().string());
}

TEST_CASE("a device that the runtime reports with another architecture is left alone") {
    const auto with = [](const std::string& first) {
        return in_child([&] {
            control().architectures[0] = first;
            control().architectures[1] = "gfx942:sramecc+";
            const LogLines log;
            const Context second = lenient_context("hip:1");
            par_array array{};
            require_ok(par_alloc(second.get(), 1, PAR_I32, &array));
            std::string seen = "space " + std::to_string(array.space) + ", " + transform_three(second.get());
            seen += ", launches " + std::to_string(control().launches) + ", ";
            seen += sort_three(lenient_context("hip:0").get());
            return seen + joined(log.lines);
        });
    };
    CHECK(with("").starts_with("space 0, builtin, launches 0, hip | "));
    CHECK_CONTAINS(with(""), "gfx942 is not among the architectures");
    CHECK(with("gfx803").starts_with("space 0, builtin, launches 0, builtin | "));
    CHECK_CONTAINS(
        with("gfx803"),
        "names no usable backend (hip: host emulation of HIP, wavefront size 64: gfx803 is not among");
}

TEST_CASE("auto takes the best usable device, and plain hip the current one if it is usable") {
    const auto chosen = [](void (*prepare)()) {
        return in_child([&] {
            prepare();
            std::string seen;
            for (const char* backend : {"auto", "hip"}) {
                par_device_info info{.struct_size = sizeof info};
                require_ok(par_context_device(lenient_context(backend).get(), &info));
                seen += info.backend + (':' + std::to_string(info.index)) + ' ';
            }
            return seen;
        });
    };
    CHECK(chosen([] {}) == "hip:0 hip:0 ");
    CHECK(chosen([] { control().architectures[0] = "gfx1036"; }) == "hip:1 hip:1 ");
    CHECK(chosen([] { control().is_integrated[0] = true; }) == "hip:1 hip:0 ");
    CHECK(chosen([] { control().memory_bus_bits[1] *= 2; }) == "hip:1 hip:0 ");
    CHECK(chosen([] {
              control().is_integrated[0] = true;
              control().architectures[1] = "gfx1036";
          }) == "hip:0 hip:0 ");
}

TEST_CASE("host arrays are staged unless the GPU is integrated and can use pageable memory") {
    const auto staging_of = [](bool is_integrated, bool can_use_pageable_memory) {
        return in_child([&] {
            control().is_integrated[0] = is_integrated;
            control().can_use_pageable_memory = can_use_pageable_memory;
            const std::string ran_on = transform_three(lenient_context("hip").get());
            // The first allocation is the mark by which a reset is noticed.
            return ran_on + (control().allocations > 1 ? " allocated" : "") +
                   (control().pageable_bytes_copied != 0 ? " copied" : "");
        });
    };
    CHECK(staging_of(true, true) == "hip");
    CHECK(staging_of(true, false) == "hip allocated copied");
    CHECK(staging_of(false, true) == "hip allocated copied");
}

TEST_CASE(
    "a lent array is not given back while work is queued on it, even if another call loses the device") {
    CHECK(in_child([] {
              share_host_memory();
              par_set_log_level(PAR_LOG_OFF);
              hipStream_t stream = nullptr;
              if (hipStreamCreate(&stream) != hipSuccess) return std::string("no stream");
              const Context context =
                  create_context({.backend = "hip", .host_backend = "builtin", .stream = stream});
              control().after_module_launch = [] {
                  std::vector<uint8_t> keys(PAR_HIP_LONGEST_FOLD + 1);
                  control().calls_before_fault = 1;
                  std::thread([&] {
                      require_ok(par_sort(lenient_context("hip").get(), view(keys), PAR_ASCENDING));
                  }).join();
              };
              const std::string ran_on = transform_three(context.get());
              return ran_on + (hipStreamQuery(stream) == hipSuccess ? ", drained" : ", still queued");
          }) == "builtin, drained");
}

TEST_CASE("an init that lies in a lent output survives a fault") {
    std::string seen;
    int64_t step = 0;
    for (; seen != kPastLastStep; ++step) {
        seen = in_child([&]() -> std::string {
            share_host_memory();
            par_set_log_level(PAR_LOG_OFF);
            const std::vector<int32_t> ones(size_t{2} * PAR_HIP_LONGEST_FOLD, 1);
            std::vector<int32_t> out(ones.size(), 5);
            control().calls_before_fault = step;
            require_ok(
                par_inclusive_scan(lenient_context("hip").get(), view(ones), view(out), PAR_SUM, &out[9]));
            if (control().calls_before_fault >= 0) return kPastLastStep;
            return std::to_string(out.back() - ones.size());
        });
        REQUIRE((seen == "5" || seen == kPastLastStep));
    }
    CHECK(step > 3);
}

TEST_CASE("every family is right on a device that shares the host's memory") {
    const std::string failure = in_child([] {
        share_host_memory();
        return first_failure();
    });
    INFO(failure);
    CHECK(failure.empty());
}

TEST_CASE("on a GPU of several dies, sorts and scans do not use an older rocPRIM's look-back") {
    const auto programs_for = [](const char* architecture, const Trial& trial) {
        return in_child([&] {
            control().architectures[0] = architecture;
            const Verdict verdict =
                judge(trial, Subject({.backend = "hip", .placement = Placement::kDevice}));
            return verdict.kind == Verdict::Kind::kPassed ? std::to_string(control().loaded_modules)
                                                          : verdict.why;
        });
    };
    const Column words = generate(PAR_U32, 9000, Pattern::kRandomBits, 1);
    const Combine sum = builtin_combine(PAR_OP_SUM, PAR_U32);
    for (const Trial& trial : {sort_by_key_trial(generate(PAR_F64, 9000, Pattern::kEdgeValues, 2), words,
                                                 PAR_DESCENDING, Layout::kPacked, Layout::kPacked),
                               argsort_trial(generate(PAR_I8, 9000, Pattern::kRandomBits, 3), PAR_I64,
                                             PAR_ASCENDING, Layout::kStrided, Layout::kPacked),
                               fold_trial(FoldCall::kExclusiveScan, words, sum, {}, {})}) {
        CHECK(programs_for("gfx950", trial) == "1");
        CHECK(programs_for("gfx90a", trial) == "0");
    }
    CHECK(programs_for("gfx950", fold_trial(FoldCall::kReduce, words, sum, {}, {})) == "0");
}

TEST_CASE("hiprtc is not called once the process has begun to exit") {
    const TemporaryFolder cold;
    CHECK(in_child([&]() -> std::string {
              setenv("PAR_CACHE_DIR", cold.path().c_str(), 1);
              par_set_log_level(PAR_LOG_OFF);
              if (sort_three(lenient_context("hip").get()) != "hip") return "it has no device";
              std::atexit([] {
                  if (transform_three(lenient_context("hip").get(), "(x) => x * 6 + x") != "builtin")
                      _exit(1);
              });
              if (transform_three(lenient_context("hip").get()) != "hip") return "it does not compile";
              std::exit(0);
          }).empty());
}

TEST_CASE("without a run-time compiler, expressions run on the host and built-ins on the device") {
    const std::string seen = in_child([] {
        control().compiler_library = "libnonesuch.so";
        const LogLines log;
        const Context context = lenient_context("hip");
        std::string ran = transform_three(context.get());
        ran += ' ' + transform_three(context.get());
        const Column in = generate(PAR_I16, 100, Pattern::kRandomBits, 1);
        for (const int32_t which : {PAR_OP_MIN, PAR_OP_SUM}) {
            for (const FoldCall call : {FoldCall::kInclusiveScan, FoldCall::kReduce}) {
                const Trial fold = fold_trial(call, in, builtin_combine(which, PAR_F64), {},
                                              {Layout::kStrided, Layout::kBackwards});
                const Verdict verdict =
                    judge(fold, Subject({.backend = "hip", .placement = Placement::kDevice}));
                if (verdict.kind != Verdict::Kind::kPassed) return verdict.why;
            }
        }
        return ran + " passed" + joined(log.lines);
    });
    CHECK(
        seen.starts_with("builtin builtin passed | par_transform: hip:0 declines: there is no run-time "
                         "compiler (hiprtc): libnonesuch.so"));
    CHECK(std::ranges::count(seen, '|') == 1);
}

TEST_CASE("the log names the run-time compiler, as parctl info shows it") {
    const std::string seen = in_child([] {
        const LogLines log;
        par_set_log_level(PAR_LOG_INFO);
        const std::string ran_on = transform_three(lenient_context("hip").get());
        return ran_on + joined(log.lines);
    });
    CHECK_CONTAINS(seen, " | hip: compiles expressions with /");
}

TEST_CASE("a kernel is compiled once for all processes, and again if its file is damaged") {
    const TemporaryFolder folder;
    const auto compilations = [](const std::string& cache) {
        return in_child([&] {
            setenv("PAR_CACHE_DIR", cache.c_str(), 1);
            const LogLines log;
            const std::string ran_on = transform_three(lenient_context("hip").get());
            return ran_on + ' ' + std::to_string(control().compilations) + joined(log.lines);
        });
    };
    CHECK(compilations(folder.path()) == "hip 1");
    CHECK(compilations(folder.path()) == "hip 0");
    const std::filesystem::path entry = *std::filesystem::directory_iterator(folder.path() / "hip");
    std::filesystem::resize_file(entry, std::filesystem::file_size(entry) - 100);
    CHECK(compilations(folder.path()) == "hip 1");
    CHECK(compilations(folder.path()) == "hip 0");
    CHECK(compilations(folder.write("not a folder", "")) == "hip 1");
}
