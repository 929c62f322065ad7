#include <algorithm>

#include "host/runtime/span.h"
#include "host/runtime/tuning.h"
#include "support/catch.h"
#include "support/contexts.h"

using tests::view;

TEST_CASE("top-k is right when nearly all keys are equal, wherever the others and the equal ones lie") {
    constexpr size_t kSize = 400'000;
    const size_t larger = GENERATE(0, 3, 10, 50);
    const size_t smaller = GENERATE(0, 150'000);
    std::vector<float> keys(kSize);
    std::fill_n(keys.begin(), smaller, -1.0F);
    std::vector<uint32_t> expected;
    for (size_t j = 0; j < larger; ++j) {
        expected.push_back(static_cast<uint32_t>(kSize - 1 - j * 997));
        keys[expected.back()] = static_cast<float>(100 - j);
    }
    for (size_t j = smaller; expected.size() < 10; ++j) expected.push_back(static_cast<uint32_t>(j));
    expected.resize(10);

    for (const tests::TestContext& context : tests::contexts_with(3)) {
        std::vector<uint32_t> indices(expected.size());
        REQUIRE_OK(par_top_k(context.get(), view(keys), {}, view(indices), PAR_DESCENDING));
        CHECK(indices == expected);
    }
}

TEST_CASE("top-k is right when its sample is the best keys, so that too few reach the threshold") {
    using libpar::host::kTopSamples;
    constexpr size_t kGap = 100;
    std::vector<uint32_t> keys(kTopSamples * kGap);
    std::vector<uint32_t> expected;
    for (size_t j = 0; j < kTopSamples; ++j) {
        expected.push_back(static_cast<uint32_t>(libpar::host::sample_position(j, kGap)));
        keys[expected.back()] = static_cast<uint32_t>(kTopSamples - j);
    }
    expected.resize(libpar::host::kMostTopBlocks + 1);

    for (const tests::TestContext& context : tests::contexts_with(3)) {
        std::vector<uint32_t> indices(expected.size());
        REQUIRE_OK(par_top_k(context.get(), view(keys), {}, view(indices), PAR_DESCENDING));
        CHECK(indices == expected);
    }
}
