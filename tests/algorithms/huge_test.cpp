#include <unistd.h>

#include <cstring>
#include <numeric>
#include <span>

#include "support/catch.h"
#include "support/contexts.h"

namespace {

using Bytes = std::span<uint8_t>;

// The scan's results count from 1 to this prime, again and again. So no carry is 0, and neither is the total
// of any power of two of elements, and the element at 2^32 + j differs from the one at j.
constexpr size_t kPeriod = 251;
constexpr size_t kTail = 2 * kPeriod;
constexpr size_t kSize = (size_t{1} << 32) + kTail;

// memcmp and memcpy are several times as fast as the tests' own loops, which are not vectorised.
bool repeats(Bytes bytes, const std::vector<uint8_t>& pattern) {
    return std::memcmp(bytes.data(), pattern.data(), pattern.size()) == 0 &&
           std::memcmp(bytes.data(), &bytes[pattern.size()], bytes.size() - pattern.size()) == 0;
}

void fill_with_differences(Bytes bytes) {
    std::vector<uint8_t> tile(kPeriod * 256, 1);
    for (size_t j = 0; j < tile.size(); j += kPeriod) tile[j] = static_cast<uint8_t>(1 - kPeriod);
    for (size_t j = 0; j < bytes.size(); j += tile.size())
        std::memcpy(&bytes[j], tile.data(), std::min(tile.size(), bytes.size() - j));
    bytes[0] = 1;
}

}  // namespace

TEST_CASE("more than 2^32 bytes are sorted, and scanned in place, right to the last element") {
    if (static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE) < 2 * kSize)
        SKIP_TEST("it needs 8 GiB of memory");
    par_array array{};
    REQUIRE_OK(par_alloc(nullptr, kSize, PAR_U8, &array));
    const Bytes bytes(static_cast<uint8_t*>(array.data), kSize);
    std::vector<uint8_t> prefix_sums(kPeriod);
    std::iota(prefix_sums.begin(), prefix_sums.end(), 1);
    for (const tests::TestContext& context : tests::contexts_with(2)) {
        INFO(context.description);
        // Every byte value comes 2^24 times, and then 200 fills the tail.
        REQUIRE_OK(par_transform(context.get(), nullptr, 0, array,
                                 conformance::parse("() => i >> 32 ? 200 : i").get()));
        REQUIRE_OK(par_sort(context.get(), array, PAR_ASCENDING));
        size_t first = 0;
        for (size_t key = 0; key < 256; ++key) {
            const size_t count = (size_t{1} << 24) + (key == 200 ? kTail : 0);
            CAPTURE(key);
            CHECK(repeats(bytes.subspan(first, count), {static_cast<uint8_t>(key)}));
            first += count;
        }

        fill_with_differences(bytes);
        REQUIRE_OK(par_inclusive_scan(context.get(), array, array, PAR_SUM, nullptr));
        CHECK(repeats(bytes, prefix_sums));
        CHECK(par_last_backend() == context.backend);
    }
    REQUIRE_OK(par_free(nullptr, array));
}
