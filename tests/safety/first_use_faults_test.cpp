// Each allocation of a process's first calls fails in turn. Each case is a child, and this process never
// calls libpar.
#include <par/par.h>

#include <algorithm>

#include "safety/allocations.h"
#include "support/catch.h"
#include "support/contexts.h"
#include "support/process.h"

namespace {

constexpr uint32_t kSize = 70'000;

// Stops at its first failure, and gives back all that it got.
par_status do_a_job(const std::string& backend, bool& is_right) {
    const par_options options{
        .struct_size = sizeof options, .backend = backend.c_str(), .threads = 2, .strict = PAR_ON};
    const par_array size = par_host_array(&kSize, 1, PAR_U32);
    par_context* context = nullptr;
    par_op* parsed = nullptr;
    par_op* bound = nullptr;
    par_array keys{};
    par_status status = par_context_create(&options, &context);
    if (status == PAR_OK) status = par_alloc(context, kSize, PAR_U32, &keys);
    if (status == PAR_OK) status = par_op_parse("(n) => t = i * 7919; t % n", &parsed);
    if (status == PAR_OK) status = par_op_bind(parsed, &size, 1, &bound);
    if (status == PAR_OK) status = par_transform(context, nullptr, 0, keys, bound);
    if (status == PAR_OK) status = par_sort(context, keys, PAR_ASCENDING);
    is_right = status == PAR_OK && par_last_backend() == backend;
    for (uint32_t j = 0; is_right && j < kSize; ++j) is_right = static_cast<uint32_t*>(keys.data)[j] == j;
    if (keys.data != nullptr && par_free(context, keys) != PAR_OK) status = PAR_ERROR_INTERNAL;
    par_op_destroy(bound);
    par_op_destroy(parsed);
    par_context_destroy(context);
    return status;
}

constexpr const char* kNeverShort = "never short; ";

constexpr const char* kLostTbb = "tbb is lost, and cpp works";

// oneTBB cannot be started twice, so the process goes on without it.
bool has_lost_tbb(const std::string& backend, par_status status) {
    const std::string error = par_last_error();
    return backend == "tbb" && status == PAR_ERROR_UNAVAILABLE &&
           error.find("ran out of memory") != error.npos;
}

// What the process holds after the job has been short of memory and then been repeated; or what went wrong.
std::string fail_and_repeat(const std::string& backend, tests::Shortage shortage) {
    return tests::in_child([&]() -> std::string {
        // Reading the cgroup's limit takes hundreds of allocations, which need not fail for every backend.
        if (backend != "cpp") setenv("PAR_SCRATCH_LIMIT", "1G", 1);
        // So does compiling.
        if (backend == "cpp") setenv("PAR_JIT", "eager", 1);
        const tests::LiveMemory before = tests::live_memory();
        par_status status = PAR_OK;
        bool is_right = false;
        const bool was_short = run_short_of_memory(shortage, [&] { status = do_a_job(backend, is_right); });
        const bool lacked_threads =
            std::string(par_last_error()).find("did not run its tasks") != std::string::npos;
        if (!is_right && status != PAR_ERROR_MEMORY && !lacked_threads && !has_lost_tbb(backend, status))
            return std::string(par_status_name(status)) + ": " + par_last_error();
        if (has_lost_tbb(backend, do_a_job(backend, is_right))) {
            do_a_job("cpp", is_right);
            if (is_right) return kLostTbb;
        }
        if (!is_right) return std::string("repeated: ") + par_last_error();
        const tests::LiveMemory kept = tests::live_memory() - before;
        return (was_short ? "" : kNeverShort) + std::to_string(kept.blocks) + " blocks and " +
               std::to_string(kept.mapped_bytes) + " mapped bytes are kept";
    });
}

}  // namespace

TEST_CASE("first calls that are short of memory say so, leak nothing, and work when they are repeated") {
    for (const std::string& backend : tests::built_backends()) {
        const std::string untroubled = fail_and_repeat(backend, {SIZE_MAX, false});
        CAPTURE(backend, untroubled);
        REQUIRE(untroubled.starts_with(kNeverShort));
        for (const bool is_final : {false, true}) {
            size_t step = 0;
            size_t losses = 0;
            for (std::string outcome; (outcome = fail_and_repeat(backend, {step, is_final})) != untroubled;
                 ++step) {
                CAPTURE(step, is_final);
                losses += outcome == kLostTbb ? 1 : 0;
                if (outcome != kLostTbb) REQUIRE(kNeverShort + outcome == untroubled);
            }
            CHECK(losses <= 2);
            CHECK(step > 100);
        }
    }
}
