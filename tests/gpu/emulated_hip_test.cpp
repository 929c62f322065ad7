// hip.so's own source on the emulation, in what the conformance suite does not reach.
#include <hip/hip_runtime_api.h>

#include <algorithm>
#include <numeric>

#include "conformance/folds.h"
#include "conformance/maps.h"
#include "conformance/sorts.h"
#include "gpu/kernel_cache.h"
#include "hip/vendor_api.h"
#include "hip_emulation/control.h"
#include "hip_program.h"
#include "probes.h"
#include "support/catch.h"
#include "support/contexts.h"

using namespace conformance;
using emulation::control;
using namespace tests;

namespace {

void check_passes(const Trial& trial, Placement placement = Placement::kDevice) {
    const Verdict verdict = judge(trial, Subject({.backend = "hip", .placement = placement}));
    INFO(verdict.why);
    CHECK(verdict.kind == Verdict::Kind::kPassed);
}

}  // namespace

TEST_CASE("sorts too long for rocPRIM's merge sort go through its radix passes") {
    constexpr size_t kSize = (size_t{1} << 20) + 4321;
    const Column values = generate(PAR_U32, kSize, Pattern::kRandomBits, 1);
    check_passes(sort_by_key_trial(generate(PAR_F32, kSize, Pattern::kRareEdgeValues, 2), values,
                                   PAR_DESCENDING, Layout::kPacked, Layout::kPacked));
    check_passes(argsort_trial(generate(PAR_I8, kSize, Pattern::kRandomBits, 3), PAR_I64, PAR_ASCENDING,
                               Layout::kPacked, Layout::kPacked));
}

