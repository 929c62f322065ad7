// Every family past 2^32 elements, on generated input with a known answer.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "conformance/patterns.h"
#include "support/catch.h"
#include "support/contexts.h"

using conformance::parse;
using tests::view;
using tests::view_one;

namespace {

constexpr size_t kFour = size_t{1} << 32;
constexpr size_t kSize = kFour + 1000;

// Only the pages that are written take memory.
template <class T = uint8_t>
class Huge {
public:
    Huge()
        : data_(static_cast<T*>(mmap(nullptr, kSize * sizeof(T), PROT_READ | PROT_WRITE,
                                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0))) {
        REQUIRE(madvise(data_, kSize * sizeof(T), MADV_NORMAL) == 0);
        madvise(data_, kSize * sizeof(T), MADV_HUGEPAGE);
    }
    Huge(const Huge&) = delete;
    Huge& operator=(const Huge&) = delete;
    ~Huge() { munmap(data_, kSize * sizeof(T)); }

    operator par_array() const { return par_host_array(data_, kSize, conformance::type_of<T>()); }
    T& operator[](size_t index) const { return data_[index]; }

    template <class Value>
    void set(const Value& value) const {
        T* data = data_;
        for (size_t j = 0; j < kSize; ++j) data[j] = static_cast<T>(value(j));
    }

    template <class Value>
    size_t mismatches(const Value& value, size_t end = kSize) const {
        size_t count = 0;
        for (size_t j = 0; j < end; ++j) count += data_[j] != static_cast<T>(value(j)) ? 1 : 0;
        return count;
    }

private:
    T* data_;
};

class Scale {
public:
    Scale() {
        const size_t memory = static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
        if (memory < 5 * kFour) FAIL("it needs 20 GiB of memory");
    }

    const tests::TestContext subject{{.backend = PAR_BEST_BACKEND}};
    par_context* const context = subject.get();
    const Huge<> in;
    const Huge<> out;
    size_t count = 0;
};

using Numbers = std::vector<uint64_t>;

// The sum of the index's bytes. Unlike its low byte, it differs between j and j + 2^k for every k, so a
// misplaced chunk or a truncated index shows.
constexpr auto kMixed = [](size_t j) {
    return static_cast<uint8_t>(j + (j >> 8) + (j >> 16) + (j >> 24) + (j >> 32));
};
// As u8, the prefix sums of kAddend count from 1 to a prime, again and again. So no carry is 0, and neither
// is the total of any power of two of elements.
constexpr size_t kPeriod = 251;
constexpr auto kAddend = [](size_t j) { return j != 0 && j % kPeriod == 0 ? 257 - kPeriod : 1; };
constexpr auto kInclusiveSum = [](size_t j) { return j % kPeriod + 1; };
constexpr auto kExclusiveSum = [](size_t j) { return j == 0 ? 0 : kInclusiveSum(j - 1); };
// A run of 2^32 + 1 zeros, and then ones.
constexpr auto kStep = [](size_t j) { return j > kFour ? 1 : 0; };
constexpr auto kOne = [](size_t /*j*/) { return 1; };
// For an output whose right value is mostly the 0 that new memory already has.
constexpr auto kUnwritten = [](size_t /*j*/) { return 99; };

}  // namespace

TEST_CASE_METHOD(Scale, "making, transforming and copying") {
    REQUIRE_OK(par_transform(context, nullptr, 0, in,
                             parse("() => i + (i >> 8) + (i >> 16) + (i >> 24) + (i >> 32)").get()));
    CHECK(in.mismatches(kMixed) == 0);
    REQUIRE_OK(par_copy(context, in, out));
    CHECK(out.mismatches(kMixed) == 0);
    const par_array input = in;
    REQUIRE_OK(par_transform(context, &input, 1, out, parse("(x) => x[i + 1]").get()));
    CHECK(out.mismatches([](size_t j) { return j + 1 < kSize ? kMixed(j + 1) : 0; }) == 0);
    const std::array<size_t, 2> extents{kSize / 8, 8};
    REQUIRE_OK(par_transform_shaped(context, extents.data(), 2, PAR_LAYOUT_RIGHT, nullptr, 0, out,
                                    parse("() => (i0 >> 29) * 8 + i1").get()));
    CHECK(out.mismatches([](size_t j) { return (j >> 32) * 8 + j % 8; }) == 0);
    const uint8_t one = 1;
    REQUIRE_OK(par_fill(context, out, &one));
    CHECK(out.mismatches(kOne) == 0);
    REQUIRE_OK(par_sequence(context, out, &one, nullptr));
    CHECK(out.mismatches([](size_t j) { return j + 1; }) == 0);

    const par_range_fn undo = [](void* bytes, size_t first, size_t length) {
        for (size_t j = first; j < first + length; ++j)
            static_cast<uint8_t*>(bytes)[j] -= static_cast<uint8_t>(j);
        return 0;
    };
    REQUIRE_OK(par_parallel_for(context, kSize, 0, undo, &out[0]));
    CHECK(out.mismatches(kOne) == 0);
}

