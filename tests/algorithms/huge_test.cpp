#include <unistd.h>

#include <algorithm>

#include "support/catch.h"
#include "support/contexts.h"

TEST_CASE("2^32 + 5 bytes are sorted, and scanned in place, right to the last element") {
    constexpr size_t kSize = (size_t{1} << 32) + 5;
    if (static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE) < 2 * kSize)
        SKIP_TEST("it needs 8 GiB of memory");
    par_array array{};
    REQUIRE_OK(par_alloc(nullptr, kSize, PAR_U8, &array));
    auto* const bytes = static_cast<uint8_t*>(array.data);
    const auto mismatches = [&](size_t first, size_t end, const auto& expected) {
        size_t count = 0;
        for (size_t j = first; j < end; ++j) count += bytes[j] != static_cast<uint8_t>(expected(j)) ? 1 : 0;
        return count;
    };
    for (const tests::TestContext& context : tests::contexts_with(2)) {
        INFO(context.description);
        // Every byte value comes 2^24 times, and then 200 five more.
        REQUIRE_OK(par_transform(context.get(), nullptr, 0, array,
                                 conformance::parse("() => i >> 32 ? 200 : i").get()));
        REQUIRE_OK(par_sort(context.get(), array, PAR_ASCENDING));
        const size_t after_200 = (size_t{201} << 24) + 5;
        CHECK(mismatches(0, after_200 - 5, [](size_t j) { return j >> 24; }) == 0);
        CHECK(mismatches(after_200 - 5, kSize, [](size_t j) { return (j - 5) >> 24; }) == 0);

        std::fill_n(bytes, kSize, 1);
        bytes[kSize - 5] = 3;
        REQUIRE_OK(par_inclusive_scan(context.get(), array, array, PAR_SUM, nullptr));
        CHECK(mismatches(0, kSize - 5, [](size_t j) { return j + 1; }) == 0);
        CHECK(mismatches(kSize - 5, kSize, [](size_t j) { return j + 3; }) == 0);
        CHECK(par_last_backend() == context.backend);
    }
    REQUIRE_OK(par_free(nullptr, array));
}
