// A program's own allocator, in place of libpar's pools.
#include <cstring>
#include <map>

#include "catalogue_calls.h"
#include "hip_emulation/control.h"
#include "hip_program.h"
#include "probes.h"
#include "support/log_lines.h"

using namespace conformance;
using emulation::control;
using namespace tests;

namespace {

// It never reuses a block, but overwrites each as soon as its flags allow, so that a late use shows.
class Arena {
public:
    explicit Arena(uint64_t flags) : hook{sizeof hook, allocate, release, this, flags} {
        REQUIRE(hipMalloc(&memory_, kBytes) == hipSuccess);
    }
    Arena(const Arena&) = delete;
    Arena& operator=(const Arena&) = delete;
    ~Arena() {
        CHECK(live.empty());
        CHECK(hipFree(memory_) == hipSuccess);
    }

    Context context(void* stream = nullptr, par_switch asynchronous = PAR_OFF,
                    par_switch strict = PAR_ON) const {
        return create_context({.backend = "hip",
                               .host_backend = "builtin",
                               .stream = stream,
                               .strict = strict,
                               .asynchronous = asynchronous,
                               .allocator = &hook});
    }

    par_allocator hook;
    std::map<void*, size_t> live;
    size_t used = 0;
    void* last_stream = nullptr;

private:
    static constexpr size_t kBytes = size_t{64} << 20;

    static void* allocate(void* user, size_t bytes, uint32_t /*device*/, void* stream) {
        Arena& arena = *static_cast<Arena*>(user);
        if (bytes > kBytes - arena.used) return nullptr;
        void* const data = static_cast<char*>(arena.memory_) + arena.used;
        arena.used += (bytes + 15) / 16 * 16;
        arena.live[data] = bytes;
        arena.last_stream = stream;
        return data;
    }

    static void release(void* user, void* data, size_t bytes, uint32_t /*device*/, void* stream) {
        Arena& arena = *static_cast<Arena*>(user);
        CHECK(arena.live.extract(data).mapped() == bytes);
        if (arena.hook.flags != PAR_ALLOCATOR_STREAM_ORDERED) return void(std::memset(data, 0xee, bytes));
        CHECK(hipMemsetAsync(data, 0xee, bytes, static_cast<hipStream_t>(stream)) == hipSuccess);
    }

    void* memory_ = nullptr;
};

}  // namespace

TEST_CASE("a stream-ordered allocator costs a queued call no wait, and gets the call's stream") {
    const Arena arena(PAR_ALLOCATOR_STREAM_ORDERED);
    const Stream stream = create_stream();
    const Context context = arena.context(stream.get(), PAR_ON);
    const size_t waits = control().waits;
    par_array array{};
    const std::array<int32_t, 2> start_and_step{9, -1};
    REQUIRE_OK(par_alloc(context.get(), 5000, PAR_I32, &array));
    REQUIRE_OK(par_sequence(context.get(), array, start_and_step.data(), &start_and_step[1]));
    REQUIRE_OK(par_sort(context.get(), array, PAR_ASCENDING));
    REQUIRE_OK(par_free(context.get(), array));
    CHECK(control().waits == waits);
    CHECK(arena.used > 2 * array.size * sizeof(int32_t));
    CHECK(arena.last_stream == stream.get());
}

TEST_CASE("the allocator supplies all device memory, and gets none back that queued work still uses") {
    const Arena arena(GENERATE(uint64_t{0}, uint64_t{PAR_ALLOCATOR_STREAM_ORDERED}));
    const Context device = arena.context(nullptr, PAR_ON);
    const Context host = create_context({.backend = "builtin"});
    CHECK(sort_three(device.get()) == "hip");
    REQUIRE_OK(par_trim(device.get()));
    const size_t live_bytes = control().peak_bytes = control().live_bytes;
    const CatalogueCalls on_device(device.get(), 9001);
    const CatalogueCalls on_host(host.get(), 9001);
    for (const auto& entry : on_device.calls) {
        CAPTURE(entry.first);
        REQUIRE_OK(entry.second.run());
        REQUIRE_OK(on_host.calls.at(entry.first).run());
        REQUIRE((on_device.results() == on_host.results()));
    }
    // That is the pinned slots of small uploads.
    CHECK(control().peak_bytes - live_bytes == control().pinned_bytes);
}

TEST_CASE("an array goes back to its allocator after every stream's work, whichever context frees it") {
    const Arena arena(PAR_ALLOCATOR_STREAM_ORDERED);
    const Stream stream = create_stream();
    const Context other = strict_context("hip", stream.get(), PAR_ON);
    const Managed out(other.get(), {0});
    par_array array{};
    REQUIRE_OK(par_alloc(arena.context().get(), 1, PAR_I32, &array));
    const int32_t value = 7;
    REQUIRE_OK(par_fill(other.get(), array, &value));
    REQUIRE_OK(par_copy(other.get(), array, out.array));
    REQUIRE_OK(par_free(strict_context().get(), array));
    CHECK(arena.live.empty());
    CHECK(out.now() == Numbers{7});
}

TEST_CASE("an array that is freed during a capture goes back after it") {
    const Arena arena(0);
    const Stream stream = create_stream();
    const Context context = arena.context(stream.get(), PAR_ON);
    par_array array{};
    REQUIRE_OK(par_alloc(context.get(), 1, PAR_I32, &array));
    REQUIRE(hipStreamBeginCapture(stream.get(), hipStreamCaptureModeGlobal) == hipSuccess);
    REQUIRE_OK(par_free(context.get(), array));
    hipGraph_t graph = nullptr;
    REQUIRE(hipStreamEndCapture(stream.get(), &graph) == hipSuccess);
    REQUIRE(hipGraphDestroy(graph) == hipSuccess);
    CHECK(arena.live.size() == 1);
    REQUIRE_OK(par_trim(context.get()));
    CHECK(arena.live.empty());
}

TEST_CASE("an allocator that fails is a device that is full") {
    Arena arena(0);
    using Allocate = decltype(par_allocator::allocate);
    arena.hook.release = [](void*, void*, size_t, uint32_t, void*) {};
    const std::map<std::string, Allocate> failures{
        {"gave NULL", [](void*, size_t, uint32_t, void*) -> void* { return nullptr; }},
        {"threw \"no room\"",
         [](void*, size_t, uint32_t, void*) -> void* { throw std::runtime_error("no room"); }},
        {"not a multiple of 16",
         [](void*, size_t, uint32_t, void*) { return std::bit_cast<void*>(uintptr_t{8}); }}};
    for (const auto& failure : failures) {
        arena.hook.allocate = failure.second;
        par_array array{};
        CHECK_FAILS(par_alloc(arena.context().get(), 1, PAR_I32, &array), PAR_ERROR_MEMORY, failure.first);
        const LogLines quiet;
        CHECK(sort_three(arena.context(nullptr, PAR_OFF, PAR_OFF).get()) == "builtin");
    }
    CHECK(sort_three(strict_context().get()) == "hip");
}
