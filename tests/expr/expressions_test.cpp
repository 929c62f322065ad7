#include <cmath>

#include "conformance/reference.h"
#include "support/catch.h"
#include "support/contexts.h"
#include "support/small_stack.h"

using conformance::Column;
using conformance::own;
using conformance::parse;
using tests::view;
using tests::view_one;

namespace {

template <class T = int64_t>
T value_of(const std::string& body) {
    T result{};
    REQUIRE_OK(par_transform(nullptr, nullptr, 0, view_one(result), parse("() => " + body).get()));
    return result;
}

par_status try_parse(const std::string& text) {
    par_op* op = nullptr;
    const par_status status = par_op_parse(text.c_str(), &op);
    CHECK((op != nullptr) == (status == PAR_OK));
    par_op_destroy(op);
    return status;
}

std::string repeat(const std::string& part, size_t count) {
    std::string text;
    while (count-- > 0) text += part;
    return text;
}

}  // namespace

TEST_CASE("literals have C's values and types") {
    CHECK(value_of("0x10 + 010 + 0b11 + 'a' + '\\n'") == 16 + 8 + 3 + 97 + 10);
    CHECK(value_of("'\\x41' + '\\101'") == 130);
    CHECK(value_of("-1u") == 4294967295);
    CHECK(value_of("-0x80000000") == 2147483648);
    CHECK(value_of("-2147483648") == -2147483648LL);
    CHECK(value_of("0xffULL << 56 > 0") == 1);
    CHECK(value_of("0xffLL << 56 > 0") == 0);
    CHECK(value_of<uint64_t>("18446744073709551615u") == UINT64_MAX);
    CHECK(value_of<double>("0.1f") == 0.1F);
    CHECK(value_of<double>(".5 + 1. + 1e2 + 1E-1") == .5 + 1. + 1e2 + 1E-1);
    CHECK(value_of<double>("0x1.8p-1") == 0.75);
    CHECK(value_of<double>("4.9e-324") == 4.9e-324);
    CHECK(value_of<double>("-inf") == -INFINITY);
    CHECK(std::isnan(value_of<double>("nan")));
}

TEST_CASE("what C leaves undefined is defined") {
    CHECK(value_of("2147483647 + i32(i + 1)") == INT32_MIN);
    CHECK(value_of("7 / i") == 0);
    CHECK(value_of("1 << (i + 33)") == 2);
    CHECK(value_of("u8(300.5)") == 255);
    CHECK(value_of("u32(-1.0)") == 0);
    CHECK(value_of("i32(nan)") == 0);
    CHECK(value_of("1e30") == INT64_MAX);
    CHECK(value_of("clz(u8(0)) * 100 + popcount(i16(-1))") == 816);
}

TEST_CASE("a program's names hide the language's") {
    const std::vector<int32_t> in{4, 9};
    std::vector<int32_t> out(2);
    const par_array input = view(in);
    REQUIRE_OK(par_transform(nullptr, &input, 1, view(out),
                             parse("i =>\n min = i + 1;\n min = min * 2;\n min(min, 15);").get()));
    CHECK(out == std::vector{10, 15});
}

