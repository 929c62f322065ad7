#include "support/small_stack.h"

#include "support/catch.h"
#include "support/contexts.h"
#include "support/sampled_checks.h"

using namespace conformance;

TEST_CASE("every family works on a thread with a stack of 128 KiB") {
    const std::vector<tests::TestContext> contexts = tests::contexts_with(2);
    for (const Family& family : kFamilies) {
        for (const Check& check : tests::sampled_checks(family, 30, 1, 300'000)) {
            const Trial trial = check.make(check.size);
            for (const tests::TestContext& context : contexts) {
                Verdict verdict;
                tests::run_on_small_stack([&] { verdict = judge(trial, context); });
                CAPTURE(context.description, check.description, check.size, verdict.why);
                REQUIRE(verdict.kind == Verdict::Kind::kPassed);
            }
        }
    }
}
