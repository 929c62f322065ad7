// opencl.so on PoCL, in what the conformance suite does not reach. Each case runs in a child of this
// process, which itself never opens a driver.
#include <CL/cl.h>
#include <dlfcn.h>
#include <unistd.h>

#include <csignal>
#include <future>
#include <thread>
#include <utility>

#include "conformance/guarded_array.h"
#include "conformance/patterns.h"
#include "conformance/reference.h"
#include "conformance/sorts.h"
#include "gpu/libraries.h"
#include "gpu/llvm_users.h"
#include "probes.h"
#include "support/catch.h"
#include "support/client.h"
#include "support/log_lines.h"

using namespace conformance;
using namespace tests;

namespace {

// The plugin's calls come here first, so that PoCL can pass for a lesser device, or a failing one.
struct Driver {
    cl_device_info question = 0;
    uint64_t hidden_bits = 0;  // of its answer
    size_t allocations = 0;
    size_t compilations = 0;
    int64_t calls_before_failure = -1;

    bool next_event_fails = false;
    void (*while_starting)() = [] {};

    bool fails() { return calls_before_failure >= 0 && calls_before_failure-- == 0; }
} driver;

template <class Function>
Function* real(Function* /*own*/, const char* name) {
    return reinterpret_cast<Function*>(dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), name));
}

}  // namespace

#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): OpenCL's differ between versions
cl_int clGetDeviceInfo(cl_device_id device, cl_device_info question, size_t size, void* answer,
                       size_t* needed) {
    const cl_int error = real(clGetDeviceInfo, __func__)(device, question, size, answer, needed);
    driver.while_starting();
    if (question == driver.question) *static_cast<uint64_t*>(answer) &= ~driver.hidden_bits;
    return error;
}

void* clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t bytes, cl_uint alignment) {
    ++driver.allocations;
    return driver.fails() ? nullptr : real(clSVMAlloc, __func__)(context, flags, bytes, alignment);
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** texts,
                                     const size_t* sizes, cl_int* error) {
    ++driver.compilations;
    return real(clCreateProgramWithSource, __func__)(context, count, texts, sizes, error);
}

cl_int clGetEventInfo(cl_event event, cl_event_info question, size_t size, void* answer, size_t* needed) {
    const cl_int error = real(clGetEventInfo, __func__)(event, question, size, answer, needed);
    if (std::exchange(driver.next_event_fails, false)) *static_cast<cl_int*>(answer) = CL_OUT_OF_RESOURCES;
    return error;
}