// In a narrow integer, each chunk of a sequence would start from the same value.
TEST_CASE_METHOD(Scale, "a sequence of floats") {
    const Huge<float> numbers;
    REQUIRE_OK(par_sequence(context, numbers, nullptr, nullptr));
    CHECK(numbers.mismatches([](size_t j) { return j; }) == 0);
}

TEST_CASE_METHOD(Scale, "scans") {
    in.set(kAddend);
    REQUIRE_OK(par_inclusive_scan(context, in, out, PAR_SUM, nullptr));
    CHECK(out.mismatches(kInclusiveSum) == 0);
    REQUIRE_OK(par_exclusive_scan(context, in, out, PAR_SUM, nullptr));
    CHECK(out.mismatches(kExclusiveSum) == 0);
}

TEST_CASE_METHOD(Scale, "reduces and summaries") {
    in.set(kOne);
    in[kFour + 7] = 3;
    in[kFour + 9] = 0;
    uint64_t result = 0;
    REQUIRE_OK(par_reduce(context, in, view_one(result), PAR_SUM, nullptr));
    CHECK(result == kSize + 1);
    const par_array input = in;
    REQUIRE_OK(par_transform_reduce(context, kSize, &input, 1, view_one(result),
                                    parse("(x) => x == 1 ? 0 : i").get(), PAR_SUM, nullptr));
    CHECK(result == 2 * kFour + 16);
    REQUIRE_OK(par_argmax(context, in, view_one(result)));
    CHECK(result == kFour + 7);
    REQUIRE_OK(par_argmin(context, in, view_one(result)));
    CHECK(result == kFour + 9);
    const std::vector<uint8_t> extremes(2, 9);
    REQUIRE_OK(par_minmax(context, in, view(extremes)));
    CHECK(extremes == std::vector<uint8_t>{0, 3});

    const Numbers even(4);
    REQUIRE_OK(par_histogram_even(context, in, 0, 4, view(even)));
    CHECK(even == Numbers{1, kSize - 2, 0, 1});
    const Numbers by_edges(2);
    REQUIRE_OK(par_histogram_edges(context, in, view(std::vector<uint8_t>{0, 2, 3}), view(by_edges)));
    CHECK(by_edges == Numbers{kSize - 1, 1});
    const Numbers top(2);
    REQUIRE_OK(par_top_k(context, in, {}, view(top), PAR_DESCENDING));
    CHECK(top == Numbers{kFour + 7, 0});
}

TEST_CASE_METHOD(Scale, "selections, gather and scatter") {
    in.set(kMixed);
    const conformance::Operator all_but_first = parse("() => i != 0");
    REQUIRE_OK(par_copy_if(context, in, nullptr, 0, out, all_but_first.get(), &count));
    CHECK(count == kSize - 1);
    CHECK(out.mismatches([](size_t j) { return kMixed(j + 1); }, count) == 0);
    REQUIRE_OK(par_partition(context, in, nullptr, 0, out, parse("() => i > 1").get(), &count));
    CHECK(count == kSize - 2);
    CHECK(out.mismatches([](size_t j) { return kMixed(j + 2 < kSize ? j + 2 : j + 2 - kSize); }) == 0);
    REQUIRE_OK(par_unique(context, in, out, &count));
    CHECK(count == kSize);
    CHECK(out.mismatches(kMixed) == 0);

    const Numbers indices{kFour + 1, 1};
    const std::vector<uint8_t> picked(2);
    REQUIRE_OK(par_gather(context, in, view(indices), view(picked)));
    CHECK(picked == std::vector<uint8_t>{2, 1});
    REQUIRE_OK(par_scatter(context, view(std::vector<uint8_t>{7, 8}), view(indices), in));
    CHECK((in[kFour + 1] == 7 && in[1] == 8));
    CHECK_FAILS(par_gather(context, in, view(Numbers{0, kSize}), view(picked)), PAR_ERROR_INDEX,
                "4294968296");
}

