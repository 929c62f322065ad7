#include <algorithm>
#include <cmath>
#include <span>

#include "host/runtime/tuning.h"
#include "support/catch.h"
#include "support/contexts.h"

using tests::view;

// The conformance suite's sizes are too small for non-temporal stores.
TEST_CASE("a long merge is right where tiles of plain keys meet tiles with signed zeros") {
    const size_t side = libpar::host::kStreamingBytes / sizeof(double) / 2 + 3;
    std::vector<double> a(side);
    std::vector<double> b(side);
    for (size_t j = 0; j < side; ++j) {
        a[j] = std::trunc((static_cast<double>(j) - 1e6) / 700);
        b[j] = (static_cast<double>(j) - 5e5) / 300;
    }
    std::vector<double> expected(2 * side);
    std::ranges::merge(a, b, expected.begin());
    for (const tests::TestContext& context : tests::varied_contexts()) {
        CAPTURE(context.description);
        // The output starts inside a cache line.
        const std::vector<double> out(1 + expected.size());
        REQUIRE_OK(par_merge(context.get(), view(a), view(b), par_slice(view(out), 1, expected.size()),
                             PAR_ASCENDING));
        const auto bits = [](double key) { return std::bit_cast<uint64_t>(key); };
        CHECK(std::ranges::equal(std::span(out).subspan(1), expected, {}, bits, bits));
    }
}
