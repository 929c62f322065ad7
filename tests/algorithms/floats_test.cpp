#include <algorithm>
#include <cmath>

#include "conformance/patterns.h"
#include "conformance/pieces.h"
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
    for (const Operator& op : {builtin(PAR_OP_SUM), parse("(a, b) => a + b")}) {
        const std::vector<std::byte> expected = fold_results(contexts[0].get(), packed, op.get());
        for (const tests::TestContext& context : contexts) {
            CAPTURE(type, size, context.description);
            CHECK((fold_results(context.get(), packed, op.get()) == expected));
            CHECK((fold_results(context.get(), strided, op.get()) == expected));
        }
    }
}

TEST_CASE("a dot product has the bits of the sum of its stored products, in both modes") {
    const par_type type = GENERATE(as<par_type>{}, PAR_F32, PAR_F64);
    const size_t size = GENERATE(1, 7, 45, 1031, 20'011, 300'007);
    const bool is_deterministic = GENERATE(false, true);
    const Column values = ill_conditioned(type, size + 1);
    const std::array in{par_host_array(values.at(0), size, type), par_host_array(values.at(1), size, type)};
    Column products(type, size);
    const par_array stored = par_host_array(products.at(0), size, type);
    for (const char* text : {"(x, y) => x * y", "(x, y) => y * y"}) {
        const Operator product = parse(text);
        REQUIRE_OK(par_transform(nullptr, in.data(), in.size(), stored, product.get()));
        for (const tests::TestContext& context : tests::varied_contexts()) {
            par_context* const in_mode = is_deterministic ? context.deterministic() : context.get();
            Column fused(type, 1);
            Column apart(type, 1);
            REQUIRE_OK(par_transform_reduce(in_mode, size, in.data(), in.size(),
                                            par_host_array(fused.at(0), 1, type), product.get(), PAR_SUM,
                                            nullptr));
            REQUIRE_OK(par_reduce(in_mode, stored, par_host_array(apart.at(0), 1, type), PAR_SUM, nullptr));
            CAPTURE(type, size, text, is_deterministic, context.description);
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

TEST_CASE("a long f32 scan stays accurate") {
    std::vector<float> values(20'000'000, 0.1F);
    REQUIRE_OK(par_inclusive_scan(nullptr, view(values), view(values), PAR_SUM, nullptr));
    double worst = 0;
    for (size_t j = 0; j < values.size(); ++j)
        worst = std::max(worst, std::fabs(values[j] / (static_cast<double>(j + 1) * 0.1F) - 1));
    CHECK(worst < 1e-4);  // added in order, the error passes 1e-1
}

TEST_CASE("float sums by key and by segment have the same bits on every host backend too") {
    const par_type type = GENERATE(as<par_type>{}, PAR_F32, PAR_F64);
    const Cut cut = GENERATE(Cut::kTiny, Cut::kMixed, Cut::kHugeAmongTiny);
    constexpr size_t kSize = 300'007;
    const Column values = ill_conditioned(type, kSize);
    const Column keys = keys_in_runs(PAR_I32, kSize, cut, 1);
    const std::vector<size_t> offsets = cut_offsets(kSize, cut, 1);
    const auto results = [&](par_context* context) {
        const par_array in = par_host_array(values.at(0), kSize, type);
        const par_array runs = par_host_array(keys.at(0), kSize, keys.type);
        Column out(type, 4 * kSize + offsets.size());
        const auto part = [&](size_t index, size_t size) {
            return par_host_array(out.at(index * kSize), size, type);
        };
        size_t count = 0;
        REQUIRE_OK(par_inclusive_scan_by_key(context, runs, in, part(0, kSize), PAR_SUM, nullptr));
        REQUIRE_OK(par_exclusive_scan_by_key(context, runs, in, part(1, kSize), PAR_SUM, nullptr));
        REQUIRE_OK(par_reduce_by_key(context, runs, in, {}, part(2, kSize), PAR_SUM, &count));
        REQUIRE_OK(
            par_segmented_inclusive_scan(context, in, view(offsets), part(3, kSize), PAR_SUM, nullptr));
        REQUIRE_OK(
            par_segmented_reduce(context, in, view(offsets), part(4, offsets.size() - 1), PAR_SUM, nullptr));
        return out.bytes;
    };
    std::vector<tests::TestContext> contexts = tests::varied_contexts();
    contexts.push_back(tests::contexts_with(64).back());
    const std::vector<std::byte> expected = results(contexts[0].get());
    for (const tests::TestContext& context : contexts) {
        CAPTURE(type, name_of(cut), context.description);
        CHECK((results(context.get()) == expected));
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
