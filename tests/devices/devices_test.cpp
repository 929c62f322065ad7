// The core's side of devices, on the test devices.
#include <algorithm>
#include <atomic>
#include <numeric>
#include <thread>

#include "conformance/patterns.h"
#include "support/catch.h"
#include "support/contexts.h"
#include "support/log_lines.h"
#include "support/on_device.h"
#include "support/process.h"
#include "support/test_device.h"

using namespace conformance;
using tests::fresh_control;
using tests::LogLines;
using tests::Numbers;
using tests::OnDevice;
using tests::view;
using tests::view_one;

namespace {

par_device_info device_of(const Context& context) {
    par_device_info info{.struct_size = sizeof info};
    require_ok(par_context_device(context.get(), &info));
    return info;
}

// Where a sort of host keys runs, which is checked too.
std::string backend_of_sort(const Context& context, size_t size = 100) {
    const Numbers keys = tests::values_of<int32_t>(generate(PAR_I32, size, Pattern::kRandomBits, 1));
    REQUIRE_OK(par_sort(context.get(), view(keys), PAR_ASCENDING));
    CHECK(std::ranges::is_sorted(keys));
    return par_last_backend();
}

// The test devices are global, so each case undoes its settings and planted failures.
// A process gives each warning once, so no two cases may cause the same fallback if one of them counts
// warnings.
class FreshDevices {
public:
    FreshDevices() = default;
    FreshDevices(const FreshDevices&) = delete;
    FreshDevices& operator=(const FreshDevices&) = delete;
    ~FreshDevices() {
        for (DeviceControl* used : {&control, &threaddev})
            *used = {.live_allocations = used->live_allocations};
    }

    DeviceControl& control = fresh_control();
    DeviceControl& threaddev = tests::control_of("threaddev");
};

}  // namespace

TEST_CASE_METHOD(FreshDevices, "the host cannot read the test device's memory") {
    const OnDevice numbers(create_context({.backend = "testdev"}), {1});
    const std::string read =
        tests::in_child([&] { return std::to_string(*static_cast<volatile int32_t*>(numbers.array.data)); });
    CHECK_CONTAINS(read, "the child died");
}

TEST_CASE_METHOD(FreshDevices, "a context's device is the first usable one that it names, and stays") {
    CHECK(device_of(create_context({.backend = "cpp"})).backend == nullptr);
    CHECK(device_of(create_context({.backend = "host"})).space == 0);
    CHECK(std::string(device_of(create_context({})).backend) == "testdev");
    const par_device_info second =
        device_of(create_context({.backend = "hip, testdev:7, TestDev:1", .strict = PAR_ON}));
    CHECK((second.index == 1 && std::string(second.name) == "Second test device"));

    control.current_device = 1;
    const Context current = create_context({.backend = "testdev"});
    CHECK(backend_of_sort(current) == "testdev");
    control.current_device = 0;
    CHECK(OnDevice(current, {1}).array.space == second.space);
    CHECK(control.last_device == 1);

    const par_backend_info info = describe_backend("baredev");
    CHECK((info.device_count == 2 && info.parts == (PAR_PART_MEMORY | PAR_PART_ALGORITHMS) &&
           info.threads == 0));
    CHECK(std::string(info.device_names[1]) == "baredev:1");
}

TEST_CASE_METHOD(FreshDevices, "par_copy goes in every direction, with any strides") {
    const size_t size = GENERATE(5, 4'200'000);
    std::vector<Context> places{create_context({.backend = "cpp"}), create_context({.backend = "testdev:0"}),
                                create_context({.backend = "testdev:1"})};
    if (size == 5) places.push_back(create_context({.backend = "baredev"}));
    Numbers numbers(2 * size);
    std::iota(numbers.begin(), numbers.end(), 1);
    // Packed, and every other element from the end.
    for (const auto& [in_step, out_step] :
         {std::pair<ptrdiff_t, ptrdiff_t>{1, 1}, {1, -2}, {-2, 1}, {-2, -2}}) {
        const auto first = [&](ptrdiff_t step) {
            return static_cast<ptrdiff_t>(step < 0 ? 2 * size - 1 : 0);
        };
        const auto part = [&](const par_array& whole, ptrdiff_t step) {
            return par_array{par_slice(whole, first(step), 1).data, size, 4 * step, PAR_I32, whole.space};
        };
        Numbers expected(2 * size);
        for (ptrdiff_t j = 0; j < static_cast<ptrdiff_t>(size); ++j)
            expected[first(out_step) + j * out_step] = numbers[first(in_step) + j * in_step];
        for (const Context& from : places) {
            const OnDevice in(from, numbers);
            for (const Context& to : places) {
                const OnDevice out(to, Numbers(2 * size));
                REQUIRE_OK(par_copy(places[0].get(), part(in.array, in_step), part(out.array, out_step)));
                CHECK((out.read() == expected));
            }
        }
    }
}

