// Seeded random expressions and kernels, run by libpar and compiled by the C compiler, must give the same
// bits.
#include <algorithm>
#include <span>
#include <sstream>

#include "support/c_library.h"
#include "support/catch.h"
#include "support/contexts.h"
#include "support/random_expression.h"
#include "support/random_kernel.h"

using namespace conformance;
using tests::RandomExpression;

namespace {

constexpr size_t kExpressions = 1500;
constexpr size_t kCompiledExpressions = 300;
constexpr int kKernels = 400;
constexpr size_t kCompiledKernels = 60;
constexpr size_t kElements = 150;

using Compiled = void(const void* a, const void* b, const void* c, void* out, int64_t size);

// c is the same for all elements, so that it can be a bound value.
std::string c_source(const std::vector<RandomExpression>& expressions) {
    std::ostringstream source;
    source << tests::kCPrelude;
    for (size_t index = 0; index < expressions.size(); ++index) {
        const RandomExpression& e = expressions[index];
        const std::array types{type_name(e.types[0]), type_name(e.types[1]), type_name(e.types[2]),
                               type_name(e.out_type)};
        source << "void case_" << index << "(const " << types[0] << "* as, const " << types[1]
               << "* bs, const " << types[2] << "* cs, " << types[3]
               << "* out, i64 size) {\n  for (i64 i = 0; i < size; ++i) {\n    __auto_type a = as[i]; "
                  "__auto_type b = bs[i]; __auto_type c = *cs;\n"
               << "    __auto_type t = " << e.local << ";\n    out[i] = " << types[3] << "(" << e.result
               << ");\n  }\n}\n";
    }
    return source.str();
}

// A loop is compiled at first use, where there is machine code.
std::string in_a_loop(const RandomExpression& e) {
    const std::string type = type_name(e.out_type);
    return "(a, b, c) => t = " + e.local + "; r = " + type + "(0); for (k = 0; k < 1; ++k) r = " + type +
           '(' + e.result + "); r";
}

Trial trial_for(const RandomExpression& e, const std::string& text, Compiled* compiled, Random& random) {
    const auto column = [&](size_t position, size_t size) {
        const Pattern pattern = random.pick(std::array{Pattern::kRareEdgeValues, Pattern::kEdgeValues,
                                                       Pattern::kSmallIntegers, Pattern::kPowersOfTwo});
        return generate(e.types[position], size, pattern, random.next());
    };
    const std::array in{column(0, kElements), column(1, kElements), column(2, 1)};
    Column expected(e.out_type, kElements);
    compiled(in[0].at(0), in[1].at(0), in[2].at(0), expected.at(0), kElements);
    return {{{"a", Layout::kPacked, in[0]},
             {"b", Layout::kStrided, in[1]},
             output("out", Layout::kPacked, expected, same_number)},
            [op = parse(text, {in[2]})](par_context* context, const std::vector<par_array>& a) {
                return par_transform(context, a.data(), 2, a[2], op.get());
            }};
}

}  // namespace

TEST_CASE("random expressions agree with the C compiler") {
    Random random(2026);
    std::vector<RandomExpression> expressions;
    while (expressions.size() < kExpressions) expressions.push_back(tests::make_exact_expression(random, 1));

    const tests::CLibrary oracle(c_source(expressions));
    std::vector<tests::TestContext> contexts = tests::varied_contexts();
    for (size_t index = 0; index < expressions.size(); ++index) {
        const RandomExpression& e = expressions[index];
        const std::string name = "case_" + std::to_string(index);
        // The C source that the core gives plugins must agree too. Each takes a run of the compiler.
        if (index == kExpressions - kCompiledExpressions) contexts.emplace_back(Setup{"compiler"});
        const auto check = [&, start = random](const std::string& text,
                                               std::span<const tests::TestContext> subjects) {
            random = start;
            const Trial trial = trial_for(e, text, oracle.find<Compiled>(name), random);
            for (const tests::TestContext& context : subjects) {
                const Verdict verdict = judge(trial, context);
                CAPTURE(text, type_name(e.types[0]), type_name(e.types[1]), type_name(e.types[2]),
                        type_name(e.out_type), context.description, verdict.why);
                REQUIRE(verdict.kind == Verdict::Kind::kPassed);
            }
        };
        check(e.text(), contexts);
        check(in_a_loop(e), std::span(contexts).first(1));
    }
}

TEST_CASE("random kernels agree with the C compiler") {
    const std::vector<tests::RandomKernel> kernels = tests::make_random_kernels(2027, kKernels);
    const auto faults =
        std::ranges::count(kernels, PAR_ERROR_INDEX, [](const auto& kernel) { return kernel.trial.status; });
    CHECK((faults > 10 && faults < kKernels / 2));
    std::vector<tests::TestContext> contexts = tests::varied_contexts();
    for (size_t left = kernels.size(); const tests::RandomKernel& kernel : kernels) {
        if (left-- == kCompiledKernels) contexts.emplace_back(Setup{"compiler"});
        for (const tests::TestContext& context : contexts) {
            const Verdict verdict = judge(kernel.trial, context);
            CAPTURE(kernel.text, context.description, verdict.why);
            REQUIRE(verdict.kind == Verdict::Kind::kPassed);
        }
    }
}
