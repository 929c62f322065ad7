#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <fstream>

#include "conformance/patterns.h"
#include "support/catch.h"
#include "support/contexts.h"
#include "support/process.h"
#include "support/sanitizer.h"

using tests::view;

namespace {

constexpr size_t kMiB = size_t{1} << 20;

size_t resident_bytes() {
    size_t mapped = 0;
    size_t resident = 0;
    std::ifstream("/proc/self/statm") >> mapped >> resident;
    return resident * sysconf(_SC_PAGESIZE);
}

std::atomic<size_t> allocations = 0;

std::vector<uint32_t> random_keys(size_t size) {
    return tests::values_of<uint32_t>(generate(PAR_U32, size, conformance::Pattern::kRandomBits, 1));
}

}  // namespace

// libpar's allocations come here too.
void* operator new(size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
    ++allocations;
    return std::malloc(std::max<size_t>(bytes, 1));
}
void* operator new(size_t bytes) {
    if (void* memory = operator new(bytes, std::nothrow)) return memory;
    throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, size_t /*bytes*/) noexcept { std::free(memory); }

TEST_CASE("par_alloc gives usable host memory, and par_free takes only that") {
    const size_t size = GENERATE(1, 1000, 3'000'000);
    par_array array{};
    const bool is_pinned = GENERATE(false, true);
    REQUIRE_OK((is_pinned ? par_alloc_pinned : par_alloc)(nullptr, size, PAR_U32, &array));
    CHECK((array.size == size && array.type == PAR_U32 && array.space == 0 && array.stride == 0));
    CHECK(reinterpret_cast<uintptr_t>(array.data) % 64 == 0);
    const std::vector<uint32_t> keys = random_keys(size);
    REQUIRE_OK(par_copy(nullptr, view(keys), array));
    CHECK(std::equal(keys.begin(), keys.end(), static_cast<uint32_t*>(array.data)));

    CHECK_REJECTED(par_free(nullptr, view(keys)), "did not come from par_alloc");
    REQUIRE_OK(par_free(nullptr, {.data = array.data}));
    CHECK_REJECTED(par_free(nullptr, array), "was freed already");
}

TEST_CASE("a large input that the host cannot read, as a GPU's memory is, is an error") {
    constexpr size_t kSize = 100'000;
    void* const data = mmap(nullptr, kSize, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const par_array bytes = par_host_array(data, kSize, PAR_U8);
    CHECK_REJECTED(par_sort(nullptr, bytes, PAR_ASCENDING),
                   "keys is a host array, but its data cannot be read by the host");
    munmap(data, kSize);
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

TEST_CASE("each family keeps to its scratch, and allocates nothing when it is repeated") {
    constexpr size_t kSize = 4 * kMiB;
    constexpr size_t kColumnBytes = kSize * sizeof(uint32_t);
    // Crowded, so that buckets are partitioned again.
    const std::vector<uint32_t> input =
        tests::values_of<uint32_t>(generate(PAR_U32, kSize, conformance::Pattern::kZipf, 1));
    std::vector<uint32_t> a;
    const std::vector<uint32_t> b(kSize);
    const size_t before_parsing = allocations;
    const conformance::Operator twice = conformance::parse("(x) => x + x");
    REQUIRE(allocations > before_parsing);
    const par_array in = view(input);

    struct Family {
        const char* name;
        size_t columns;
        std::function<par_status(par_context*)> call;
    };
    const std::vector<Family> families{
        {"sort", 1, [&](par_context* c) { return par_sort(c, view(a), PAR_ASCENDING); }},
        {"sort by key", 2,
         [&](par_context* c) { return par_sort_by_key(c, view(a), view(b), PAR_ASCENDING); }},
        {"argsort", 2, [&](par_context* c) { return par_argsort(c, in, view(b), PAR_ASCENDING); }},
        {"scan", 0, [&](par_context* c) { return par_inclusive_scan(c, in, view(b), PAR_SUM, nullptr); }},
        {"reduce", 0,
         [&](par_context* c) { return par_reduce(c, in, tests::view_one(b.front()), PAR_SUM, nullptr); }},
        {"transform", 0, [&](par_context* c) { return par_transform(c, &in, 1, view(b), twice.get()); }}};
    for (const Family& family : families) {
        for (const tests::TestContext& context : tests::contexts_with(2)) {
            CAPTURE(family.name, context.description);
            a = input;
            REQUIRE_OK(family.call(context.get()));
            const size_t held = tests::describe(context.get()).scratch_bytes;
            // Blocks are rounded up by as much as an eighth.
            CHECK(held <=
                  (family.columns == 0 ? kMiB / 4 : (family.columns * kColumnBytes + 7 * kMiB) * 9 / 8));
            a = input;
            const size_t before = allocations;
            const par_status status = family.call(context.get());
            const size_t made = allocations - before;
            REQUIRE_OK(status);
            CHECK(made == 0);
            CHECK(tests::describe(context.get()).scratch_bytes == held);
        }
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
    if (tests::kHasAddressSanitizer) SKIP_TEST("AddressSanitizer holds on to freed memory");
    if (tests::kIsEmulated) SKIP_TEST("the memory would be the emulator's");
    const std::vector<uint32_t> input = random_keys(kMiB);
    for (const tests::TestContext& context : tests::contexts_with(2)) {
        CAPTURE(context.description);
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
}

TEST_CASE("a scratch array is lent from the context's idle scratch, and goes back there") {
    const conformance::Context context = conformance::create_context({});
    const std::vector<uint32_t> keys = random_keys(kMiB);
    REQUIRE_OK(par_sort(context.get(), view(keys), PAR_ASCENDING));
    const size_t idle = conformance::describe(context.get()).scratch_bytes;
    par_array lent{};
    REQUIRE_OK(par_alloc_scratch(context.get(), keys.size(), PAR_U32, &lent));
    CHECK(conformance::describe(context.get()).scratch_bytes <= idle - keys.size() * sizeof(uint32_t));
    REQUIRE_OK(par_copy(context.get(), view(keys), lent));
    REQUIRE_OK(par_free(nullptr, lent));
    CHECK(conformance::describe(context.get()).scratch_bytes == idle);
    CHECK_REJECTED(par_free(nullptr, lent), "was freed already");
    CHECK_FAILS(par_alloc_scratch(context.get(), SIZE_MAX / 2, PAR_U32, &lent), PAR_ERROR_MEMORY, "overflow");
    CHECK(lent.data == nullptr);
}