TEST_CASE_METHOD(FreshDevices, "a copy or a packing whose threads do not start is done, and reported") {
    const Context context =
        create_context({.backend = "testdev", .host_backend = "threadless", .threads = 2, .strict = PAR_ON});
    Numbers from(1 << 20);
    std::iota(from.begin(), from.end(), 0);
    const Numbers to(from.size());
    CHECK_FAILS(par_copy(context.get(), view(from), view(to)), PAR_ERROR_UNAVAILABLE,
                "did not run its tasks");
    CHECK((to == from));

    const par_array odd = par_field(par_host_array(from.data(), from.size() / 2, PAR_RECORD(8)), 4, PAR_I32);
    CHECK_FAILS(par_sort(context.get(), odd, PAR_DESCENDING), PAR_ERROR_UNAVAILABLE, "did not run its tasks");
    CHECK((from[0] == 0 && from[1] == to.back() && from.back() == 1));
}

TEST_CASE_METHOD(FreshDevices, "a call runs where its device arrays are, and copies none of them") {
    const OnDevice numbers(create_context({.backend = "testdev:1"}), {3, 1, 2});
    const Context host = create_context({.backend = "cpp", .strict = PAR_ON});
    const size_t copies = control.copies;
    REQUIRE_OK(par_sort(host.get(), numbers.array, PAR_ASCENDING));
    REQUIRE_OK(par_inclusive_scan(host.get(), numbers.array, numbers.array, PAR_SUM, nullptr));
    CHECK((control.copies == copies && control.launches == 2 && control.last_device == 1 &&
           !control.has_queued_work));
    CHECK(numbers.read() == Numbers{1, 3, 6});
    CHECK(std::string(par_last_backend()) == "testdev");

    const OnDevice elsewhere(create_context({.backend = "testdev:0"}), {7, 7, 7});
    CHECK_REJECTED(par_sort_by_key(host.get(), numbers.array, elsewhere.array, PAR_DESCENDING),
                   "two devices, testdev:1 and testdev:0");
    CHECK(numbers.read() == Numbers{1, 3, 6});
}

TEST_CASE_METHOD(FreshDevices, "par_device_array wraps the device's memory, and only that") {
    const Context context = create_context({.backend = "testdev:0"});
    const OnDevice owned(create_context({.backend = "testdev:1"}), {9, 3, 1, 2});
    par_array wrapped{};
    REQUIRE_OK(par_device_array(context.get(), par_slice(owned.array, 1, 3).data, 3, PAR_I32, &wrapped));
    CHECK(wrapped.space == owned.array.space);
    REQUIRE_OK(par_sort(context.get(), wrapped, PAR_ASCENDING));
    CHECK(owned.read() == Numbers{9, 1, 2, 3});
    CHECK_REJECTED(par_free(context.get(), wrapped), "did not come from par_alloc");

    const Numbers on_host(3);
    CHECK_REJECTED(par_device_array(context.get(), on_host.data(), 3, PAR_I32, &wrapped),
                   "data is not memory of testdev: no allocation holds it");
    CHECK_REJECTED(par_device_array(context.get(), nullptr, 3, PAR_I32, &wrapped), "its data is NULL");
    CHECK_FAILS(
        par_device_array(create_context({.backend = "cpp"}).get(), owned.array.data, 3, PAR_I32, &wrapped),
        PAR_ERROR_UNAVAILABLE, "the context has no device");
    CHECK_REJECTED(par_sort(nullptr, {owned.array.data, 3, 0, PAR_I32, owned.array.space + 1}, PAR_ASCENDING),
                   "names no device");
}

TEST_CASE_METHOD(FreshDevices, "a value on a device cannot be bound") {
    const OnDevice one(create_context({.backend = "testdev"}), {1});
    par_op* bound = nullptr;
    CHECK_REJECTED(par_op_bind(parse("(a) => a").get(), &one.array, 1, &bound), "values[0] is on a device");
    CHECK(bound == nullptr);
}

