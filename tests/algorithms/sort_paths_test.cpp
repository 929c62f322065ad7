// Keys that make the host's sort start one method and then need another.
#include <algorithm>
#include <cstring>
#include <limits>
#include <numeric>
#include <random>
#include <span>

#include "host/runtime/tuning.h"
#include "support/catch.h"
#include "support/contexts.h"
#include "support/views.h"

using tests::view;
namespace tuning = libpar::host;

namespace {

// As a sort and as an argsort, in both directions. The keys may have no NaN.
template <class T>
void check_sorts(const std::vector<T>& keys) {
    static const std::vector<tests::TestContext> contexts = tests::varied_contexts();
    for (const par_order order : {PAR_ASCENDING, PAR_DESCENDING}) {
        std::vector<uint32_t> positions(keys.size());
        std::iota(positions.begin(), positions.end(), 0);
        std::ranges::stable_sort(positions, [&](uint32_t a, uint32_t b) {
            return order == PAR_ASCENDING ? keys[a] < keys[b] : keys[b] < keys[a];
        });
        std::vector<T> expected(keys.size());
        std::ranges::transform(positions, expected.begin(),
                               [&](uint32_t position) { return keys[position]; });
        for (const tests::TestContext& context : contexts) {
            INFO(context.description << ", order " << order << ", " << keys.size() << " keys");
            std::vector<T> sorted = keys;
            REQUIRE_OK(par_sort(context.get(), view(sorted), order));
            REQUIRE(std::memcmp(sorted.data(), expected.data(), keys.size() * sizeof(T)) == 0);
            std::vector<uint32_t> indices(keys.size());
            REQUIRE_OK(par_argsort(context.get(), view(keys), view(indices), order));
            REQUIRE((indices == positions));
        }
    }
}

template <class T, class Key>
std::vector<T> keys_of(size_t size, const Key& key) {
    std::mt19937_64 random(size);
    std::vector<T> keys(size);
    for (size_t j = 0; j < size; ++j) keys[j] = static_cast<T>(key(j, random()));
    return keys;
}

constexpr uint64_t spread(uint64_t number) { return (number + 1) * 0x9e3779b97f4a7c15; }

constexpr size_t kManyChunks = 150'001;

}  // namespace

TEST_CASE("few different keys are sorted, up to the most that are counted and beyond") {
    const size_t values = tuning::kMostDistinctKeys + GENERATE(0, 1);
    for (const size_t size : {tuning::kFewestKeysToCount - 1, tuning::kFewestKeysToCount, kManyChunks}) {
        const auto key = [&](size_t j, uint64_t bits) { return spread(j < 2 ? 0 : bits % values); };
        check_sorts(keys_of<int16_t>(size, key));
        check_sorts(keys_of<int32_t>(size, key));
        check_sorts(keys_of<uint64_t>(size, key));
    }
}

TEST_CASE("few different keys may be joined late by a stranger, or by too many") {
    const size_t strangers = GENERATE(1, 100);
    check_sorts(keys_of<int32_t>(
        kManyChunks, [&](size_t j, uint64_t bits) { return j + strangers < kManyChunks ? bits % 3 : bits; }));
}