TEST_CASE("a bad expression is refused with its column") {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"", "column 1 of \"\": expected the parameters"},
        {"x + 1", "column 1 of \"x + 1\": expected the parameters"},
        {"(x) x", "column 5 of \"(x) x\": expected \"=>\""},
        {"(x,) => x", "expected a parameter's name"},
        {"(x, x) => x", "column 5 of \"(x, x) => x\": two parameters are named \"x\""},
        {"(x) => x +", "column 11 of \"(x) => x +\": expected a value, but found the end"},
        {"(x) => (x", "expected \")\""},
        {"(x) => x ? 1", "expected \":\""},
        {"(x) => x y", "column 10"},
        {"(x) => --x", "expected a value, but found \"--\""},
        {"(x) =>\n  y", "line 2, column 3"},
        {"(x) => t = t; t", "unknown name \"t\""},
        {"(x) => foo(x)", "unknown function \"foo\""},
        {"(x) => min(x)", "min takes 2 arguments, not 1"},
        {"(x) => u8(x, x)", "u8 takes 1 argument, not 2"},
        {"(x) => t = x; t[0]", "\"t\" is not a parameter"},
        {"(x) => x $ 1", "column 10 of \"(x) => x $ 1\": unexpected character \"$\""},
        {"(x) => x × 2", "not ASCII"},
        {"() => 09", "a leading 0 means octal"},
        {"() => 1f", "\"1f\" is not a number"},
        {"() => 1.5.2", "is not a number"},
        {"() => 0x", "is not a number"},
        {"() => 1e999", "is out of its type's range"},
        {"() => 18446744073709551616u", "does not fit in 64 bits"},
        {"() => 9223372036854775808", "add the suffix u"},
        {"() => 'ab'", "is not one ASCII character"},
        {"() => 'a", "never closed"},
        {"(x) => 1 < x < 3", "column 14 of \"(x) => 1 < x < 3\": comparisons do not chain"},
        {"(x, y) => x == y == 1", "comparisons do not chain"},
        {"(x) => x & 1 == 0", "column 10 of \"(x) => x & 1 == 0\": == is applied before &"},
        {"(x) => x > 0 | x", "> is applied before |"},
        {"(x) => !x & 4", "! is applied before &"},
        {"(x) => !x == 4", "! is applied before =="},
        {"(x) => 1 << x - 1", "- is applied before <<"},
    };
    for (const auto& [text, message] : cases) CHECK_FAILS(try_parse(text), PAR_ERROR_EXPRESSION, message);
    par_op* op = nullptr;
    CHECK_REJECTED(par_op_parse(nullptr, &op), "text is NULL");
    CHECK_REJECTED(par_op_parse("() => 1", nullptr), "op is NULL");
}

TEST_CASE("an expression that does not fit a call's types is refused with its column, and changes nothing") {
    const std::vector<float> in{1, 2};
    const std::vector<int32_t> out{7, 7};
    const par_array input = view(in);
    const auto transform = [&](const conformance::Operator& op) {
        return par_transform(nullptr, &input, 1, view(out), op.get());
    };
    CHECK_FAILS(transform(parse("(x) => x % 2")), PAR_ERROR_EXPRESSION,
                "column 10 of \"(x) => x % 2\": % needs integers, not f32");
    CHECK_FAILS(transform(parse("(x) => ~x")), PAR_ERROR_EXPRESSION, "~ needs integers");
    CHECK_FAILS(transform(parse("(x) => clz(x)")), PAR_ERROR_EXPRESSION, "clz needs integers");
    CHECK_FAILS(transform(parse("(x) => x[x]")), PAR_ERROR_EXPRESSION,
                "an index must be an integer, not f32");
    CHECK_FAILS(transform(parse("(x) => u8(x) << 32")), PAR_ERROR_EXPRESSION,
                "a shift of i32 needs a count from 0 to 31");
    CHECK_FAILS(transform(parse("(x) => i >> -1")), PAR_ERROR_EXPRESSION,
                "a shift of i64 needs a count from 0 to 63");
    CHECK_FAILS(transform(parse("(x, k) => k[0]", {Column::of<int>({1})})), PAR_ERROR_EXPRESSION,
                "\"k\" is a bound value");
    for (const char* text : {"(a, b) => a + i", "(a, b) => a + b[0]"}) {
        CHECK_FAILS(par_inclusive_scan(nullptr, input, view(out), parse(text).get(), nullptr),
                    PAR_ERROR_EXPRESSION, "column 15");
    }
    CHECK(out == std::vector{7, 7});
}