TEST_CASE_METHOD(Scale, "work by key and by segment") {
    in.set(kStep);
    const Huge<uint64_t> totals;
    REQUIRE_OK(par_run_length_encode(context, in, {}, totals, &count));
    CHECK((count == 2 && totals[0] == kFour + 1 && totals[1] == 999));
    out.set([](size_t /*j*/) { return 2; });
    REQUIRE_OK(par_reduce_by_key(context, in, out, {}, totals, PAR_SUM, &count));
    CHECK((count == 2 && totals[0] == 2 * (kFour + 1) && totals[1] == 1998));
    const Numbers offsets{0, kFour + 1, kSize};
    const Numbers sums(2);
    REQUIRE_OK(par_segmented_reduce(context, out, view(offsets), view(sums), PAR_SUM, nullptr));
    CHECK(sums == Numbers{2 * (kFour + 1), 1998});

    const auto place_in_run = [](size_t j) { return j > kFour ? j - kFour - 1 : j; };
    const auto addend = [&](size_t j) { return kAddend(place_in_run(j)); };
    out.set(addend);
    REQUIRE_OK(par_exclusive_scan_by_key(context, in, out, out, PAR_SUM, nullptr));
    CHECK(out.mismatches([&](size_t j) { return kExclusiveSum(place_in_run(j)); }) == 0);
    out.set(addend);
    REQUIRE_OK(par_segmented_inclusive_scan(context, out, view(offsets), out, PAR_SUM, nullptr));
    CHECK(out.mismatches([&](size_t j) { return kInclusiveSum(place_in_run(j)); }) == 0);

    out.set([](size_t j) { return j > kFour ? j % 2 : j; });
    REQUIRE_OK(par_segmented_sort(context, out, view(offsets), PAR_DESCENDING));
    CHECK(out.mismatches(
              [](size_t j) { return j < kFour ? 255 - (j >> 24) : j > kFour && j <= kFour + 500; }) == 0);
}

TEST_CASE_METHOD(Scale, "searches and merges") {
    in.set(kStep);
    const std::vector<uint8_t> needles{0, 1};
    const Numbers places(2);
    REQUIRE_OK(par_lower_bound(context, in, view(needles), view(places), PAR_ASCENDING));
    CHECK(places == Numbers{0, kFour + 1});
    REQUIRE_OK(par_upper_bound(context, in, view(needles), view(places), PAR_ASCENDING));
    CHECK(places == Numbers{kFour + 1, kSize});
    out.set(kUnwritten);
    REQUIRE_OK(par_merge(context, par_slice(in, 0, kSize - 3), view(std::vector<uint8_t>{0, 0, 2}), out,
                         PAR_ASCENDING));
    CHECK(out.mismatches([](size_t j) { return j + 1 == kSize ? 2 : j > kFour + 2; }) == 0);
}

TEST_CASE_METHOD(Scale, "a stable sort by key, and an argsort's indices") {
    const Huge<uint32_t> narrow;
    CHECK_REJECTED(par_argsort(context, in, narrow, PAR_ASCENDING), "cannot hold the index 4294968295");
    CHECK_REJECTED(par_argmin(context, in, par_slice(narrow, 0, 1)), "cannot hold");

    // The keys 0 to 7 take turns.
    constexpr size_t kTurns = kSize / 8;
    in.set([](size_t j) { return j % 8; });
    out.set(kMixed);
    REQUIRE_OK(par_sort_by_key(context, in, out, PAR_ASCENDING));
    CHECK(in.mismatches([](size_t j) { return j / kTurns; }) == 0);
    CHECK(out.mismatches([](size_t j) { return kMixed(j % kTurns * 8 + j / kTurns); }) == 0);
}