TEST_CASE_METHOD(
    FreshDevices,
    "a request that is declined goes to the next name in silence, and to the host with one warning") {
    control.declines = true;
    const LogLines log;
    CHECK(backend_of_sort(create_context({.backend = "testdev,baredev", .strict = PAR_ON})) == "baredev");
    CHECK(backend_of_sort(
              create_context({.backend = "testdev,host", .host_backend = "cpp", .strict = PAR_ON})) == "cpp");
    CHECK(log.lines.empty());

    const Context alone = create_context({.backend = "testdev", .host_backend = "cpp"});
    CHECK((backend_of_sort(alone) == "cpp" && backend_of_sort(alone) == "cpp"));
    CHECK(log.lines ==
          std::vector<std::string>{"par_sort: testdev:0 declines: it was told to; the host backend runs it"});
    const Numbers keys{2, 1};
    CHECK_FAILS(
        par_sort(create_context({.backend = "testdev", .strict = PAR_ON}).get(), view(keys), PAR_ASCENDING),
        PAR_ERROR_UNSUPPORTED, "it was told to");
    CHECK(keys == Numbers{2, 1});
}

TEST_CASE_METHOD(FreshDevices,
                 "a host callback is host work on host arrays, and a fallback on device arrays") {
    const par_less_fn greater = [](void*, const void* a, const void* b) -> int32_t {
        return *static_cast<const int32_t*>(a) > *static_cast<const int32_t*>(b);
    };
    const Context strict = create_context({.backend = "testdev", .host_backend = "cpp", .strict = PAR_ON});
    const Numbers on_host{1, 3, 2};
    const OnDevice on_device(strict, on_host);
    const LogLines log;
    REQUIRE_OK(par_sort_by_comparison(strict.get(), view(on_host), greater, nullptr));
    CHECK_FAILS(par_sort_by_comparison(strict.get(), on_device.array, greater, nullptr),
                PAR_ERROR_UNSUPPORTED, "testdev cannot run a host callback");
    CHECK(log.lines.empty());

    REQUIRE_OK(par_sort_by_comparison(create_context({.backend = "testdev", .host_backend = "cpp"}).get(),
                                      on_device.array, greater, nullptr));
    CHECK(std::string(par_last_backend()) == "cpp");
    CHECK(on_device.read() == Numbers{3, 2, 1});
    REQUIRE(log.lines.size() == 1);
    CHECK_CONTAINS(log.lines[0], "its arrays are copied to the host and back");
}

TEST_CASE_METHOD(FreshDevices, "a full device still gives its strided arrays to the host") {
    const Context context = create_context({.backend = "testdev", .host_backend = "cpp"});
    const OnDevice numbers(context, {3, 0, 1, 0, 2, 0});
    const Numbers values{30, 10, 20};
    const LogLines log;
    control.is_full = true;
    par_array refused{};
    CHECK_FAILS(par_alloc(context.get(), 1, PAR_I32, &refused), PAR_ERROR_MEMORY,
                "testdev:0 failed to allocate: the device is full");
    REQUIRE_OK(par_sort_by_key(context.get(), {numbers.array.data, 3, 8, PAR_I32, numbers.array.space},
                               view(values), PAR_ASCENDING));
    CHECK((numbers.read() == Numbers{1, 0, 2, 0, 3, 0} && values == Numbers{10, 20, 30}));
    CHECK(log.lines.size() == 1);
}

TEST_CASE_METHOD(
    FreshDevices,
    "under auto a device gets host arrays only when its estimate, with transfers, beats the host") {
    const Context automatic = create_context({.host_backend = "cpp", .strict = PAR_ON});
    CHECK(backend_of_sort(automatic, 1'000'000) == "testdev");
    CHECK(backend_of_sort(automatic, 1000) == "cpp");

    const std::vector<double> numbers(5'000'000, 1);
    const par_array in = view(numbers);
    double total = 0;
    REQUIRE_OK(par_reduce(automatic.get(), in, view_one(total), PAR_SUM, nullptr));
    CHECK(std::string(par_last_backend()) == "cpp");
    REQUIRE_OK(par_transform_reduce(automatic.get(), in.size, &in, 1, view_one(total),
                                    parse("(x) => sin(x) * exp(x)").get(), PAR_SUM, nullptr));
    CHECK(std::string(par_last_backend()) == "testdev");

    // The host's time is measured, so these are far beyond any host's.
    control.estimate = 1e3;
    CHECK(backend_of_sort(automatic, 1'000'000) == "cpp");
    control.estimate = 0;
    control.bytes_per_second = 1e4;
    CHECK(backend_of_sort(automatic, 1'000'000) == "cpp");
    fresh_control().declines = true;
    CHECK(backend_of_sort(automatic, 1'000'000) == "cpp");
}