TEST_CASE("a constant that cannot be what was meant is refused with its column") {
    const uint32_t in = 4;
    const par_array input = view_one(in);
    double out = 0;
    const auto transform = [&](const std::string& body) {
        return par_transform(nullptr, &input, 1, view_one(out), parse("(x) => " + body).get());
    };
    for (const auto& [body, message] : std::vector<std::pair<std::string, std::string>>{
             {"x * (100000 * 100000)",
              "column 20 of \"(x) => x * (100000 * 100000)\": this constant overflows i32"},
             {"k = 2147483647; x + (k + 1)", "overflows i32"},
             {"x & 3 << 31", "overflows i32"},
             {"x >> (16 + 16)", "a shift of u32 needs a count from 0 to 31"},
             {"x % (1 - 1)", "divides by zero"},
             {"pow(x, 1 / 2)",
              "column 17 of \"(x) => pow(x, 1 / 2)\": this division of integers drops its fraction"},
             {"-(4 / 3) * 3.14 * x", "drops its fraction"},
             {"1 / 2", "drops its fraction"},
             {"x == -1", "column 13 of \"(x) => x == -1\": this negative number would become a huge u32"},
             {"x > 9 ? u64(x) : -1", "huge u64"},
             {"x * (10 ^ 6)", "^ is an exclusive or"},
             {"x / -2", "huge u32"}}) {
        CHECK_FAILS(transform(body), PAR_ERROR_EXPRESSION, message);
    }
    for (const auto& [body, value] :
         std::vector<std::pair<std::string, double>>{{"x * (100000ll * 100000)", 4e10},
                                                     {"x | 1 << 31", 2147483652},
                                                     {"pow(x, 4 / 2)", 16},
                                                     {"x + 7 / 2", 7},
                                                     {"i32(7 / 2) * 0.5", 1.5},
                                                     {"x == u32(-1)", 0},
                                                     {"x > -1", 1},
                                                     {"x + -1", 3},
                                                     {"x > 9 ? x : -1", -1},
                                                     {"x > 9 ? x : i32(x) - 5", -1},
                                                     {"min(x, 1 << 20) << 29", 2147483648},
                                                     {"min(x, i32(x)) << 29", 2147483648},
                                                     {"min(u64(x), -i32(x)) + max(u64(x), -1) * 0.5", -2},
                                                     {"x > 1 & x < 9 | !x", 1},
                                                     {"x > 1 == x > 2", 1},
                                                     {"(x & 1) == 0", 1},
                                                     {"t = x > 1; t & x + 1", 1},
                                                     {"x / 0.0", INFINITY}}) {
        CAPTURE(body);
        REQUIRE_OK(transform(body));
        CHECK(out == value);
    }
}

TEST_CASE("inf and nan widen no f32") {
    const float in = 0.1F;
    const par_array input = view_one(in);
    double out = 0;
    REQUIRE_OK(par_transform(nullptr, &input, 1, view_one(out),
                             parse("(x) => min(x > 0 ? x : nan, inf) * x").get()));
    CHECK(out == in * in);
}

TEST_CASE("a fold refuses an expression that is clearly not associative, unless it is vouched for") {
    const par_type type = GENERATE(as<par_type>(), PAR_U8, PAR_I32, PAR_F32);
    const Column in = conformance::converted(Column::of<int>({1, 2, 3, 4}), type);
    const Column out(type, in.size);
    const auto scan = [&](const conformance::Operator& op) {
        return par_inclusive_scan(nullptr, view(in), view(out), op.get(), nullptr);
    };
    for (const std::string body : {"a + b * b", "a + 1", "a - b", "(a + b) / 2", "a + (b > 0)"}) {
        CAPTURE(type, body);
        const auto op = parse("(a, b) => " + body);
        CHECK_FAILS(par_reduce(nullptr, view(in), par_slice(view(out), 0, 1), op.get(), nullptr),
                    PAR_ERROR_EXPRESSION, "use transform_reduce");
        CHECK(scan(conformance::assumed_associative(op)) == PAR_OK);
        CHECK_FAILS(scan(op), PAR_ERROR_EXPRESSION, "is not associative");
    }
    for (const std::string body :
         {"a + b - a * b", "b", "min(a + b, 50)", "sqrt(a * a + b * b)", "log(exp(a) + exp(b))", "a || b"}) {
        CAPTURE(type, body);
        CHECK(scan(parse("(a, b) => " + body)) == PAR_OK);
    }
    for (const int factor : {1, 2, 1, 2})
        CHECK((scan(parse("(a, b, k) => a + k * b", {Column::of<int>({factor})})) == PAR_OK) ==
              (factor == 1));
    par_op* op = nullptr;
    CHECK_REJECTED(par_op_assume_associative(PAR_SUM, &op), "op is not an expression");
}

