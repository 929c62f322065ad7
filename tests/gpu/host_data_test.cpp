// Host arrays beside a GPU: their transfers, what `auto` learns of those, and the mistakes of a GPU program.
// A process starts a GPU once, so each case runs in a child of this one.
#include <hip/hip_runtime_api.h>
#include <sys/mman.h>

#include <filesystem>
#include <fstream>
#include <numeric>

#include "hip_emulation/control.h"
#include "probes.h"
#include "support/catch.h"
#include "support/log_lines.h"
#include "support/process.h"

using namespace conformance;
using emulation::control;
using namespace tests;
namespace fs = std::filesystem;

namespace {

using Numbers = std::vector<int32_t>;

// This is enough for two threads.
constexpr size_t kLarge = 4'200'001;

Context with_two_threads(const char* backend = "hip") {
    return create_context({.backend = backend, .host_backend = "threads", .threads = 2});
}

par_array allocated(par_context* context, size_t size, decltype(par_alloc)* allocate = par_alloc) {
    par_array array{};
    require_ok(allocate(context, size, PAR_I32, &array));
    return array;
}

// Gives "" if the numbers come back as they went.
std::string round_trips(par_context* context, int trips) {
    Numbers values(kLarge);
    std::iota(values.begin(), values.end(), 1);
    const par_array on_device = allocated(context, kLarge);
    for (int trip = 0; trip < trips; ++trip) {
        Numbers back(kLarge);
        require_ok(par_copy(context, view(values), on_device));
        require_ok(par_copy(context, on_device, view(back)));
        if (back != values) return "wrong";
    }
    return "";
}

std::string error_of(par_status status) { return status == PAR_OK ? "ok" : par_last_error(); }

// Sorts until the GPU takes over, and says after how many that was.
int sorts_before_the_gpu(par_context* context, int most) {
    std::vector<uint8_t> keys(1'100'000);
    const std::vector<uint32_t> values(keys.size());
    int sorts = 0;
    for (; sorts < most; ++sorts) {
        for (size_t j = 0; j < keys.size(); ++j) keys[j] = static_cast<uint8_t>(j * j >> 7);
        require_ok(par_sort_by_key(context, view(keys), view(values), PAR_ASCENDING));
        if (par_last_backend() == std::string("hip")) break;
    }
    return sorts;
}

}  // namespace

TEST_CASE("the host's threads share a large transfer, each through pinned buffers of its own") {
    CHECK(in_child([] {
              const Context context = with_two_threads();
              std::string wrong;
              // One thread may take both parts before the other wakes.
              for (int attempt = 0; attempt < 50 && control().copying_threads.size() < 2; ++attempt)
                  wrong += round_trips(context.get(), 1);
              return wrong + std::to_string(control().copying_threads.size()) + " threads, " +
                     std::to_string(control().pageable_bytes_copied) + " pageable";
          }) == "2 threads, 0 pageable");
}

TEST_CASE("a device that is lost at any step of a shared transfer costs a sort none of its elements") {
    // The keys are few and the values large, since the emulation sorts slowly.
    constexpr size_t kKeys = 64;
    constexpr size_t kWords = kLarge / kKeys + 1;
    std::string seen;
    int64_t step = 0;
    for (; seen != "hip"; step += 3) {
        seen = in_child([&]() -> std::string {
            par_set_log_level(PAR_LOG_OFF);
            Numbers keys(kKeys);
            std::iota(keys.rbegin(), keys.rend(), 0);
            Numbers values(kKeys * kWords);
            for (size_t j = 0; j < values.size(); ++j) values[j] = keys[j / kWords];
            control().fault = emulation::Fault::kSticky;
            control().calls_before_fault = step;
            require_ok(par_sort_by_key(
                with_two_threads().get(), view(keys),
                par_host_array(values.data(), kKeys, PAR_RECORD(kWords * sizeof(int32_t))), PAR_ASCENDING));
            for (size_t j = 0; j < values.size(); ++j) {
                if (values[j] != keys[j / kWords] || values[j] != static_cast<int32_t>(j / kWords))
                    return "wrong";
            }
            return par_last_backend();
        });
        CAPTURE(step, seen);
        REQUIRE((seen == "threads" || seen == "hip"));
    }
    CHECK(step > 40);
}

TEST_CASE("a pinned array is copied with no staging, and is ordinary memory where none can be pinned") {
    CHECK(in_child([] {
              const Context context = with_two_threads();
              const par_array on_device = allocated(context.get(), kLarge);
              const par_array pinned = allocated(context.get(), kLarge, par_alloc_pinned);
              std::fill_n(static_cast<int32_t*>(pinned.data), kLarge, 3);
              require_ok(par_copy(context.get(), pinned, on_device));
              std::string seen = "space " + std::to_string(pinned.space) + ", staged " +
                                 std::to_string(control().pageable_bytes_copied + control().pinned_bytes);
              if (control().registered_bytes < kLarge * sizeof(int32_t)) return seen + ", not pinned";
              require_ok(par_free(context.get(), pinned));
              seen += ", left " + std::to_string(control().registered_bytes);

              const LogLines log;
              control().fault = emulation::Fault::kOutOfMemory;
              control().calls_before_fault = 0;
              require_ok(par_free(context.get(), allocated(context.get(), 1, par_alloc_pinned)));
              return seen + joined(log.lines);
          }) ==
          "space 0, staged 0, left 0 | par_alloc_pinned: hip:0 failed to pin memory: pinning memory gave "
          "hipErrorOutOfMemory; it gives pageable memory");
}