TEST_CASE_METHOD(
    FreshDevices,
    "an asynchronous context only queues work on device arrays, and par_wait reports its failure") {
    const Context queued = create_context({.backend = "testdev", .asynchronous = PAR_ON});
    const OnDevice numbers(queued, {3, 1, 2});
    const OnDevice other(queued, {0, 0, 0});
    CHECK(!control.has_queued_work);
    const size_t steps = control.steps;
    REQUIRE_OK(par_sort(queued.get(), numbers.array, PAR_ASCENDING));
    REQUIRE_OK(par_copy(queued.get(), numbers.array, other.array));
    CHECK((control.has_queued_work && control.steps == steps + 3));
    REQUIRE_OK(par_wait(queued.get()));
    CHECK(!control.has_queued_work);

    int32_t total = 0;
    REQUIRE_OK(par_reduce(queued.get(), other.array, view_one(total), PAR_SUM, nullptr));
    CHECK((total == 6 && !control.has_queued_work));

    control.failure = Failure::kQueued;
    control.failing_step = control.steps + 1;
    REQUIRE_OK(par_sort(queued.get(), numbers.array, PAR_DESCENDING));
    CHECK_FAILS(par_wait(queued.get()), PAR_ERROR_DEVICE,
                "testdev:0 failed to finish its work: a planted failure of queued work");
    REQUIRE_OK(par_wait(queued.get()));

    // A call that waits must not hide it by falling back.
    control.failing_step = control.steps + 1;
    REQUIRE_OK(par_sort(queued.get(), numbers.array, PAR_DESCENDING));
    CHECK_FAILS(par_reduce(queued.get(), numbers.array, view_one(total), PAR_SUM, nullptr), PAR_ERROR_DEVICE,
                "queued work");
}

TEST_CASE_METHOD(FreshDevices, "a failure of queued work reaches its own context, whoever waits first") {
    const Context queued = create_context({.backend = "testdev", .asynchronous = PAR_ON});
    const Context other = create_context({.backend = "testdev", .host_backend = "cpp"});
    const OnDevice numbers(queued, {3, 1, 2});
    const LogLines log;
    control.failure = Failure::kQueued;
    control.failing_step = control.steps + 1;
    REQUIRE_OK(par_sort(queued.get(), numbers.array, PAR_ASCENDING));
    CHECK(backend_of_sort(other) == "cpp");
    CHECK_FAILS(par_wait(queued.get()), PAR_ERROR_DEVICE, "a planted failure of queued work");

    // A failure from before its work is not its own.
    control.failing_step = control.steps + 2;
    CHECK(backend_of_sort(other) == "cpp");
    REQUIRE_OK(par_sort(queued.get(), numbers.array, PAR_ASCENDING));
    REQUIRE_OK(par_wait(queued.get()));
}

TEST_CASE_METHOD(FreshDevices, "threads that share a queue never take each other's failure for success") {
    const Context context = create_context({.backend = "testdev", .host_backend = "cpp"});
    const Numbers input = tests::values_of<int32_t>(generate(PAR_I32, 2000, Pattern::kRandomBits, 1));
    Numbers expected = input;
    std::ranges::sort(expected);
    const LogLines log;
    std::atomic<int> wrong = 0;
    for (size_t round = 0; round < 400; ++round) {
        fresh_control();
        control.failure = Failure::kQueued;
        control.failing_step = round % 40;
        std::vector<std::jthread> threads(4);
        for (std::jthread& thread : threads) {
            thread = std::jthread([&] {
                for (int call = 0; call < 3; ++call) {
                    const Numbers keys(input.begin(), input.end());
                    wrong += par_sort(context.get(), view(keys), PAR_ASCENDING) != PAR_OK || keys != expected
                                 ? 1
                                 : 0;
                }
            });
        }
    }
    CHECK(wrong == 0);
}

