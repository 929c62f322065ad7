// On the host, a view that is read once is never stored.
#include "safety/allocations.h"
#include "support/catch.h"
#include "support/contexts.h"
#include "support/views.h"

using namespace conformance;
using tests::view;

namespace {

using Call = std::function<par_status(par_context* context, size_t size)>;

// Both are enough for all threads, and for non-temporal stores, whose buffers have a fixed size.
constexpr size_t kSmall = size_t{5} << 20;
constexpr size_t kLarge = size_t{10} << 20;
// A few values for each block, and scratch that is rounded up to 64 KiB. A bit for each element is far more.
constexpr size_t kAllowedGrowth = (kLarge - kSmall) / 16'384 * 64 + 65'536;

// The context is new, so it has no scratch to reuse.
size_t bytes_for(const Call& call, const char* backend, size_t size) {
    const Context context = create_context({.backend = backend, .threads = 3});
    describe(context.get());
    const size_t before = tests::bytes_requested();
    REQUIRE_OK(call(context.get(), size));
    return tests::bytes_requested() - before;
}

size_t growth_of(const Call& call, const char* backend) {
    // What the process keeps for good is made here.
    bytes_for(call, backend, kSmall);
    const size_t small = bytes_for(call, backend, kSmall);
    return std::max(bytes_for(call, backend, kLarge), small) - small;
}

}  // namespace

TEST_CASE("a view that is read once allocates nothing that grows with the input") {
    const std::vector<float> numbers(kLarge, 1.5F);
    const std::vector<float> results(2 * kLarge);
    const std::vector<int64_t> integers(kLarge);
    const Operator square = parse("(x) => x * x");
    const Operator both = parse("(x) => (x, x * x)");
    const Operator affine = parse("(a, b, c, d) => (a * c, b * c + d)");
    const Operator is_positive = parse("(x) => x > 0");
    const Operator group = parse("(x) => i % 6");
    tests::Views v;
    const auto mapped = [&](const Operator& op, size_t size) {
        return v.map({par_slice(view(numbers), 0, size)}, op.get());
    };
    const auto floats = [&](size_t size) { return par_slice(view(results), 0, size); };
    const auto pairs = [&](size_t size) {
        return v.zip({floats(size), par_slice(view(results), kLarge, size)});
    };
    const auto counts = [&](size_t size) { return par_slice(view(integers), 0, size); };
    using C = par_context*;
    const std::vector<std::pair<std::string, Call>> calls{
        {"reduce",
         [&](C c, size_t n) { return par_reduce(c, mapped(square, n), floats(1), PAR_SUM, nullptr); }},
        {"reduce of columns",
         [&](C c, size_t n) { return par_reduce(c, mapped(both, n), pairs(1), PAR_SUM, nullptr); }},
        {"reduce of whole tuples",
         [&](C c, size_t n) { return par_reduce(c, mapped(both, n), pairs(1), affine.get(), nullptr); }},
        {"scan",
         [&](C c, size_t n) {
             return par_inclusive_scan(c, mapped(square, n), floats(n), PAR_SUM, nullptr);
         }},
        {"copy_if",
         [&](C c, size_t n) {
             const par_array tested = mapped(square, n);
             size_t count = 0;
             return par_copy_if(c, v.indices(PAR_ANY_SIZE), &tested, 1, counts(n), is_positive.get(), &count);
         }},
        {"scatter_reduce",
         [&](C c, size_t n) {
             return par_scatter_reduce(c, mapped(both, n), mapped(group, n), mapped(is_positive, n), pairs(6),
                                       PAR_SUM, 0);
         }},
        {"transform",
         [&](C c, size_t n) {
             const par_array in = mapped(square, n);
             return par_transform(c, &in, 1, pairs(n), both.get());
         }},
        {"histogram",
         [&](C c, size_t n) { return par_histogram_even(c, mapped(square, n), 0, 4, counts(16)); }},
        {"find_if", [&](C c, size_t n) {
             size_t position = 0;
             return par_find_if(c, mapped(square, n), is_positive.get(), &position);
         }}};
    for (const char* backend : {"cpp", "threads"}) {
        for (const auto& named : calls) {
            CAPTURE(backend, named.first);
            CHECK(growth_of(named.second, backend) <= kAllowedGrowth);
        }
    }
    // A sort stores its keys, and the count must see that.
    const Call argsort = [&](C c, size_t n) {
        return par_argsort(c, mapped(square, n), counts(n), PAR_ASCENDING);
    };
    CHECK(growth_of(argsort, "cpp") >= kLarge - kSmall);
}