cl_kernel clCreateKernel(cl_program program, const char* name, cl_int* error) {
    *error = CL_OUT_OF_RESOURCES;
    return driver.fails() ? nullptr : real(clCreateKernel, __func__)(program, name, error);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
#pragma GCC visibility pop

TEST_CASE("opencl is opened only when it is named") {
    CHECK(in_child([] {
              par_array array{};
              require_ok(par_alloc(nullptr, 1, PAR_I32, &array));
              const bool was_opened = !gpu::loaded_library("/opencl.so").empty();
              return (was_opened ? "opened, " : "not opened, ") + sort_three(lenient_context("opencl").get());
          }) == "not opened, opencl");
}

TEST_CASE("without a driver, the host does the work") {
    const TemporaryFolder nothing;
    const Finished finished =
        client({"sort"}, {"PAR_BACKEND=opencl", "OCL_ICD_VENDORS=" + nothing.path().string()});
    CHECK(finished.out == sorted_on(kBest));
    CHECK_CONTAINS(finished.err, "opencl: no OpenCL driver is installed");
}

TEST_CASE("the program keeps its signal handlers and its signal stack") {
    CHECK(in_child([]() -> std::string {
              const TemporaryFolder cold;
              setenv("PAR_CACHE_DIR", cold.path().c_str(), 1);
              setenv("POCL_CACHE_DIR", cold.path().c_str(), 1);
              const auto own = +[](int) { _exit(1); };
              std::signal(SIGINT, own);
              const auto handlers = [] {
                  std::vector<void (*)(int)> all;
                  for (int signal = 1; signal < NSIG; ++signal) {
                      struct sigaction action {};
                      sigaction(signal, nullptr, &action);
                      all.push_back(action.sa_handler);
                  }
                  stack_t stack{};
                  sigaltstack(nullptr, &stack);
                  return std::pair(all, stack.ss_sp);
              };
              const auto before = handlers();
              const std::string ran_on = transform_three(lenient_context("opencl").get());
              return handlers() == before ? ran_on : "changed";
          }) == "opencl");
}

TEST_CASE("a handler that the program installs while the driver starts is kept") {
    CHECK(in_child([] {
              static constexpr auto kOwn = +[](int) { _exit(1); };
              driver.while_starting = [] { std::signal(SIGUSR1, kOwn); };
              par_device_info info{.struct_size = sizeof info};
              require_ok(par_context_device(lenient_context("opencl").get(), &info));
              return std::signal(SIGUSR1, SIG_DFL) == kOwn ? info.backend : "lost";
          }) == "opencl");
}

TEST_CASE("devices are chosen by number, and arrays move between them") {
    CHECK(in_child([] {
              setenv("POCL_DEVICES", "pthread basic", 1);
              std::string seen;
              std::vector<int32_t> values{3, 1, 2};
              std::vector<par_array> arrays{view(values)};
              for (const char* name : {"opencl", "opencl:1"}) {
                  const Context context = create_context({.backend = name, .strict = PAR_ON});
                  par_device_info info{.struct_size = sizeof info};
                  require_ok(par_context_device(context.get(), &info));
                  seen += std::to_string(info.index) + std::string(info.name).substr(0, 5) + ' ';
                  par_array array{};
                  require_ok(par_alloc(context.get(), 3, PAR_I32, &array));
                  require_ok(par_copy(context.get(), arrays.back(), array));
                  require_ok(par_transform(context.get(), &array, 1, array, parse("(x) => x * 7").get()));
                  require_ok(par_device_array(context.get(), array.data, 3, PAR_I32, &arrays.emplace_back()));
                  if (par_device_array(context.get(), array.data, 4, PAR_I32, &array) == PAR_OK)
                      seen += "overrun ";
              }
              require_ok(par_copy(nullptr, arrays.back(), view(values)));
              const LogLines log;
              seen += std::to_string(values[0]) + ' ' + sort_three(lenient_context("opencl:2").get());
              return seen + joined(log.lines);
          }) ==
          "0basic 1pthre 147 builtin | options.backend=\"opencl:2\" names no usable backend (opencl: it has "
          "no device 2); using builtin");
}

TEST_CASE("a device declines what it could not compute as the host does, and runs the rest") {
    const auto without = [](cl_device_info question, uint64_t bits) {
        return in_child([&] {
            driver = {question, bits};
            const LogLines log;
            const Context context = lenient_context("opencl");
            std::vector<double> keys{2, 1};
            require_ok(par_sort(context.get(), view(keys), PAR_ASCENDING));
            std::string seen = par_last_backend();
            seen += ' ' + transform_three(context.get());
            seen += ' ' + transform_three(context.get(), "(x) => x * 7.0");
            seen += ' ' + transform_three<float>(context.get(), "(x) => max(x * 7, 0)");
            seen += ' ' + transform_three<float>(context.get(), "(x) => x * 14 / 2");
            seen += ' ' + transform_three<float>(context.get(), "(x) => sqrt(x * x * 49)");
            return seen + joined(log.lines);
        });
    };
    CHECK(without(0, 0) == "opencl opencl opencl opencl opencl opencl");
    CHECK_CONTAINS(without(CL_DEVICE_DOUBLE_FP_CONFIG, UINT64_MAX),
                   "opencl opencl builtin opencl opencl opencl | par_transform: opencl:0 declines: the "
                   "device lacks f64");
    CHECK_CONTAINS(without(CL_DEVICE_SINGLE_FP_CONFIG, CL_FP_DENORM),
                   "opencl opencl opencl builtin builtin builtin | par_transform: opencl:0 declines: the "
                   "device lacks f32 denormals");
    CHECK_CONTAINS(without(CL_DEVICE_SINGLE_FP_CONFIG, CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT),
                   "opencl opencl opencl opencl builtin builtin | par_transform: opencl:0 declines: the "
                   "device lacks correctly rounded");
    const std::string unusable = without(CL_DEVICE_SVM_CAPABILITIES, UINT64_MAX);
    CHECK(unusable.starts_with("builtin builtin builtin builtin builtin builtin | "));
    CHECK_CONTAINS(unusable, "it lacks shared virtual memory");
    CHECK_CONTAINS(without(CL_DEVICE_LOCAL_MEM_SIZE, UINT64_MAX << 14), "less than 32 KiB of local memory");
}

TEST_CASE("a repeated call allocates nothing, and a later process compiles nothing") {
    const TemporaryFolder cache;
    const auto work = [&] {
        setenv("PAR_CACHE_DIR", cache.path().c_str(), 1);
        const Context context = lenient_context("opencl");
        std::string seen = sort_three(context.get());
        seen += ' ' + transform_three(context.get());
        const size_t allocations = driver.allocations;
        seen += ' ' + sort_three(context.get());
        seen += ' ' + transform_three(context.get());
        return seen + ", allocated " + std::to_string(driver.allocations - allocations) + ", compiled " +
               std::to_string(driver.compilations);
    };
    CHECK(in_child(work) == "opencl opencl opencl opencl, allocated 0, compiled 3");
    CHECK(in_child(work) == "opencl opencl opencl opencl, allocated 0, compiled 0");
}

TEST_CASE("whichever allocation or launch fails, a sort keeps its elements") {
    CHECK(
        in_child([]() -> std::string {
            const Context context = lenient_context("opencl");
            const LogLines log;
            int64_t failures = 0;
            for (const par_type value_type : {par_type{PAR_U64}, PAR_RECORD(3)}) {
                const Trial trial = sort_by_key_trial(generate(PAR_F32, 3000, Pattern::kEdgeValues, 1),
                                                      generate(value_type, 3000, Pattern::kRandomBits, 2),
                                                      PAR_DESCENDING, Layout::kPacked, Layout::kPacked);
                for (int64_t step = 0; driver.calls_before_failure < 0; ++step, ++failures) {
                    std::vector<GuardedArray> arrays(trial.arguments.begin(), trial.arguments.end());
                    for (GuardedArray& array : arrays) array.upload(context.get());
                    require_ok(par_trim(context.get()));
                    driver.calls_before_failure = step;
                    const par_status status = trial.call(context.get(), {arrays[0].view(), arrays[1].view()});
                    for (GuardedArray& array : arrays) {
                        array.download(context.get());
                        if (status == PAR_OK && array.find_fault())
                            return "a wrong result at step " + std::to_string(step);
                    }
                    if (sorted_rows({arrays[0].elements(), arrays[1].elements()}) !=
                        sorted_rows({trial.arguments[0].before, trial.arguments[1].before}))
                        return "an element was lost at step " + std::to_string(step);
                }
                driver.calls_before_failure = -1;
            }
            return failures > 26 ? sort_three(context.get()) : "too few steps";
        }) == "opencl");
}

TEST_CASE("a stream is declined") {
    CHECK_CONTAINS(in_child([] {
                       int queue = 0;
                       return sort_three(
                           create_context({.backend = "opencl", .stream = &queue, .strict = PAR_ON}).get());
                   }),
                   "takes no stream");
}

TEST_CASE("the driver's compiler does not take an exiting process down") {
    const auto exit_with = [](const std::function<void()>& work) {
        const TemporaryFolder cold;
        return in_child([&]() -> std::string {
            setenv("PAR_CACHE_DIR", cold.path().c_str(), 1);
            setenv("POCL_CACHE_DIR", cold.path().c_str(), 1);
            par_set_log_level(PAR_LOG_OFF);
            work();
            std::exit(0);
        });
    };
    const auto queue_a_scan = [] {
        const Context context =
            create_context({.backend = "opencl", .strict = PAR_ON, .asynchronous = PAR_ON});
        par_array array{};
        require_ok(par_alloc(context.get(), 3'000'000, PAR_U32, &array));
        for (int round = 0; round < 3; ++round)
            require_ok(par_inclusive_scan(context.get(), array, array, PAR_SUM, nullptr));
    };
    CHECK(exit_with(queue_a_scan).empty());
    CHECK(exit_with([&] {
              std::promise<void> queued;
              std::thread([&] {
                  queue_a_scan();
                  queued.set_value();
                  pause();
              }).detach();
              queued.get_future().wait();
          }).empty());
    CHECK(exit_with([] {
              par_array array{};
              require_ok(par_alloc(lenient_context("opencl").get(), 1, PAR_I32, &array));
              std::atexit([] {
                  if (transform_three(lenient_context("opencl").get(), "(x) => x * 6 + x") != "builtin")
                      _exit(1);
              });
              if (transform_three(lenient_context("opencl").get()) != "opencl") _exit(2);
          }).empty());
}

TEST_CASE("PoCL is not asked to compile where its linker would fail, since it would abort") {
    const auto after = [](void (*change)()) {
        return in_child([&] {
            change();
            const LogLines log;
            const std::string ran_on = transform_three(lenient_context("opencl").get());
            return ran_on + joined(log.lines);
        });
    };
    CHECK_CONTAINS(after([] { std::signal(SIGCHLD, SIG_IGN); }),
                   "builtin | par_transform: opencl:0 declines: the program ignores SIGCHLD");
    CHECK_CONTAINS(after([] { setenv("PATH", "/nonesuch", 1); }),
                   "PoCL needs ld, which is not on the PATH); using builtin");
}

TEST_CASE("work that fails in the queue is reported, and the host takes over") {
    const std::string seen = in_child([] {
        const LogLines log;
        const Context context = lenient_context("opencl");
        driver.next_event_fails = true;
        std::string ran_on = transform_three(context.get());
        ran_on += ' ' + transform_three(context.get());
        return ran_on + joined(log.lines);
    });
    CHECK_CONTAINS(seen,
                   "builtin opencl | par_transform: opencl:0 failed to finish its work: queued work gave "
                   "CL_OUT_OF_RESOURCES");
}

TEST_CASE("of hiprtc and PoCL, the second is refused instead of aborting the process") {
    if (!std::filesystem::exists(PAR_TEST_PLUGINS "/emulated64/hip.so"))
        SKIP_TEST("the HIP emulation is not built");
    const auto in_order = [](const std::vector<const char*>& backends) {
        return in_child([&] {
            setenv("PAR_PLUGIN_PATH", PAR_TEST_PLUGINS "/compilers:" PAR_TEST_PLUGINS "/emulated64", 1);
            setenv("PAR_TEST_ARCHITECTURE", "gfx90a", 1);
            std::string seen;
            for (const char* backend : backends) {
                const LogLines log;
                seen += transform_three(lenient_context(backend).get());
                seen += joined(log.lines) + '\n';
            }
            return seen;
        });
    };
    const std::string pocl_second = in_order({"hip_compiler", "opencl"});
    CHECK_CONTAINS(pocl_second, "compiled to machine code");
    CHECK_CONTAINS(pocl_second, std::string("opencl: ") + gpu::kLlvmConflict);
    const std::string hip_second = in_order({"opencl", "hip_compiler", "hip"});
    CHECK(hip_second.starts_with("opencl\n"));
    CHECK_CONTAINS(hip_second, std::string("declines: ") + gpu::kLlvmConflict);
    CHECK_CONTAINS(hip_second, std::string("libpar_hip.so: ") + gpu::kLlvmConflict);
}
