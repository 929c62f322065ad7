// Long runs of the simple operations that the host keeps in registers, against one operation at a time.
#include <algorithm>
#include <cmath>
#include <random>

#include "host/runtime/tuning.h"
#include "support/catch.h"
#include "support/contexts.h"

using tests::view;

namespace {

template <class T>
struct Value {
    std::string name;
    std::vector<T> elements;
};

template <class T>
T apply(const std::string& op, T a, T b) {
    if constexpr (std::is_floating_point_v<T>) {
        return op == "+" ? a + b : op == "-" ? a - b : op == "*" ? a * b : a / b;
    } else {
        const auto x = static_cast<std::make_unsigned_t<T>>(a);
        const auto y = static_cast<std::make_unsigned_t<T>>(b);
        const auto count = y % (8 * sizeof(T));
        if (op == ">>") return a >> count;
        if (op == "<<") return static_cast<T>(x << count);
        if (op == "&" || op == "|" || op == "^") return op == "&" ? a & b : op == "|" ? a | b : a ^ b;
        return static_cast<T>(op == "+" ? x + y : op == "-" ? x - y : x * y);
    }
}

// x and y are arrays and c is bound. Each step uses the one before, and every third is added to the result
// too.
template <class T>
void check_chain(const std::vector<tests::TestContext>& contexts, size_t size, size_t steps, uint64_t seed) {
    std::mt19937_64 random(seed);
    const auto number = [&] {
        return std::is_floating_point_v<T> ? static_cast<T>(random() % 1000 + 1) / 300
                                           : static_cast<T>(random());
    };
    std::vector<Value<T>> values{{"c", std::vector<T>(size, number())}, {"y", {}}, {"x", {}}};
    for (size_t j = 0; j < 2 * size; ++j) values[1 + j % 2].elements.push_back(number());

    const std::vector<std::string> ops{"+", "-", "*",  std::is_floating_point_v<T> ? "/" : "^",
                                       "&", "|", "<<", ">>"};
    std::string text = "(x, y, c) => ";
    const auto add_step = [&](const std::string& op, size_t left, size_t right) {
        Value<T> result{"t" + std::to_string(values.size()), std::vector<T>(size)};
        std::ranges::transform(values[left].elements, values[right].elements, result.elements.begin(),
                               [&](T a, T b) { return apply(op, a, b); });
        text += result.name + " = " + values[left].name + ' ' + op + ' ' + values[right].name + "; ";
        values.push_back(std::move(result));
    };
    for (size_t step = 0; step < steps; ++step) {
        const std::string& op = ops[random() % (std::is_floating_point_v<T> ? 4 : ops.size())];
        std::array operands{values.size() - 1, random() % 2 == 0 ? random() % 3 : random() % values.size()};
        std::ranges::shuffle(operands, random);
        add_step(op, operands[0], operands[1]);
    }
    for (size_t index = 1, end = values.size(); index < end; index += 3)
        add_step("+", values.size() - 1, index);
    text += values.back().name;

    const conformance::Operator op =
        conformance::parse(text, {conformance::Column::of(std::vector{values[0].elements[0]})});
    const auto is_same = [](T a, T b) { return a == b || (std::isnan(a) && std::isnan(b)); };
    for (const tests::TestContext& context : contexts) {
        CAPTURE(text, size, context.description);
        std::vector<T> in_place = values[2].elements;
        const std::array in{view(in_place), view(values[1].elements)};
        REQUIRE_OK(par_transform(context.get(), in.data(), in.size(), view(in_place), op.get()));
        REQUIRE(std::ranges::equal(in_place, values.back().elements, is_same));
    }
}

}  // namespace

TEMPLATE_TEST_CASE("a run of simple operations gives what each gives alone", "", uint32_t, int32_t, uint64_t,
                   int64_t, float, double) {
    const std::vector<tests::TestContext> contexts = tests::varied_contexts();
    for (uint64_t seed = 0; seed < 120; ++seed)
        check_chain<TestType>(contexts, 615, seed < 100 ? 1 + seed % 10 : seed, seed);
    check_chain<TestType>(contexts, libpar::host::kFewestPrefetchedChainElements + 77, 8, 0);
}
