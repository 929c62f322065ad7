#include <algorithm>
#include <cmath>

#include "conformance/float_order.h"
#include "conformance/patterns.h"
#include "support/catch.h"
#include "support/contexts.h"

using namespace conformance;
using tests::view;

namespace {

// The bytes of a reduce and of both scans.
std::vector<std::byte> fold_results(par_context* context, par_array in, const par_op* op) {
    Column out(in.type, 2 * in.size + 1);
    const par_array all = view(out);
    const Column zero(in.type, 1);
    REQUIRE_OK(par_inclusive_scan(context, in, par_slice(all, 0, in.size), op, nullptr));
    REQUIRE_OK(par_exclusive_scan(context, in, par_slice(all, in.size, in.size), op, zero.at(0)));
    REQUIRE_OK(par_reduce(context, in, par_slice(all, 2 * in.size, 1), op, nullptr));
    return out.bytes;
}

}  // namespace

TEST_CASE("float sums have the same bits on every backend, thread count, instruction set and layout") {
    const par_type type = GENERATE(as<par_type>{}, PAR_F32, PAR_F64);
    const size_t size = GENERATE(7, 45, 1031, 20'011, 1'000'003);
    const Column values = ill_conditioned(type, size);
    const par_array packed = par_host_array(values.at(0), size, type);
    Column spread(type, 2 * size);
    const par_array strided{spread.at(1), size, static_cast<ptrdiff_t>(2 * values.element_size), type, 0};
    REQUIRE_OK(par_copy(nullptr, packed, strided));

    std::vector<tests::TestContext> contexts = tests::varied_contexts();
    contexts.push_back(tests::contexts_with(64).back());
    for (const Operator& op : {builtin(PAR_OP_SUM), parse(kSumAsExpression)}) {
        const std::vector<std::byte> expected = fold_results(contexts[0].get(), packed, op.get());
        for (const tests::TestContext& context : contexts) {
            CAPTURE(type, size, context.description);
            CHECK((fold_results(context.get(), packed, op.get()) == expected));
            CHECK((fold_results(context.get(), strided, op.get()) == expected));
        }
    }
}

TEST_CASE("a dot product has the bits of the sum of its stored products") {
    const par_type type = GENERATE(as<par_type>{}, PAR_F32, PAR_F64);
    const size_t size = GENERATE(1, 7, 45, 1031, 20'011, 300'007);
    const Column values = ill_conditioned(type, size + 1);
    const std::array in{par_host_array(values.at(0), size, type), par_host_array(values.at(1), size, type)};
    Column products(type, size);
    const par_array stored = par_host_array(products.at(0), size, type);
    for (const char* text : {"(x, y) => x * y", "(x, y) => y * y"}) {
        const Operator product = parse(text);
        REQUIRE_OK(par_transform(nullptr, in.data(), in.size(), stored, product.get()));
        for (const tests::TestContext& context : tests::varied_contexts()) {
            Column fused(type, 1);
            Column apart(type, 1);
            REQUIRE_OK(par_transform_reduce(context.get(), size, in.data(), in.size(),
                                            par_host_array(fused.at(0), 1, type), product.get(), PAR_SUM,
                                            nullptr));
            REQUIRE_OK(
                par_reduce(context.get(), stored, par_host_array(apart.at(0), 1, type), PAR_SUM, nullptr));
            CAPTURE(type, size, text, context.description);
            CHECK((fused.bytes == apart.bytes));
        }
    }
}

TEST_CASE("a float minimum or maximum finds one NaN, or one zero of the other sign, wherever it is") {
    constexpr size_t kSize = 100;
    for (const tests::TestContext& context : tests::varied_contexts()) {
        for (size_t position = 0; position < kSize; ++position) {
            const auto extreme = [&](const par_op* op, float usual, float odd) {
                std::vector<float> values(kSize, usual);
                values[position] = odd;
                float result = 1;
                REQUIRE_OK(
                    par_reduce(context.get(), tests::view(values), tests::view_one(result), op, nullptr));
                return result;
            };
            CAPTURE(position, context.description);
            CHECK(std::isnan(extreme(PAR_MIN, 2, NAN)));
            CHECK(std::isnan(extreme(PAR_MAX, 2, NAN)));
            CHECK(std::signbit(extreme(PAR_MIN, 0.0F, -0.0F)));
            CHECK(!std::signbit(extreme(PAR_MAX, -0.0F, 0.0F)));
            CHECK(extreme(PAR_MIN, INFINITY, -INFINITY) == -INFINITY);
            CHECK(extreme(PAR_MAX, -3, -2) == -2);
        }
    }
}

TEST_CASE("a long f32 scan stays accurate, and ends at the reduce") {
    std::vector<float> values(20'000'000, 0.1F);
    REQUIRE_OK(par_inclusive_scan(nullptr, view(values), view(values), PAR_SUM, nullptr));
    double worst = 0;
    for (size_t j = 0; j < values.size(); ++j)
        worst = std::max(worst, std::fabs(values[j] / (static_cast<double>(j + 1) * 0.1F) - 1));
    CHECK(worst < 1e-6);  // added in order, the error passes 1e-1
    CHECK(values.back() == 2e6F);
}

TEST_CASE("an expression that merely spells a built-in is that built-in") {
    const Column floats = ill_conditioned(PAR_F32, 1031);
    const auto results = [&](const Operator& op) { return fold_results(nullptr, view(floats), op.get()); };
    for (const char* text : {"(a, b) => a + b", "(a, b) => b + a", "(x, y) => s = f32(x) + y; s"})
        CHECK((results(parse(text)) == results(builtin(PAR_OP_SUM))));
    CHECK((results(parse(kSumAsExpression)) != results(builtin(PAR_OP_SUM))));

    // Only a built-in has an identity.
    const std::vector<int8_t> in{100, -100, 7};
    const auto exclusive_scan = [&](const char* text) {
        std::vector<int8_t> out(in.size());
        const par_status status =
            par_exclusive_scan(nullptr, view(in), view(out), assumed_associative(parse(text)).get(), nullptr);
        return status == PAR_OK ? out : std::vector<int8_t>{};
    };
    CHECK(exclusive_scan("(a, b) => a < b ? b : a") == exclusive_scan("(a, b) => max(a, b)"));
    CHECK(exclusive_scan("(a, b) => a >= b ? b : a") == exclusive_scan("(a, b) => min(a, b)"));
    CHECK(exclusive_scan("(a, b) => a * b") == std::vector<int8_t>{1, 100, -16});
    CHECK(exclusive_scan("(a, b) => max(b, a)") == std::vector<int8_t>{-128, 100, 100});
    CHECK(exclusive_scan("(a, b) => a ^ b") == std::vector<int8_t>{0, 100, -8});
    for (const char* text : {"(a, b) => a + a", "(a, b) => b", "(a, b) => a - b",
                             "(a, b) => max(u8(a), u8(b))", "(a, b) => f32(a) + b", "(a, b) => a + b + 1"}) {
        CAPTURE(text);
        CHECK(exclusive_scan(text).empty());
    }
}

TEST_CASE("a run or segment of 20 million f32 ones adds up to 20 million, wherever it starts") {
    constexpr size_t kOnes = 20'000'000;
    const size_t start = GENERATE(0, 2, 16'382);
    const std::vector<float> ones(start + kOnes + 1, 1.0F);
    std::vector<uint8_t> keys(ones.size());
    std::fill_n(keys.data() + start, kOnes, 1);
    std::vector<float> out(ones.size());
    size_t count = 0;
    REQUIRE_OK(par_reduce_by_key(nullptr, view(keys), view(ones), {}, view(out), PAR_SUM, &count));
    CHECK(out[count - 2] == 2e7F);
    REQUIRE_OK(par_inclusive_scan_by_key(nullptr, view(keys), view(ones), view(out), PAR_SUM, nullptr));
    CHECK(out[start + kOnes - 1] == 2e7F);
    const std::vector<size_t> offsets{start, start + kOnes};
    REQUIRE_OK(par_segmented_reduce(nullptr, view(ones), view(offsets), par_slice(view(out), 0, 1), PAR_SUM,
                                    nullptr));
    CHECK(out[0] == 2e7F);
}