TEST_CASE_METHOD(Scale, "a sort in which one key comes more than 2^32 times") {
    in.set(kOne);
    in[5] = 2;
    in[kFour + 3] = 0;
    REQUIRE_OK(par_sort(context, in, PAR_ASCENDING));
    CHECK(in.mismatches([](size_t j) { return j + 1 == kSize ? 2 : j != 0; }) == 0);
}

TEST_CASE_METHOD(Scale, "a sort of wider keys") {
    // Each value comes 2^16 times, and the thousand after 2^32 are the largest.
    const Huge<uint16_t> keys;
    keys.set([](size_t j) { return j < kFour ? j * 40503 : UINT16_MAX; });
    REQUIRE_OK(par_sort(context, keys, PAR_ASCENDING));
    CHECK(keys.mismatches([](size_t j) { return j < kFour ? j >> 16 : UINT16_MAX; }) == 0);
}

TEST_CASE_METHOD(Scale, "a segmented sort by key") {
    constexpr size_t kFirstLength = kFour - 8;
    in.set([](size_t j) { return j < kFirstLength ? 0 : j % 2; });
    out.set(kMixed);
    REQUIRE_OK(
        par_segmented_sort_by_key(context, in, out, view(Numbers{0, kFirstLength, kSize}), PAR_ASCENDING));
    constexpr size_t kHalf = (kSize - kFirstLength) / 2;
    CHECK(in.mismatches([](size_t j) { return j >= kFirstLength + kHalf; }) == 0);
    CHECK(out.mismatches([](size_t j) {
        const size_t place = j - kFirstLength;
        return kMixed(j < kFirstLength ? j : kFirstLength + place % kHalf * 2 + place / kHalf);
    }) == 0);
}

TEST_CASE_METHOD(Scale, "a merge by key") {
    const Huge<> values;
    const Huge<> values_out;
    for (size_t j = kFour + 1; j < kSize; ++j) in[j] = 1;
    values.set(kMixed);
    out.set(kUnwritten);
    const std::vector<uint8_t> key{0};
    const std::vector<uint8_t> value{77};
    REQUIRE_OK(par_merge_by_key(context, par_slice(in, 0, kSize - 1), par_slice(values, 0, kSize - 1),
                                view(key), view(value), out, values_out, PAR_ASCENDING));
    CHECK(out.mismatches([](size_t j) { return j > kFour + 1; }) == 0);
    CHECK(values_out.mismatches([](size_t j) { return j == kFour + 1 ? 77 : kMixed(j - (j > kFour)); }) == 0);
}

TEST_CASE_METHOD(Scale, "a sort by comparison") {
    // Nearly in order, or it would take hours.
    in.set(kStep);
    in[3] = 2;
    in[kSize - 1] = 0;
    const par_less_fn less = [](void* /*user*/, const void* a, const void* b) -> int32_t {
        return *static_cast<const uint8_t*>(a) < *static_cast<const uint8_t*>(b);
    };
    REQUIRE_OK(par_sort_by_comparison(context, in, less, nullptr));
    CHECK(in.mismatches([](size_t j) { return j + 1 == kSize ? 2 : kStep(j); }) == 0);
}

TEST_CASE("a sort's scratch at 1e8 is at most about ten times that at 1e7, on any pattern") {
    using namespace conformance;
    for (size_t index = 0; index < kPatternNames.size(); ++index) {
        const auto scratch_for = [&](size_t size) {
            const Subject subject({.backend = PAR_BEST_BACKEND});
            const Column keys = generate(PAR_U32, size, static_cast<Pattern>(index), 1);
            REQUIRE_OK(par_sort(subject.get(), par_host_array(keys.at(0), size, PAR_U32), PAR_ASCENDING));
            const auto* sorted = reinterpret_cast<const uint32_t*>(keys.at(0));
            CHECK(std::is_sorted(sorted, sorted + size));
            return describe(subject.get()).scratch_bytes;
        };
        CAPTURE(kPatternNames[index]);
        CHECK(scratch_for(100'000'000) <= 11 * scratch_for(10'000'000));
    }
}