TEST_CASE("each part of the keys may have few values, and all of them too many") {
    check_sorts(keys_of<uint32_t>(kManyChunks,
                                  [](size_t j, uint64_t bits) { return spread(j / 16'384 * 4 + bits % 4); }));
}

TEST_CASE("among few different floats, the two zeros keep their order") {
    constexpr std::array kValues{0.0, -0.0, 1.5, -2.0, std::numeric_limits<double>::infinity()};
    const auto key = [&](size_t, uint64_t bits) { return kValues[bits % kValues.size()]; };
    check_sorts(keys_of<float>(kManyChunks, key));
    check_sorts(keys_of<double>(2000, key));
}

TEST_CASE("bins may overflow a little, a lot, or only at the end") {
    const size_t size = GENERATE(1000, 20'000);
    const uint64_t one_in = GENERATE(40, 18, 5);
    const auto clumped = [&](size_t, uint64_t bits) {
        return bits % one_in == 0 ? spread(bits >> 63) + bits % 7 : bits;
    };
    const auto clumped_late = [&](size_t j, uint64_t bits) {
        return j > size - size / one_in ? ~(bits % 50) : bits;
    };
    check_sorts(keys_of<uint32_t>(size, clumped));
    check_sorts(keys_of<uint64_t>(size, clumped));
    check_sorts(keys_of<uint32_t>(size, clumped_late));
    check_sorts(keys_of<uint64_t>(size, clumped_late));
}

TEST_CASE("a range of about as many values as keys is sorted") {
    static constexpr size_t kSize = 3000;
    const uint64_t highest = GENERATE(kSize - 2, kSize - 1, kSize, kSize + 1);
    const auto key = [&](size_t j, uint64_t bits) {
        return j < 2 ? highest * (1 - j) : bits % (highest + 1);
    };
    check_sorts(keys_of<uint16_t>(kSize, key));
    check_sorts(keys_of<int64_t>(kSize, key));
}

TEST_CASE("floats that are even by value are sorted at any scale, with extremes and zeros among them") {
    const double scale = GENERATE(1e-30, 1e-12, 1.0, 3e15, 1e30);
    const double lowest = GENERATE(0.0, -0.3, -1.0);
    const auto key = [&](size_t j, uint64_t bits) {
        constexpr double kInfinity = std::numeric_limits<double>::infinity();
        constexpr std::array kOdd{kInfinity, -kInfinity, 3e38, -3e38, 0.0, -0.0, 1e-42};
        return j % 5000 == 0 ? kOdd[bits % kOdd.size()]
                             : (lowest + static_cast<double>(bits >> 11) * 0x1p-53) * scale;
    };
    check_sorts(keys_of<float>(40'000, key));
    check_sorts(keys_of<double>(40'000, key));
}

TEST_CASE("one thread sorts narrow keys whole up to a bucket's limit") {
    for (const size_t size : {tuning::kLargestLeaf, tuning::kLargestLeaf + 1})
        check_sorts(keys_of<float>(size, [](size_t, uint64_t bits) { return static_cast<int32_t>(bits); }));
}

TEST_CASE("two columns are unpacked by whichever method sorts their words") {
    static const std::vector<tests::TestContext> contexts = tests::varied_contexts();
    constexpr size_t kSize = 3 * tuning::kLargestLeaf;
    const std::vector<std::vector<uint64_t>> cases{
        keys_of<uint64_t>(1000, [](size_t, uint64_t bits) { return bits; }),
        keys_of<uint64_t>(kSize, [](size_t j, uint64_t) { return ~(j << 20); }),
        keys_of<uint64_t>(kSize, [](size_t, uint64_t bits) { return spread(bits % 5); }),
        // Some buckets hold one key, and others are partitioned again.
        keys_of<uint64_t>(kSize,
                          [](size_t j, uint64_t bits) { return j % 2 == 0 ? spread(j / 1000) : bits; }),
        keys_of<uint64_t>(kSize, [](size_t j, uint64_t bits) { return j % 8 != 0 ? spread(1) : bits; }),
        keys_of<uint64_t>(kSize, [](size_t j, uint64_t bits) { return j % 8 != 0 ? bits % 99'999 : bits; }),
        keys_of<uint64_t>(tuning::kStreamingBytes / 4 + 5, [](size_t, uint64_t bits) { return bits; })};
    const auto halves = [](const std::vector<uint64_t>& words) {
        std::array<std::vector<uint32_t>, 2> columns;
        for (const uint64_t word : words) {
            columns[0].push_back(static_cast<uint32_t>(word >> 32));
            columns[1].push_back(static_cast<uint32_t>(word));
        }
        return columns;
    };
    for (std::vector<uint64_t> words : cases) {
        const auto given = halves(words);
        std::ranges::sort(words);
        const auto expected = halves(words);
        for (const tests::TestContext& context :
             std::span(contexts).first(words.size() > kSize ? 1 : contexts.size())) {
            INFO(context.description << ", " << words.size() << " keys from " << words[0]);
            // NOLINTNEXTLINE(performance-unnecessary-copy-*): the sort writes through its views
            auto columns = given;
            tests::Views views;
            REQUIRE_OK(
                par_sort(context.get(), views.zip({view(columns[0]), view(columns[1])}), PAR_ASCENDING));
            REQUIRE((columns == expected));
        }
    }
}

TEST_CASE("keys of a power law are sorted, wherever their centre is") {
    const auto tail = [](uint64_t bits) {
        return (bits | 1) >> 2 >> (bits % 7 == 0 ? bits >> 8 : ~bits >> 8 | 48) % 64;
    };
    check_sorts(keys_of<uint64_t>(kManyChunks, [&](size_t, uint64_t bits) { return tail(bits); }));
    check_sorts(keys_of<uint64_t>(kManyChunks, [&](size_t, uint64_t bits) { return ~tail(bits); }));
    check_sorts(keys_of<int64_t>(
        kManyChunks, [&](size_t j, uint64_t bits) { return j % 2 != 0 ? 1000 - tail(bits) : tail(bits); }));
    check_sorts(keys_of<int32_t>(
        kManyChunks, [&](size_t, uint64_t bits) { return static_cast<int32_t>(bits) >> bits % 32; }));
}

TEST_CASE("short segments of every length are sorted, also if their keys differ only in their lowest bits") {
    std::mt19937_64 random(5);
    std::vector<uint32_t> offsets{0};
    for (size_t length = 0; length <= tuning::kLongestBatchedSort + 1; ++length) {
        for (const size_t own : {length, random() % 3, random() % 40})
            offsets.push_back(offsets.back() + own);
    }
    const auto check = [&]<class T>(const std::vector<T>& keys) {
        std::vector<uint32_t> given(keys.size());
        std::iota(given.begin(), given.end(), 0);
        std::vector<uint32_t> order = given;
        for (size_t k = 1; k < offsets.size(); ++k)
            std::ranges::stable_sort(&order[0] + offsets[k - 1], &order[0] + offsets[k], {},
                                     [&](uint32_t j) { return keys[j]; });
        std::vector<T> expected(keys.size());
        std::ranges::transform(order, expected.begin(), [&](uint32_t j) { return keys[j]; });
        for (const tests::TestContext& context : tests::varied_contexts()) {
            INFO(context.description << ", " << sizeof(T) << " bytes");
            std::vector<T> alone = keys;
            REQUIRE_OK(par_segmented_sort(context.get(), view(alone), view(offsets), PAR_ASCENDING));
            CHECK(std::memcmp(alone.data(), expected.data(), keys.size() * sizeof(T)) == 0);
            std::vector<T> paired(keys.begin(), keys.end());
            std::vector<uint32_t> values(given.begin(), given.end());
            REQUIRE_OK(par_segmented_sort_by_key(context.get(), view(paired), view(values), view(offsets),
                                                 PAR_ASCENDING));
            CHECK((paired == expected && values == order));
        }
    };
    check(keys_of<int32_t>(offsets.back(),
                           [](size_t, uint64_t bits) { return bits % 5 == 0 ? INT32_MAX : bits; }));
    check(keys_of<uint64_t>(offsets.back(),
                            [](size_t, uint64_t bits) { return bits & 0xc000'0000'0000'0007; }));
    check(keys_of<double>(
        offsets.back(), [](size_t, uint64_t bits) { return (bits & 64 ? 1e100 : -1.0) * double(bits % 5); }));
}