TEST_CASE_METHOD(FreshDevices, "a plugin with a device and an executor does host work on its own threads") {
    threaddev.declines = true;
    CHECK(backend_of_sort(create_context({.backend = "threaddev", .threads = 3, .strict = PAR_ON}),
                          100'000) == "threaddev");
    CHECK(backend_of_sort(create_context(
              {.backend = "host", .host_backend = "threaddev", .strict = PAR_ON})) == "threaddev");
    CHECK(threaddev.launches == 0);
}

TEST_CASE_METHOD(FreshDevices,
                 "work goes on the context's stream, which needs one device backend named in code") {
    int stream = 0;
    const Context context = create_context({.backend = "testdev:1,cpp", .stream = &stream});
    CHECK(backend_of_sort(context) == "testdev");
    CHECK(control.last_stream == &stream);
    const OnDevice elsewhere(create_context({.backend = "testdev:0"}), {2, 1});
    REQUIRE_OK(par_sort(context.get(), elsewhere.array, PAR_ASCENDING));
    CHECK(control.last_stream == nullptr);
    REQUIRE_OK(par_trim(context.get()));
    CHECK(control.trims == 2);

    setenv("PAR_BACKEND", "testdev", 1);
    for (const char* backend : {"", "auto", "testdev,auto", "testdev,baredev", "cpp"}) {
        const par_options options{.struct_size = sizeof options, .backend = backend, .stream = &stream};
        par_context* refused = nullptr;
        CHECK_REJECTED(par_context_create(&options, &refused), "exactly one device backend");
    }
    unsetenv("PAR_BACKEND");
}

TEST_CASE_METHOD(
    FreshDevices,
    "a plugin that knows of neither still counts into par_alloc's memory, and refuses an allocator") {
    const Context context = create_context({.backend = "testdev", .strict = PAR_ON, .asynchronous = PAR_ON});
    const OnDevice keys(context, {4, 4, 5});
    const OnDevice out(context, {0, 0, 0});
    par_array counts{};
    REQUIRE_OK(par_alloc(context.get(), 2, PAR_U64, &counts));
    REQUIRE_OK(par_unique(context.get(), keys.array, out.array, static_cast<size_t*>(counts.data) + 1));
    uint64_t count = 0;
    REQUIRE_OK(par_copy(context.get(), par_slice(counts, 1, 1), par_host_array(&count, 1, PAR_U64)));
    CHECK(count == 2);
    REQUIRE_OK(par_free(context.get(), counts));

    const par_allocator allocator{sizeof allocator,
                                  [](void*, size_t, uint32_t, void*) -> void* { return nullptr; },
                                  [](void*, void*, size_t, uint32_t, void*) {}};
    CHECK_FAILS(
        par_alloc(create_context({.backend = "testdev", .allocator = &allocator}).get(), 1, PAR_U8, &counts),
        PAR_ERROR_UNSUPPORTED, "testdev cannot take its memory from options.allocator");
}

TEST_CASE_METHOD(FreshDevices, "a forked child never enters its parent's device") {
    const Context context = create_context({.backend = "testdev", .host_backend = "cpp"});
    const OnDevice numbers(context, {2, 1});
    const std::string seen = tests::in_child([&] {
        const LogLines log;
        const size_t steps = control.steps;
        std::string text = par_status_name(par_sort(context.get(), numbers.array, PAR_ASCENDING));
        text += std::string(" | ") + par_last_error() + " | ";
        text += par_status_name(par_free(context.get(), numbers.array));
        require_ok(par_sort(context.get(), view(Numbers{2, 1}), PAR_ASCENDING));
        require_ok(par_trim(context.get()));
        return text + " | " + par_last_backend() + " | " +
               std::to_string(control.steps - steps + control.trims);
    });
    CHECK(seen ==
          "PAR_ERROR_DEVICE | par_sort: keys is on testdev:0, which a forked child cannot use | "
          "PAR_ERROR_DEVICE | cpp | 0");
}

TEST_CASE("processes that share the machine take turns among the devices, unless one is chosen") {
    DeviceControl& control = tests::fresh_control();
    const auto device_of = [](const char* backend) {
        par_device_info device{.struct_size = sizeof device};
        REQUIRE_OK(par_context_device(conformance::create_context({.backend = backend}).get(), &device));
        return device.index;
    };
    for (uint32_t index = 0; index < 3; ++index) {
        REQUIRE_OK(par_share_machine(index, 3, 1));
        control.current_device = 0;
        CHECK(device_of("testdev") == index % 2);
        CHECK(device_of("testdev:0") == 0);
        // Its two devices are of different models.
        CHECK(device_of("auto") == 0);
        control.current_device = 1;
        CHECK(device_of("testdev") == 1);
    }
    CHECK_REJECTED(par_share_machine(3, 3, 1), "index is 3");
    CHECK_REJECTED(par_share_machine(0, 3, 0), "processes_on_cpus is 0");
    REQUIRE_OK(par_share_machine(0, 1, 1));
}
