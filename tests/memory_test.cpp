#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "conformance/patterns.h"
#include "support/catch.h"
#include "support/contexts.h"

using tests::view;

namespace {

constexpr size_t kMiB = size_t{1} << 20;

size_t resident_bytes() {
    size_t mapped = 0;
    size_t resident = 0;
    std::ifstream("/proc/self/statm") >> mapped >> resident;
    return resident * sysconf(_SC_PAGESIZE);
}

std::vector<uint32_t> random_keys(size_t size) {
    return tests::values_of<uint32_t>(generate(PAR_U32, size, conformance::Pattern::kRandomBits, 1));
}

}  // namespace

TEST_CASE("par_alloc gives usable host memory, and par_free takes only that") {
    const size_t size = GENERATE(1, 1000, 3'000'000);
    par_array array{};
    REQUIRE_OK(par_alloc(nullptr, size, PAR_U32, &array));
    CHECK((array.size == size && array.type == PAR_U32 && array.space == 0 && array.stride == 0));
    CHECK(reinterpret_cast<uintptr_t>(array.data) % 64 == 0);
    const std::vector<uint32_t> keys = random_keys(size);
    REQUIRE_OK(par_copy(nullptr, view(keys), array));
    CHECK(std::equal(keys.begin(), keys.end(), static_cast<uint32_t*>(array.data)));

    CHECK_REJECTED(par_free(nullptr, view(keys)), "did not come from par_alloc");
    REQUIRE_OK(par_free(nullptr, {.data = array.data}));
    CHECK_REJECTED(par_free(nullptr, array), "was freed already");
}

TEST_CASE("par_alloc refuses what cannot be had") {
    par_array array{};
    CHECK_FAILS(par_alloc(nullptr, SIZE_MAX / 4, PAR_F64, &array), PAR_ERROR_MEMORY, "overflow");
    CHECK_FAILS(par_alloc(nullptr, size_t{1} << 60, PAR_U8, &array), PAR_ERROR_MEMORY,
                "cannot allocate 1152921504606846976 bytes");
    CHECK_REJECTED(par_alloc(nullptr, 1, 99, &array), "unknown type 99");
    CHECK_REJECTED(par_alloc(nullptr, 1, PAR_U8, nullptr), "array is NULL");
    REQUIRE_OK(par_alloc(nullptr, 0, PAR_U8, &array));
    CHECK(array.type == PAR_U8);
    CHECK(par_free(nullptr, array) == PAR_OK);
}

TEST_CASE("scratch is one copy of the data, is reused, and is given back by par_trim") {
    for (const tests::TestContext& context : tests::contexts_with(2)) {
        const std::vector<uint32_t> input = random_keys(8 * kMiB);
        std::vector<uint32_t> keys = input;
        const auto scratch = [&] { return tests::describe(context.get()).scratch_bytes; };
        REQUIRE_OK(par_sort(context.get(), view(keys), PAR_ASCENDING));
        const size_t held = scratch();
        CHECK((held >= 32 * kMiB && held <= 42 * kMiB));
        for (const size_t size : {8 * kMiB, kMiB, size_t{5000}, 7 * kMiB}) {
            keys = input;
            REQUIRE_OK(par_sort(context.get(), par_slice(view(keys), 0, size), PAR_ASCENDING));
            CHECK(scratch() == held);
        }
        const size_t before = resident_bytes();
        REQUIRE_OK(par_trim(context.get()));
        CHECK(scratch() == 0);
        CHECK(resident_bytes() + 30 * kMiB < before);
    }
}

TEST_CASE("scratch stays near its peak use while sizes grow") {
    const tests::TestContext context({"cpp", 1});
    const std::vector<uint32_t> input = random_keys(4 * kMiB);
    for (size_t size = 1000; size <= input.size(); size += size / 3) {
        const std::vector<uint32_t> keys(input.begin(), input.begin() + static_cast<ptrdiff_t>(size));
        REQUIRE_OK(par_sort(context.get(), view(keys), PAR_ASCENDING));
    }
    CHECK(tests::describe(context.get()).scratch_bytes <= 22 * kMiB);
}

TEST_CASE("resident memory stays flat over 1,000 sorts") {
    const tests::TestContext context = tests::contexts_with(2).back();
    const std::vector<uint32_t> input = random_keys(kMiB);
    std::vector<uint32_t> keys;
    size_t warm = 0;
    for (int round = 0; round < 1000; ++round) {
        keys = input;
        if (par_sort(context.get(), view(keys), PAR_ASCENDING) != PAR_OK) FAIL(par_last_error());
        if (round == 20) warm = resident_bytes();
    }
    CHECK(std::ranges::is_sorted(keys));
    CHECK(resident_bytes() < warm + kMiB);
}
