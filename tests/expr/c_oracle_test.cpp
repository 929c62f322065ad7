// Seeded random expressions, run by libpar and compiled by the C compiler, must give the same bits.
#include <dlfcn.h>

#include <sstream>

#include "support/catch.h"
#include "support/contexts.h"
#include "support/process.h"
#include "support/random_expression.h"

using namespace conformance;
using tests::RandomExpression;

namespace {

constexpr size_t kExpressions = 1500;
constexpr size_t kCompiledExpressions = 300;
constexpr size_t kElements = 150;

using Compiled = void (*)(const void* a, const void* b, const void* c, void* out, int64_t size);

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

Trial trial_for(const RandomExpression& e, Compiled compiled, Random& random) {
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
            [op = parse(e.text(), {in[2]})](par_context* context, const std::vector<par_array>& a) {
                return par_transform(context, a.data(), 2, a[2], op.get());
            }};
}

}  // namespace

TEST_CASE("random expressions agree with the C compiler") {
    Random random(2026);
    std::vector<RandomExpression> expressions;
    while (expressions.size() < kExpressions) expressions.push_back(tests::make_random_expression(random));

    const tests::TemporaryFolder folder;
    const std::string library = (folder.path() / "oracle.so").string();
    // Without -fno-builtin the compiler works out library functions of constants itself, to other last bits.
    const tests::Finished compiler =
        tests::run({PAR_C_COMPILER, "-std=gnu11", "-w", "-Wno-parentheses", "-O0", "-fwrapv",
                    "-ffp-contract=off", "-fno-builtin", "-shared", "-fPIC",
                    folder.write("oracle.c", c_source(expressions)), "-o", library, "-lm"});
    INFO(compiler.err.substr(0, 2000));
    REQUIRE(compiler.status == 0);
    void* oracle = dlopen(library.c_str(), RTLD_NOW);
    REQUIRE(oracle != nullptr);

    std::vector<tests::TestContext> contexts = tests::varied_contexts();
    for (size_t index = 0; index < expressions.size(); ++index) {
        const RandomExpression& e = expressions[index];
        const std::string text = e.text();
        const std::string name = "case_" + std::to_string(index);
        const Trial trial = trial_for(e, reinterpret_cast<Compiled>(dlsym(oracle, name.c_str())), random);
        // The C source that the core gives plugins must agree too. Each takes a run of the compiler.
        if (index == kExpressions - kCompiledExpressions) contexts.emplace_back(Setup{"compiler"});
        for (const tests::TestContext& context : contexts) {
            const Verdict verdict = judge(trial, context);
            CAPTURE(text, type_name(e.types[0]), type_name(e.types[1]), type_name(e.types[2]),
                    type_name(e.out_type), context.description, verdict.why);
            REQUIRE(verdict.kind == Verdict::Kind::kPassed);
        }
    }
    dlclose(oracle);
}
