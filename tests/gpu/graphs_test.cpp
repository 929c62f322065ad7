// Pipelines that never wait: counts on the device, and calls that are captured into graphs.
#include <set>

#include "catalogue_calls.h"
#include "gpu/kernel_cache.h"
#include "hip_emulation/control.h"
#include "hip_program.h"
#include "probes.h"
#include "support/log_lines.h"

using namespace conformance;
using emulation::control;
using namespace tests;

namespace {

constexpr size_t kSize = 9001;

// These must read a verdict on their data, or upload an array.
const std::set<std::string> kNotCapturable{"group-by", "group-by with a float sum",
                                           "histogram of 4,096 bins"};

class Graph {
public:
    template <class Work>
    Graph(const Stream& stream, const Work& work) {
        REQUIRE(hipStreamBeginCapture(stream.get(), hipStreamCaptureModeGlobal) == hipSuccess);
        work();
        REQUIRE(hipStreamEndCapture(stream.get(), &graph_) == hipSuccess);
        REQUIRE(hipGraphInstantiate(&executable_, graph_, nullptr, nullptr, 0) == hipSuccess);
    }
    Graph(const Graph&) = delete;
    Graph& operator=(const Graph&) = delete;
    ~Graph() {
        CHECK(hipDeviceSynchronize() == hipSuccess);
        CHECK(hipGraphExecDestroy(executable_) == hipSuccess);
        CHECK(hipGraphDestroy(graph_) == hipSuccess);
    }

    void launch(const Stream& stream) const {
        REQUIRE(hipGraphLaunch(executable_, stream.get()) == hipSuccess);
    }

private:
    hipGraph_t graph_ = nullptr;
    hipGraphExec_t executable_ = nullptr;
};

struct Count {
    explicit Count(par_context* its_context) : context(its_context) {
        require_ok(par_alloc(context, 1, PAR_U64, &array));
    }
    Count(const Count&) = delete;
    Count& operator=(const Count&) = delete;
    ~Count() { par_free(context, array); }

    size_t* address() const { return static_cast<size_t*>(array.data); }
    uint64_t fetch() const {
        uint64_t fetched = 0;
        require_ok(par_copy(context, array, par_host_array(&fetched, 1, PAR_U64)));
        return fetched;
    }

    par_context* context;
    par_array array{};
};

}  // namespace

TEST_CASE("a pipeline whose count stays on the device never waits") {
    const Context context = strict_context("hip", nullptr, PAR_ON);
    const Managed in(context.get(), {5, -1, 7, -2, 9});
    const Managed kept(context.get(), {100, 100, 100, 100, 100});
    const Managed total(context.get(), {0});
    const Count count(context.get());
    const size_t waits = control().waits;
    REQUIRE_OK(par_copy_if(context.get(), in.array, &in.array, 1, kept.array, parse("(x) => x > 0").get(),
                           count.address()));
    REQUIRE_OK(par_transform_reduce(context.get(), 5, std::array{kept.array, count.array}.data(), 2,
                                    total.array, parse("(x, count) => i < count[0] ? x : 0").get(), PAR_SUM,
                                    nullptr));
    CHECK(control().waits == waits);
    CHECK(total.now() == Numbers{0});
    REQUIRE_OK(par_wait(context.get()));
    CHECK(total.now() == Numbers{21});
    CHECK(count.fetch() == 3);
}

TEST_CASE("a call may read the count that it replaces, on any backend") {
    for (const char* backend : {"hip", "builtin"}) {
        CAPTURE(backend);
        const Context context = strict_context(backend, nullptr, PAR_ON);
        const auto holding = [&](const Numbers& values) {
            par_array array{};
            require_ok(par_alloc(context.get(), values.size(), PAR_I32, &array));
            require_ok(par_copy(context.get(), view(values), array));
            return array;
        };
        const std::array arrays{holding({5, -1, 7, -2, 9}), holding({8, 8, 8, 8, 8}), holding(Numbers(5)),
                                holding(Numbers(5))};
        const Count count(context.get());
        REQUIRE_OK(par_copy_if(context.get(), arrays[0], arrays.data(), 1, arrays[1],
                               parse("(x) => x > 0").get(), count.address()));
        REQUIRE_OK(par_copy_if(context.get(), arrays[1], std::array{arrays[1], count.array}.data(), 2,
                               arrays[2], parse("(x, count) => i < count[0] && x > 5").get(),
                               count.address()));
        CHECK(count.fetch() == 2);

        // This has a step for its values, and then one for its keys. They are 0, 0, 1, 1, 2.
        Views views;
        const Operator divide = parse("(x, count) => i32(i / count[0]) + 0 * x");
        REQUIRE_OK(par_reduce_by_key(context.get(), views.map({arrays[0], count.array}, divide.get()),
                                     arrays[0], arrays[2], arrays[3], PAR_SUM, count.address()));
        CHECK(count.fetch() == 3);
        for (const par_array& array : arrays) REQUIRE_OK(par_free(context.get(), array));
    }
}

