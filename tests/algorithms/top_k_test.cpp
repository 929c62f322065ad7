#include <algorithm>
#include <numeric>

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

TEST_CASE("top-k is stable when the best keys crowd into few blocks, or tie across many") {
    const size_t size = GENERATE(2560, 16'383, 300'001);
    const size_t k = GENERATE(1, 10, 1024);
    const size_t period = GENERATE(1, 7, 1000, 1'000'000);
    std::vector<int16_t> keys(size);
    for (size_t j = 0; j < size; ++j) keys[j] = static_cast<int16_t>(j % period / 10);
    std::vector<uint32_t> expected(size);
    std::iota(expected.begin(), expected.end(), 0);
    std::ranges::stable_sort(expected, std::greater(), [&](uint32_t j) { return keys[j]; });
    expected.resize(k);

    for (const tests::TestContext& context : tests::contexts_with(3)) {
        std::vector<uint32_t> indices(k);
        REQUIRE_OK(par_top_k(context.get(), view(keys), {}, view(indices), PAR_DESCENDING));
        CHECK(indices == expected);
    }
}
