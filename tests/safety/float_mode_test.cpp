// A caller that flushes denormals, and rounds toward zero, gets the same results as any other.
#include "conformance/float_mode.h"

#include "support/catch.h"
#include "support/contexts.h"
#include "support/sampled_checks.h"

using namespace conformance;
using tests::view;

TEST_CASE("every family ignores the caller's floating-point mode, and keeps it") {
    const std::vector<tests::TestContext> contexts = tests::contexts_with(2);
    for (const Family& family : kFamilies) {
        // Its checks do arithmetic of their own between calls.
        if (family.name == std::string("contracts")) continue;
        for (const Check& check : tests::sampled_checks(family, 400, 1, 70'000)) {
            Trial trial = check.make(check.size);
            trial.call = [call = trial.call](par_context* context, const std::vector<par_array>& arrays) {
                par_status status = PAR_OK;
                run_in_another_float_mode([&] { status = call(context, arrays); });
                return status;
            };
            for (const tests::TestContext& context : contexts) {
                const Verdict verdict = judge(trial, context);
                CAPTURE(context.description, check.description, check.size, verdict.why);
                REQUIRE(verdict.kind == Verdict::Kind::kPassed);
            }
        }
    }
}

TEST_CASE("literals, bound values and a histogram's range may be denormal or inexact") {
    const std::vector<float> out(2);
    const std::vector<double> samples{1e-310, 3e-310, 3.5e-310};
    const std::vector<uint32_t> counts(2);
    const Column bound = Column::of(std::vector<float>{1e-41F});
    run_in_another_float_mode([&] {
        const Operator op = parse("(b) => i == 0 ? 0.1f : 1e-40f + b", {bound});
        REQUIRE_OK(par_transform(nullptr, nullptr, 0, view(out), op.get()));
        REQUIRE_OK(par_histogram_even(nullptr, view(samples), 0, 4e-310, view(counts)));
    });
    CHECK(out == std::vector<float>{0.1F, 1e-40F + 1e-41F});
    CHECK(counts == std::vector<uint32_t>{1, 2});
}