TEST_CASE("a count on the device is right when its call must wait") {
    const Context context = strict_context("hip", nullptr, GENERATE(par_switch{PAR_OFF}, par_switch{PAR_ON}));
    const Operator is_positive = parse("(x) => x > 0");
    const Managed in(context.get(), {5, -1, 7, -2, 9});
    const Managed out(context.get(), {0, 0});
    const Count count(context.get());
    const auto select = [&](const par_array& from, const par_array& to, size_t* result) {
        return par_copy_if(context.get(), from, &from, 1, to, is_positive.get(), result);
    };
    CHECK_FAILS(select(in.array, out.array, count.address()), PAR_ERROR_CAPACITY, "too few for 3");
    CHECK(count.fetch() == 3);
    REQUIRE_OK(select(par_slice(in.array, 0, 0), out.array, count.address()));
    CHECK(count.fetch() == 0);
    const Numbers on_host{1, -1};
    REQUIRE_OK(select(view(on_host), out.array, count.address()));
    CHECK(count.fetch() == 1);
    REQUIRE_OK(select(in.array, in.array, count.address()));
    CHECK(count.fetch() == 3);
    CHECK(in.now() == Numbers{5, 7, 9, -2, 9});

    // The program's own memory serves too.
    void* own = nullptr;
    REQUIRE(hipMalloc(&own, 2 * sizeof(size_t)) == hipSuccess);
    REQUIRE_OK(select(par_slice(in.array, 0, 2), out.array, static_cast<size_t*>(own) + 1));
    CHECK(par_last_backend() == std::string("hip"));
    REQUIRE_OK(par_wait(context.get()));
    CHECK(static_cast<size_t*>(own)[1] == 2);
    REQUIRE(hipFree(own) == hipSuccess);
}

TEST_CASE("every queued call can be captured, and each launch of its graph gives the host's bits") {
    const Stream stream = create_stream();
    const Stream other = create_stream();
    const Context device = strict_context("hip", stream.get(), PAR_ON);
    const Context host = create_context({.backend = "builtin"});
    CatalogueCalls on_device(device.get(), kSize);
    CatalogueCalls on_host(host.get(), kSize);
    on_device.keep_counts_beside_arrays();
    on_host.keep_counts_beside_arrays();
    for (const auto& entry : on_device.calls) {
        const std::string& name = entry.first;
        CAPTURE(name);
        if (kNotCapturable.contains(name)) {
            const Graph spared(stream,
                               [&] { CHECK_REJECTED(entry.second.run(), "is being captured into a graph"); });
            continue;
        }
        const std::vector<std::byte> before = on_device.results();
        const Graph graph(stream, [&] { REQUIRE_OK(entry.second.run()); });
        REQUIRE((on_device.results() == before));
        // The graph must own its scratch.
        REQUIRE_OK(par_trim(device.get()));
        for (const Stream& target : {stream, other}) {
            graph.launch(target);
            REQUIRE(hipStreamSynchronize(target.get()) == hipSuccess);
            REQUIRE_OK(on_host.calls.at(name).run());
            REQUIRE((on_device.results() == on_host.results()));
        }
    }
}

TEST_CASE("a graph of the vendor's algorithms outlives its context and the kernel cache") {
    const Stream stream = create_stream();
    const Context lasting = strict_context("hip", stream.get(), PAR_ON);
    const Managed data(lasting.get(), {1, 3, 2});
    const Graph graph(stream, [&] {
        const Context context = strict_context("hip", stream.get(), PAR_ON);
        REQUIRE_OK(par_sort(context.get(), data.array, PAR_DESCENDING));
        REQUIRE_OK(par_inclusive_scan(context.get(), data.array, data.array, PAR_SUM, nullptr));
        REQUIRE_OK(par_transform(context.get(), &data.array, 1, data.array, parse("(x) => x * 10").get()));
    });
    const Managed unused(lasting.get(), {0});
    const auto add = [&](size_t step) {
        REQUIRE_OK(par_transform(lasting.get(), &unused.array, 1, unused.array,
                                 parse("(x) => x + " + std::to_string(step)).get()));
    };
    for (size_t step = 0; step < gpu::KernelCache::kCapacity; ++step) add(step);
    // Unloading a program would wait for the device.
    const Graph with_a_full_cache(stream, [&] { add(gpu::KernelCache::kCapacity); });
    graph.launch(stream);
    graph.launch(stream);
    REQUIRE_OK(par_wait(lasting.get()));
    CHECK(data.now() == Numbers{600, 1100, 1400});
}

