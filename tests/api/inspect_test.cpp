#include <bit>

#include "support/catch.h"
#include "support/contexts.h"
#include "support/views.h"

using namespace tests;
using conformance::Column;
using conformance::Operator;
using conformance::parse;

namespace {

int32_t give_positions(void* calls, const void* const* /*in*/, void* out, size_t first, size_t count) {
    ++*static_cast<size_t*>(calls);
    for (size_t j = 0; j < count; ++j) static_cast<uint64_t*>(out)[j] = first + j;
    return 0;
}

Operator position_callback(size_t& calls, par_type type) {
    par_op* op = nullptr;
    REQUIRE_OK(par_op_map_callback(give_positions, &calls, nullptr, 0, type, &op));
    return {op, par_op_destroy};
}

}  // namespace

TEST_CASE("the checking context refuses what any other does, and runs nothing") {
    par_context* checker = nullptr;
    REQUIRE_OK(par_checking_context(&checker));
    par_context_destroy(checker);
    const std::vector<int32_t> keys{3, 1, 2};
    const std::vector<int32_t> bad_places{0, 7, 0};
    const std::vector<uint64_t> out(3, 9);
    Views views;
    size_t calls = 0;
    const Operator callback = position_callback(calls, PAR_U64);

    REQUIRE_OK(par_sort(checker, view(keys), PAR_ASCENDING));
    REQUIRE_OK(par_sort(checker, views.zip({view(keys), view(out)}), PAR_ASCENDING));
    REQUIRE_OK(par_transform(checker, nullptr, 0, view(out), callback.get()));
    REQUIRE_OK(par_copy(checker, views.of({.map = callback.get(), .size = 3}), view(out)));
    REQUIRE_OK(par_inclusive_scan(checker, views.permuted(view(keys), view(bad_places)), view(out), PAR_SUM,
                                  nullptr));
    size_t count = 0;
    REQUIRE_OK(par_unique(checker, views.zip({view(bad_places)}), view(keys), &count));
    CHECK(keys == std::vector{3, 1, 2});
    CHECK(out == std::vector<uint64_t>(3, 9));
    CHECK(calls == 0);

    CHECK_REJECTED(par_sort(checker, view(keys), 5), "order is 5");
    CHECK_REJECTED(par_sort(checker, views.zip({view(keys), view(keys)}), PAR_ASCENDING), "overlap");
    CHECK_REJECTED(par_checking_context(nullptr), "context is NULL");
}

TEST_CASE("a view is described by its flattened columns") {
    const std::vector<int32_t> numbers{2, 0, 1};
    const std::vector<uint16_t> bits(3);
    const par_array halves = par_host_array(bits.data(), 3, PAR_F16);
    const Operator pair = parse("(x) => (x * 0.5, x > 0)");
    size_t calls = 0;
    const Operator callback = position_callback(calls, PAR_RECORD(8));
    Views views;
    const par_array all = views.zip({views.of({.descending = 1}, {halves}),
                                     {},
                                     views.map({view(numbers)}, pair.get()),
                                     views.permuted(halves, view(numbers)),
                                     views.of({.map = callback.get(), .size = 3})});
    par_array_info info{.struct_size = sizeof info};
    REQUIRE_OK(par_array_describe(all, "all", &info));
    CHECK(info.size == 3);
    CHECK(info.space == 0);
    CHECK(info.computed == 0b101100);
    CHECK(info.permuted == 0b010000);
    CHECK(info.descending == 0b000001);
    const std::vector<par_type> types{PAR_F16, 0, PAR_F64, PAR_I32, PAR_F16, PAR_RECORD(8)};
    REQUIRE(info.count == types.size());
    for (size_t k = 0; k < types.size(); ++k) {
        CHECK(info.columns[k].type == types[k]);
        CHECK(info.columns[k].data == (k == 0 ? bits.data() : nullptr));
    }
    CHECK(calls == 0);
    CHECK_REJECTED(par_array_describe(views.zip({halves, par_slice(halves, 0, 2)}), "mine", &info),
                   "mine.columns[1] has 2");
}

TEST_CASE("an operator is described by its text and its bound values") {
    const auto described = [](const par_op* op) {
        par_op_info info{.struct_size = sizeof info};
        REQUIRE_OK(par_op_describe(op, &info));
        return std::pair(std::string(info.text), info.values_hash);
    };
    const auto bound_to = [&](const Column& value) {
        return described(parse("(x, a) => x + a", {value}).get());
    };
    size_t calls = 0;
    CHECK(described(PAR_MAX).first == "PAR_MAX");
    CHECK(described(position_callback(calls, PAR_U64).get()).first.empty());
    CHECK(bound_to(Column::of<int32_t>({1})).first == "(x, a) => x + a");
    CHECK(bound_to(Column::of<int32_t>({1})) == bound_to(Column::of<int32_t>({1})));
    CHECK(bound_to(Column::of<int32_t>({1})) != bound_to(Column::of<int32_t>({2})));
    CHECK(bound_to(Column::of<int32_t>({1})) != bound_to(Column::of<uint32_t>({1})));
}

TEST_CASE("a fold is described by its accumulators, and its init in those") {
    const auto of = [](par_type type) { return par_host_array(nullptr, 0, type); };
    Views views;
    par_fold_info info{.struct_size = sizeof info};
    const std::array<int32_t, 2> init{7, -1};
    REQUIRE_OK(par_fold_describe(views.zip({of(PAR_F32), of(PAR_I16)}), views.zip({of(PAR_I32), of(PAR_I32)}),
                                 parse("(a, b, c, d) => (a + c, max(b, d))").get(), init.data(), 0, &info));
    CHECK(std::vector(info.builtins, info.builtins + info.count) ==
          std::vector<int32_t>{PAR_OP_SUM, PAR_OP_MAX});
    CHECK(std::vector(info.accumulators, info.accumulators + info.count) ==
          std::vector<par_type>{PAR_F64, PAR_I32});
    CHECK(info.has_init == 1);
    CHECK(std::bit_cast<double>(info.init[0]) == 7);
    CHECK(info.init[1] == UINT32_MAX);
    CHECK(info.leaf_size == 1);

    for (const int32_t is_exclusive : {0, 1}) {
        REQUIRE_OK(par_fold_describe(of(PAR_F16), of(PAR_F16), PAR_PRODUCT, nullptr, is_exclusive, &info));
        CHECK(info.accumulators[0] == PAR_F32);
        CHECK(info.has_init == static_cast<uint32_t>(is_exclusive));
        CHECK(info.init[0] == (is_exclusive != 0 ? std::bit_cast<uint32_t>(1.0F) : 0));
    }
    CHECK_REJECTED(par_fold_describe(of(PAR_F32), of(PAR_F32), nullptr, nullptr, 0, &info), "op is NULL");
}

TEST_CASE("a view's callback counts from the view's first index") {
    size_t calls = 0;
    const Operator callback = position_callback(calls, PAR_U64);
    const std::vector<uint64_t> out(2);
    Views views;
    REQUIRE_OK(par_copy(nullptr, views.of({.map = callback.get(), .first = 40, .size = 2}), view(out)));
    CHECK(out == std::vector<uint64_t>{40, 41});
}