TEST_CASE("the longest and deepest expressions work, on a small stack too, and larger ones are refused") {
    const std::string longest = "() => 1" + repeat("+1", 32'764) + " ";
    REQUIRE(longest.size() == 65536);
    CHECK(value_of(longest.substr(6)) == 32'765);
    CHECK_FAILS(try_parse(longest + " "), PAR_ERROR_EXPRESSION, "longer than 65536 bytes");
    for (const auto& [open, close] :
         {std::pair{"(", ")"}, {"1 + 2ull * (", ")"}, {"abs(", ")"}, {"~", ""}, {"0 ? 1 : ", ""}}) {
        CHECK_FAILS(try_parse("() => " + repeat(open, 257) + "1" + repeat(close, 257)), PAR_ERROR_EXPRESSION,
                    "nested deeper than 256");
        const std::string deepest = "() => " + repeat(open, 256) + "1" + repeat(close, 256);
        par_op* op = nullptr;
        int64_t result = 0;
        tests::run_on_small_stack([&] {
            if (par_op_parse(deepest.c_str(), &op) == PAR_OK)
                par_transform(nullptr, nullptr, 0, view_one(result), op);
        });
        // 1 + 2 * x, 256 times over, sets every bit.
        CHECK(result == (open[0] == '1' ? -1 : 1));
        par_op_destroy(op);
    }
}

TEST_CASE("an expression may keep thousands of values alive") {
    std::string text = "(x) => ";
    std::string sum = "0";
    for (int k = 1; k <= 2000; ++k) {
        text += "t" + std::to_string(k) + " = x * " + std::to_string(k) + "; ";
        sum += " + t" + std::to_string(k);
    }
    const std::vector<int64_t> values(1001, 3);
    const par_array array = view(values);
    REQUIRE_OK(par_transform(nullptr, &array, 1, array, parse(text + sum).get()));
    CHECK(values == std::vector<int64_t>(1001, int64_t{3} * 2000 * 2001 / 2));
}

TEST_CASE("binding copies values, fixes the last free parameters, and outlives its source") {
    int32_t digit = 3;
    const par_array value = view_one(digit);
    par_op* op = nullptr;
    auto bound = parse("(a, b, c) => a * 100 + b * 10 + c");
    for (; digit > 0; --digit) bound = own(par_op_bind(bound.get(), &value, 1, &op), op);
    int32_t result = 0;
    REQUIRE_OK(par_transform(nullptr, nullptr, 0, view_one(result), bound.get()));
    CHECK(result == 123);

    CHECK_REJECTED(par_op_bind(bound.get(), &value, 1, &op), "op has 0 free parameters, too few for 1 value");
    const auto free = parse("(a) => a");
    const std::array bad{par_slice(value, 0, 0), par_field(value, 0, PAR_RECORD(4))};
    CHECK_REJECTED(par_op_bind(free.get(), bad.data(), 1, &op), "values[0] has 0 elements");
    CHECK_REJECTED(par_op_bind(free.get(), &bad[1], 1, &op), "values[0] is record(4)");
    CHECK_REJECTED(par_op_bind(free.get(), nullptr, 1, &op), "values is NULL");
    CHECK_REJECTED(par_op_bind(PAR_SUM, &value, 1, &op), "op is not an expression");
    CHECK(op == nullptr);
}

TEST_CASE("one expression serves calls of different types") {
    const auto half = parse("(x) => x / 2");
    const int32_t whole = 7;
    const double real = 7;
    for (int round = 0; round < 2; ++round) {
        for (const auto& [in, expected] : {std::pair{view_one(whole), 3.0}, {view_one(real), 3.5}}) {
            double result = 0;
            REQUIRE_OK(par_transform(nullptr, &in, 1, view_one(result), half.get()));
            CHECK(result == expected);
        }
    }
}
