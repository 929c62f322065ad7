// Seeded random expressions give the host's bits on the backend that PAR_TEST_DEVICE names.
#include <cstdlib>
#include <random>
#include <stdexcept>

#include "support/catch.h"
#include "support/contexts.h"
#include "support/math_functions.h"
#include "support/random_expression.h"
#include "support/random_kernel.h"
#include "support/small_stack.h"

using namespace conformance;
using tests::RandomExpression;
using tests::view;

namespace {

std::string tested_device() {
    const char* name = std::getenv("PAR_TEST_DEVICE");
    if (name == nullptr) throw std::runtime_error("PAR_TEST_DEVICE must name a backend");
    return name;
}

// A program takes a second to compile, so each holds several expressions.
constexpr size_t kPrograms = 40;
constexpr size_t kAlternatives = 10;
constexpr size_t kElements = 1500;

void compare_with_host(const RandomExpression& e, Random& random) {
    const std::string text = e.text();
    const auto column = [&](size_t position, size_t size) {
        const std::array patterns{Pattern::kRareEdgeValues, Pattern::kEdgeValues, Pattern::kSmallIntegers,
                                  Pattern::kPowersOfTwo,    Pattern::kNormal,     Pattern::kRandomBits};
        return generate(e.types[position], size, random.pick(patterns), random.next());
    };
    const std::array in{column(0, kElements), column(1, kElements), column(2, 1)};
    const auto call = [op = parse(text, {in[2]})](par_context* context, const std::vector<par_array>& a) {
        return par_transform(context, a.data(), 2, a[2], op.get());
    };
    const Column expected(e.out_type, kElements);
    REQUIRE_OK(call(Subject({"cpp"}).get(), {view(in[0]), view(in[1]), view(expected)}));

    const Verdict verdict = judge({{{"a", Layout::kPacked, in[0]},
                                    {"b", Layout::kBackwards, in[1]},
                                    output("out", Layout::kPacked, expected, same_number)},
                                   call},
                                  Subject({.backend = tested_device(), .placement = Placement::kDevice}));
    CAPTURE(text, type_name(e.types[0]), type_name(e.types[1]), type_name(e.types[2]), type_name(e.out_type),
            verdict.why);
    CHECK(verdict.kind == Verdict::Kind::kPassed);
}

}  // namespace

TEST_CASE("expressions have the host's bits") {
    Random random(5);
    for (size_t program = 0; program < kPrograms; ++program)
        compare_with_host(tests::make_exact_expression(random, kAlternatives), random);
}

TEST_CASE("mathematical functions have the host's bits") {
    Random random(6);
    for (const par_type type : {PAR_F32, PAR_F64}) {
        RandomExpression e{
            {type, type, type}, "i % " + std::to_string(tests::kMathFunctions.size()), "", type};
        for (size_t k = 0; const tests::MathFunction& function : tests::kMathFunctions)
            e.result += "t == " + std::to_string(k++) + " ? " + function.call("a", "b") + " : ";
        e.result += '0';
        for (int turn = 0; turn < 40; ++turn) compare_with_host(e, random);
    }
}

TEST_CASE("random kernels agree with the C compiler") {
    const Subject subject({.backend = tested_device()});
    for (const tests::RandomKernel& kernel : tests::make_random_kernels(7, 20)) {
        const Verdict verdict = judge(kernel.trial, subject);
        CAPTURE(kernel.text, verdict.why);
        CHECK(verdict.kind == Verdict::Kind::kPassed);
    }
}

TEST_CASE("a deep expression is compiled for a thread with a stack of 128 KiB") {
    // The number is new to the compiler's own cache, so that it does compile.
    std::string text = "(x) => x < 0 ? " + std::to_string(std::random_device()()) + "ll : ";
    for (int k = 0; k < 64; ++k) text += "x == " + std::to_string(k) + " ? " + std::to_string(k * k) + " : ";
    const Operator op = parse(text + "-1");
    const std::vector<int32_t> numbers{3, 63, 64};
    const par_array array = view(numbers);
    const Subject subject({.backend = tested_device()});
    par_status status = PAR_ERROR_INTERNAL;
    std::string backend;
    tests::run_on_small_stack([&] {
        status = par_transform(subject.get(), &array, 1, array, op.get());
        backend = par_last_backend();
    });
    CHECK((status == PAR_OK && backend == tested_device()));
    CHECK(numbers == std::vector{9, 3969, -1});
}