TEST_CASE("the rate of transfers is measured once for all processes, and again if its file is damaged") {
    const TemporaryFolder folder;
    const auto measures = [&] {
        return in_child([&] {
                   setenv("PAR_CACHE_DIR", folder.path().c_str(), 1);
                   const LogLines log(PAR_LOG_INFO);
                   const std::string wrong = round_trips(with_two_threads().get(), 2);
                   return wrong + joined(log.lines);
               }).find("bytes a second between the host and hip:0") != std::string::npos;
    };
    CHECK(measures());
    CHECK(!measures());
    const fs::path file = *fs::directory_iterator(folder.path() / "rates");
    for (const char* damage : {"123456789", "0\n", "fast\n"}) {
        std::ofstream(file) << damage;
        CHECK(measures());
    }

    // The file decides whether `auto` uses the GPU.
    const auto sorts_with = [&](const char* rate) {
        std::ofstream(file) << rate;
        return std::stoi(in_child([&] {
            setenv("PAR_CACHE_DIR", folder.path().c_str(), 1);
            // This starts the GPU, so that only the rates count.
            sort_three(with_two_threads().get());
            return std::to_string(sorts_before_the_gpu(with_two_threads("auto").get(), 3));
        }));
    };
    CHECK(sorts_with("10000000\n") == 3);
    CHECK(sorts_with("1000000000000\n") == 0);
}

TEST_CASE("under auto, a short program does not load the GPU's runtime, and a long one moves to the GPU") {
    CHECK(in_child([]() -> std::string {
              const TemporaryFolder cold;
              setenv("PAR_CACHE_DIR", cold.path().c_str(), 1);
              const Context context = create_context({.backend = "auto", .host_backend = "builtin"});
              sorts_before_the_gpu(context.get(), 1);
              if (read_file("/proc/self/maps").find("libpar_hip.so") != std::string::npos)
                  return "it was loaded";
              if (sorts_before_the_gpu(context.get(), 1000) == 1000) return "it was never used";
              const std::vector<uint32_t> values(1'100'000);
              uint32_t sum = 0;
              require_ok(par_reduce(context.get(), view(values), par_host_array(&sum, 1, PAR_U32), PAR_SUM,
                                    nullptr));
              return par_last_backend();
          }) == "builtin");
}

TEST_CASE("a device pointer in a host array is an error, on whichever backend the call would run") {
    CHECK(in_child([] {
              void* data = nullptr;
              if (hipMalloc(&data, 12) != hipSuccess) return std::string("no memory");
              const par_array mistaken = par_host_array(data, 3, PAR_I32);
              const Numbers sound(3);
              std::string seen = error_of(par_sort(lenient_context("hip").get(), mistaken, PAR_ASCENDING));
              return seen + '\n' + error_of(par_copy(lenient_context("host").get(), view(sound), mistaken));
          }) ==
          "par_sort: keys is a host array, but its data is on hip:0; use par_device_array for device memory\n"
          "par_copy: out is a host array, but its data is on hip:0; use par_device_array for device memory");
}

TEST_CASE("after a reset, a device's arrays are errors and host arrays go to the host") {
    const std::string seen = in_child([] {
        hipStream_t stream = nullptr;
        if (hipStreamCreate(&stream) != hipSuccess) return std::string("no stream");
        const Context context =
            create_context({.backend = "hip", .host_backend = "builtin", .stream = stream});
        const par_array stale = allocated(context.get(), 3);
        const par_array pinned = allocated(context.get(), 3, par_alloc_pinned);
        std::string ran = transform_three(context.get());
        if (hipDeviceReset() != hipSuccess) return std::string("no reset");
        // This may get an address that libpar has had.
        void* own = nullptr;
        if (hipMalloc(&own, 48) != hipSuccess) return std::string("no memory");

        const LogLines log;
        ran += ", " + transform_three(context.get());
        ran += ", " + error_of(par_sort(context.get(), pinned, PAR_ASCENDING));
        ran += ", " + error_of(par_sort(context.get(), stale, PAR_ASCENDING));
        for (const par_array& array : {stale, pinned}) ran += ", " + error_of(par_free(context.get(), array));
        ran += ", " + error_of(par_trim(context.get()));
        return ran + (hipFree(own) == hipSuccess ? "" : ", and the program's memory was freed");
    });
    CHECK(seen == "hip, builtin, ok, par_sort: hip:0 is lost: the program has reset it, ok, ok, ok");
}

TEST_CASE("after a reset, a count is the host's if the host has taken over its address") {
    CHECK(in_child([] {
              const Context context = lenient_context("hip");
              const par_array first = allocated(context.get(), 1024);
              const par_array second = allocated(context.get(), 1024);
              if (hipDeviceReset() != hipSuccess) return std::string("no reset");
              auto* const count = static_cast<size_t*>(first.data);
              const Numbers keys{4, 4, 5};
              Numbers out(3);
              const Context host = lenient_context("builtin");
              std::string seen = error_of(par_free(context.get(), second));
              seen += ", " + error_of(par_unique(host.get(), view(keys), view(out), count));
              if (mmap(count, sizeof *count, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) != count)
                  return seen + ", the address is taken";
              seen += ", " + error_of(par_unique(host.get(), view(keys), view(out), count));
              return seen + ", " + std::to_string(*count);
          }) == "ok, par_unique: hip:0 is lost: the program has reset it, ok, 2");
}