TEST_CASE("NaNs keep their order across tiles and work-groups") {
    for (const par_order order : {PAR_ASCENDING, PAR_DESCENDING}) {
        check_passes(sort_trial(generate(PAR_F32, 15'000, Pattern::kEdgeValues, 1), order, Layout::kPacked));
        check_passes(
            sort_trial(generate(PAR_F64, 7'000, Pattern::kRareEdgeValues, 2), order, Layout::kStrided));
    }
}

TEST_CASE("scans and reduces join their pieces, and their levels of tiles") {
    for (const FoldCall call : {FoldCall::kInclusiveScan, FoldCall::kExclusiveScan, FoldCall::kReduce}) {
        for (const Combine& combine : all_combines()) {
            if (combine.is_callback ||
                (combine.type != PAR_I8 && combine.type != PAR_U64 && combine.type != PAR_F32))
                continue;
            CAPTURE(call, combine.name, combine.type);
            const Column in = generate(combine.type, 2 * PAR_HIP_LONGEST_FOLD + 1, combine.pattern, 1);
            const Column init = converted(Column::of<int32_t>({-5}), combine.type);
            check_passes(fold_trial(call, in, combine, init, {}));
            check_passes(fold_trial(call, in, combine, init, {Layout::kBackwards, Layout::kStrided}));
            if (call != FoldCall::kReduce)
                check_passes(fold_trial(call, in, combine, init, {.in_place = true}));
        }
        const Combine ordered = all_combines().front();
        check_passes(fold_trial(call, generate(PAR_U64, 2048 * 2048 + 2049, ordered.pattern, 2), ordered,
                                Column::of<uint64_t>({77}), {}));
    }
}

TEST_CASE("gather and scatter_unique are one kernel each, beside the check of their indices") {
    const Context context = strict_context();
    const Managed values(context.get(), {10, 20, 30});
    const Managed indices(context.get(), {2, 0, 1});
    const Managed out(context.get(), {0, 0, 0});
    const auto launches_of = [&](auto move) {
        const size_t before = control().launches;
        REQUIRE_OK(move(context.get(), values.array, indices.array, out.array));
        return control().launches - before;
    };
    const size_t for_gather = launches_of(par_gather);
    CHECK(out.now() == Numbers{30, 10, 20});
    CHECK(launches_of(par_scatter_unique) == for_gather);
    CHECK(out.now() == Numbers{20, 30, 10});
    CHECK(for_gather <= 3);
}

TEST_CASE("a repeated call allocates and compiles nothing, and par_trim gives all back") {
    const Context context = strict_context();
    std::vector<float> keys(3000);
    std::vector<int64_t> indices(keys.size());
    std::vector<int64_t> many(1'000'000);
    const auto work = [&](float factor) {
        REQUIRE_OK(par_sort_by_key(context.get(), view(keys), view(indices), PAR_DESCENDING));
        REQUIRE_OK(par_argsort(context.get(), view(keys), view(indices), PAR_ASCENDING));
        REQUIRE_OK(par_exclusive_scan(context.get(), view(many), view(many), PAR_SUM, nullptr));
        const par_array in = view(keys);
        // Parsed anew each time.
        const Operator scale = parse("(x, a) => x * a", {Column::of<float>({factor})});
        REQUIRE_OK(par_transform(context.get(), &in, 1, in, scale.get()));
    };
    work(1);
    const emulation::Control before = control();
    work(2);
    CHECK(control().launches > before.launches);
    CHECK(control().allocations == before.allocations);
    CHECK(control().compilations == before.compilations);
    CHECK(control().loaded_modules == before.loaded_modules);

    CHECK(control().live_bytes > many.size() * sizeof(int64_t));
    REQUIRE_OK(par_trim(context.get()));
    CHECK(control().live_bytes == gpu::vendor::kResetMarkBytes);
}

TEST_CASE("the pool is bounded, and makes way on a full device") {
    const Context context = strict_context();
    std::vector<uint8_t> bytes(size_t{96} << 20);
    const auto stage = [&](size_t size) {
        // Only the first element is read, but all are staged.
        const par_array in = par_slice(view(bytes), 0, size);
        REQUIRE_OK(par_transform(context.get(), &in, 1, par_slice(view(bytes), bytes.size() - 1, 1),
                                 parse("(x) => x[0]").get()));
    };
    size_t size = size_t{8} << 20;
    for (; size < bytes.size() * 7 / 8; size += size / 8) stage(size);
    CHECK(control().live_bytes < 2 * size + (size_t{8} << 20));

    control().capacity = control().live_bytes;
    par_array array{};
    REQUIRE_OK(par_alloc(context.get(), size, PAR_U8, &array));
    REQUIRE_OK(par_free(context.get(), array));
    CHECK_FAILS(par_alloc(context.get(), 3 * size, PAR_U8, &array), PAR_ERROR_MEMORY, "hipErrorOutOfMemory");
    CHECK(hipGetLastError() == hipSuccess);
    control().capacity = SIZE_MAX;
}

TEST_CASE("large transfers go through pinned buffers, one filling while the other moves") {
    const Context context = strict_context();
    Numbers values(2'500'003);
    std::iota(values.begin(), values.end(), 0);
    Numbers back(values.size());
    par_array on_device{};
    REQUIRE_OK(par_alloc(context.get(), values.size(), PAR_I32, &on_device));
    const emulation::Control before = control();
    REQUIRE_OK(par_copy(context.get(), view(values), on_device));
    const size_t overlapped_up = control().overlapped_waits - before.overlapped_waits;
    REQUIRE_OK(par_copy(context.get(), on_device, view(back)));
    CHECK((back == values));
    CHECK(control().pageable_bytes_copied == before.pageable_bytes_copied);
    CHECK(overlapped_up == 3);
    CHECK(control().overlapped_waits - before.overlapped_waits == 3 + 4);

    SECTION("but not if the memory is pinned already, or none can be") {
        REQUIRE_OK(par_trim(context.get()));
        void* pinned = nullptr;
        REQUIRE(hipHostMalloc(&pinned, values.size() * sizeof(int32_t), 0) == hipSuccess);
        const size_t allocations = control().allocations;
        REQUIRE_OK(par_copy(context.get(), on_device, par_host_array(pinned, values.size(), PAR_I32)));
        CHECK(std::equal(values.begin(), values.end(), static_cast<int32_t*>(pinned)));
        CHECK(control().allocations == allocations);
        REQUIRE(hipHostFree(pinned) == hipSuccess);

        control().capacity = control().live_bytes;
        back.assign(back.size(), 0);
        REQUIRE_OK(par_copy(context.get(), on_device, view(back)));
        CHECK((back == values));
        control().capacity = SIZE_MAX;
    }
    REQUIRE_OK(par_free(context.get(), on_device));
}

TEST_CASE("asynchronous calls are only queued, on the caller's stream and after its work") {
    // Earlier cases' par_free may have left an event on the default stream.
    REQUIRE(hipDeviceSynchronize() == hipSuccess);
    const Stream stream = create_stream();
    const Context context = strict_context("hip", stream.get(), PAR_ON);
    const Managed data(context.get(), {0, 0, 0});
    const Managed source(context.get(), {3, 1, 2});
    const Operator twice = parse("(x) => x * 2");
    REQUIRE(hipMemcpyAsync(data.array.data, source.array.data, 12, hipMemcpyDefault, stream.get()) ==
            hipSuccess);
    REQUIRE_OK(par_sort(context.get(), data.array, PAR_DESCENDING));
    REQUIRE_OK(par_inclusive_scan(context.get(), data.array, data.array, PAR_SUM, nullptr));
    REQUIRE_OK(par_transform(context.get(), &data.array, 1, data.array, twice.get()));
    CHECK(hipStreamQuery(nullptr) == hipSuccess);
    CHECK(data.now() == Numbers{0, 0, 0});
    REQUIRE(hipStreamSynchronize(stream.get()) == hipSuccess);
    CHECK(data.now() == Numbers{6, 10, 12});
}

TEST_CASE("streams share scratch only once its work is done, and never wait for each other") {
    const Stream slow = create_stream();
    const Stream quick = create_stream();
    const Context on_slow = strict_context("hip", slow.get(), PAR_ON);
    const Context on_quick = strict_context("hip", quick.get());
    const Managed first(on_slow.get(), {2, 1});
    const Managed second(on_quick.get(), {4, 3});
    REQUIRE_OK(par_trim(on_quick.get()));
    REQUIRE_OK(par_sort(on_slow.get(), first.array, PAR_ASCENDING));
    const size_t allocations = control().allocations;
    REQUIRE_OK(par_sort(on_quick.get(), second.array, PAR_ASCENDING));
    // The new block has a count of its completed uses, in pinned memory.
    CHECK(control().allocations == allocations + 2);
    CHECK(first.now() == Numbers{2, 1});
    CHECK(second.now() == Numbers{3, 4});
    REQUIRE_OK(par_wait(on_slow.get()));
    CHECK(first.now() == Numbers{1, 2});

    Numbers keys{2, 1};
    const size_t device_bytes = control().live_bytes - control().pinned_bytes;
    REQUIRE_OK(par_sort(strict_context().get(), view(keys), PAR_ASCENDING));
    CHECK(control().live_bytes - control().pinned_bytes == device_bytes);
}

TEST_CASE("scratch is reused after the program has destroyed the stream that last used it") {
    REQUIRE_OK(par_trim(strict_context().get()));
    CHECK(tests::sort_three(strict_context("hip", create_stream().get()).get()) == "hip");
    const size_t allocations = control().allocations;
    CHECK(tests::sort_three(strict_context().get()) == "hip");
    CHECK(control().allocations == allocations);
}

TEST_CASE("an array may be freed after its context's stream has been destroyed") {
    Stream stream = create_stream();
    const Context context = strict_context("hip", stream.get(), PAR_ON);
    par_array array{};
    REQUIRE_OK(par_alloc(context.get(), 3, PAR_I32, &array));
    REQUIRE_OK(par_sort(context.get(), array, PAR_ASCENDING));
    stream.reset();
    REQUIRE_OK(par_free(context.get(), array));
    CHECK(sort_three(strict_context().get()) == "hip");
}

TEST_CASE("hipStreamLegacy is the default stream") {
    const Context context = strict_context("hip", std::bit_cast<void*>(uintptr_t{1}));
    for (int round = 0; round < 2; ++round) CHECK(tests::sort_three(context.get()) == "hip");
}

TEST_CASE("each device is used by number or as the current one, which stays as it was") {
    const auto index_of = [](const Context& context) {
        par_device_info info{.struct_size = sizeof info};
        require_ok(par_context_device(context.get(), &info));
        return info.index;
    };
    REQUIRE(hipSetDevice(1) == hipSuccess);
    const Context current = strict_context();
    const Context first = strict_context("hip:0");
    CHECK(index_of(current) == 1);
    CHECK(index_of(first) == 0);

    Numbers values{3, 1, 2};
    void* own = nullptr;
    REQUIRE(hipMalloc(&own, 12) == hipSuccess);
    par_array on_second{};
    par_array on_first{};
    REQUIRE_OK(par_device_array(first.get(), own, 3, PAR_I32, &on_second));
    REQUIRE_OK(par_alloc(first.get(), 3, PAR_I32, &on_first));
    CHECK(on_first.space != on_second.space);
    const Operator twice = parse("(x) => x * 2");
    REQUIRE_OK(par_copy(first.get(), view(values), on_first));
    REQUIRE_OK(par_transform(first.get(), &on_first, 1, on_first, twice.get()));
    REQUIRE_OK(par_copy(first.get(), on_first, on_second));
    REQUIRE_OK(par_transform(first.get(), &on_second, 1, on_second, twice.get()));
    REQUIRE_OK(par_sort(current.get(), on_second, PAR_ASCENDING));
    REQUIRE_OK(par_copy(first.get(), on_second, view(values)));
    CHECK(values == Numbers{4, 8, 12});
    REQUIRE_OK(par_free(first.get(), on_first));

    int device = -1;
    CHECK((hipGetDevice(&device) == hipSuccess && device == 1));
    CHECK_REJECTED(par_device_array(first.get(), own, 100, PAR_I32, &on_second), "ends past its allocation");
    CHECK_REJECTED(par_device_array(first.get(), values.data(), 3, PAR_I32, &on_second),
                   "neither device nor managed");
    REQUIRE(hipFree(own) == hipSuccess);
    REQUIRE(hipSetDevice(0) == hipSuccess);
}

TEST_CASE("an error that the program left in the runtime is not taken for the call's") {
    REQUIRE(hipSetDevice(99) != hipSuccess);
    check_passes(sort_trial(Column::of<int32_t>({2, 1}), PAR_ASCENDING, Layout::kPacked), Placement::kHost);
}

TEST_CASE("loaded kernels are bounded, and one that is dropped finishes its queued work") {
    const Context context = strict_context("hip", nullptr, PAR_ON);
    const Managed count(context.get(), {0});
    int32_t expected = 0;
    for (int32_t step = 0; step <= static_cast<int32_t>(gpu::KernelCache::kCapacity); expected += step++) {
        const Operator add = parse("(x) => x + " + std::to_string(step));
        REQUIRE_OK(par_transform(context.get(), &count.array, 1, count.array, add.get()));
    }
    REQUIRE_OK(par_wait(context.get()));
    CHECK(count.now() == Numbers{expected});
    CHECK(control().loaded_modules <= gpu::KernelCache::kCapacity + 1);  // and the other device's
}

TEST_CASE("an expression with more arrays than a kernel has parameters is declined") {
    const Numbers one{1};
    Numbers out{0};
    const std::vector<par_array> inputs(500, view(one));
    std::string text = "(x";
    for (size_t k = 1; k < inputs.size(); ++k) text += ", x" + std::to_string(k);
    CHECK_FAILS(par_transform(strict_context().get(), inputs.data(), inputs.size(), view(out),
                              parse(text + ") => x").get()),
                PAR_ERROR_UNSUPPORTED, "more arrays than a kernel has parameters");
}

TEST_CASE(
    "freed arrays are reused in their stream's order, and after a wait once there are several streams") {
    // No other case queues work on this device but by its default stream.
    const Context context = strict_context("hip:1", nullptr, PAR_ON);
    const auto filled = [](par_context* own, size_t size, int32_t value) {
        par_array array{};
        REQUIRE_OK(par_alloc(own, size, PAR_I32, &array));
        REQUIRE_OK(par_fill(own, array, &value));
        return array;
    };
    const auto first_of = [](par_context* own, const par_array& array) {
        Numbers first(1);
        REQUIRE_OK(par_copy(own, par_slice(array, 0, 1), view(first)));
        return first[0];
    };
    REQUIRE_OK(par_free(context.get(), filled(context.get(), 1, 0)));
    REQUIRE_OK(par_trim(context.get()));
    REQUIRE_OK(par_free(context.get(), filled(context.get(), 1000, 1)));
    const emulation::Control before = control();
    REQUIRE_OK(par_free(context.get(), filled(context.get(), 1000, 2)));
    CHECK(control().allocations == before.allocations);
    CHECK(control().waits == before.waits);

    // The fills that are still queued on the first stream must not land after this one.
    REQUIRE(hipSetDevice(1) == hipSuccess);
    const Stream stream = create_stream();
    REQUIRE(hipSetDevice(0) == hipSuccess);
    const Context other = strict_context("hip:1", stream.get(), PAR_ON);
    par_array array = filled(other.get(), 1000, 3);
    CHECK(control().allocations == before.allocations);
    CHECK(control().waits == before.waits + 1);
    REQUIRE_OK(par_wait(other.get()));
    REQUIRE_OK(par_wait(context.get()));
    CHECK(first_of(other.get(), array) == 3);

    const int32_t stale = 4;
    REQUIRE_OK(par_fill(other.get(), array, &stale));
    REQUIRE_OK(par_free(context.get(), array));
    array = filled(context.get(), 1000, 5);
    REQUIRE_OK(par_wait(context.get()));
    REQUIRE_OK(par_wait(other.get()));
    CHECK(first_of(context.get(), array) == 5);

    // An array of another size takes the idle one's place.
    REQUIRE_OK(par_free(context.get(), array));
    REQUIRE_OK(par_free(context.get(), filled(context.get(), 2000, 6)));
    CHECK(control().live_bytes == before.live_bytes + 1000 * sizeof(int32_t));
    REQUIRE_OK(par_trim(context.get()));
    CHECK(control().live_bytes == before.live_bytes - 1000 * sizeof(int32_t));
}

TEST_CASE("a segmented reduce that lacks an init for an empty segment changes nothing") {
    const Context context = strict_context();
    const Managed in(context.get(), {1, 2, 3, 4, 5, 6});
    const Managed offsets(context.get(), {0, 3, 3, 6});
    const Managed out(context.get(), {77, 77, 77});
    CHECK_FAILS(par_segmented_reduce(context.get(), in.array, offsets.array, out.array,
                                     parse("(a, b) => a + b + 1").get(), nullptr),
                PAR_ERROR_ARGUMENT, "segment 1 is empty");
    CHECK(out.now() == Numbers{77, 77, 77});
}