TEST_CASE("a bad index in any launch of a graph is reported at the next wait, once") {
    const Stream stream = create_stream();
    const Context context = strict_context("hip", stream.get(), PAR_ON);
    const Managed values(context.get(), {10, 20});
    const Managed indices(context.get(), {1, 2});
    const Managed out(context.get(), {0, 0});
    const Graph graph(stream,
                      [&] { REQUIRE_OK(par_gather(context.get(), values.array, indices.array, out.array)); });
    REQUIRE_OK(par_wait(context.get()));
    graph.launch(stream);
    const int32_t zero = 0;
    REQUIRE_OK(par_fill(context.get(), indices.array, &zero));
    graph.launch(stream);
    CHECK_FAILS(par_wait(context.get()), PAR_ERROR_INDEX,
                "a queued par_gather failed: indices[1] is out of range");
    CHECK(out.now() == Numbers{10, 10});
    REQUIRE_OK(par_wait(context.get()));
}

TEST_CASE("a call that cannot be captured is refused, and costs neither the capture nor the device") {
    const Stream stream = create_stream();
    const Context queued = create_context({.backend = "hip", .stream = stream.get(), .asynchronous = PAR_ON});
    const Context blocking = create_context({.backend = "hip", .stream = stream.get()});
    const Context on_default_stream = create_context({.backend = "hip", .asynchronous = PAR_ON});
    const Managed data(queued.get(), {2, 1});
    par_array pinned{};
    REQUIRE_OK(par_alloc_pinned(queued.get(), 1, PAR_I32, &pinned));
    Numbers on_host{2, 1};
    Views views;
    const Graph graph(stream, [&] {
        const char* const why = "is being captured into a graph";
        size_t count = 0;
        par_array array{};
        CHECK_REJECTED(par_sort(blocking.get(), data.array, PAR_ASCENDING), why);
        CHECK_REJECTED(par_sort(blocking.get(), views.zip({data.array}), PAR_ASCENDING), why);
        CHECK_REJECTED(par_sort(on_default_stream.get(), data.array, PAR_ASCENDING), why);
        CHECK_REJECTED(par_sort(queued.get(), view(on_host), PAR_ASCENDING), why);
        CHECK_REJECTED(par_copy(queued.get(), view(on_host), data.array), why);
        CHECK_REJECTED(par_unique(queued.get(), data.array, data.array, &count), why);
        CHECK_REJECTED(par_alloc(queued.get(), 1, PAR_I32, &array), "cannot allocate an array");
        CHECK_REJECTED(par_free(queued.get(), pinned), "cannot free a pinned array");
        CHECK_REJECTED(par_wait(queued.get()), "cannot wait");
        CHECK_REJECTED(par_trim(queued.get()), "cannot give memory back");
    });
    graph.launch(stream);
    REQUIRE_OK(par_wait(queued.get()));
    CHECK(data.now() == Numbers{2, 1});
    CHECK(sort_three(blocking.get()) == "hip");
    REQUIRE_OK(par_free(queued.get(), pinned));
}

TEST_CASE("during a capture, arrays and contexts may go, and the host sorts its own arrays") {
    const Stream stream = create_stream();
    const Context lenient = lenient_context("hip");
    Context context = strict_context("hip", stream.get(), PAR_ON);
    std::optional<Count> array(std::in_place, context.get());
    const Managed zero(context.get(), {0});
    const Managed out(context.get(), {1});
    REQUIRE_OK(par_gather(context.get(), zero.array, zero.array, out.array));
    const LogLines log;
    const Graph graph(stream, [&] {
        REQUIRE_OK(par_free(context.get(), std::exchange(array->array, {})));
        array.reset();
        context.reset();
        CHECK(sort_three(lenient.get()) == "builtin");
    });
    CHECK_CONTAINS(joined(log.lines), "hip:0 declines: a stream is being captured");
}

TEST_CASE("a blocking call does not spoil the capture of another stream") {
    const Stream stream = create_stream(hipStreamNonBlocking);
    const Context context = strict_context();
    REQUIRE_OK(par_trim(context.get()));
    const Graph graph(stream, [&] { CHECK(sort_three(context.get()) == "hip"); });
}
