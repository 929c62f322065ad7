#include <cstdio>

#include "support/catch.h"
#include "support/contexts.h"

using namespace conformance;

namespace {

void run_family(const std::vector<Check>& checks) {
    const std::vector<tests::TestContext> contexts = tests::varied_contexts();
    for (const tests::TestContext& context : contexts) std::printf("on %s\n", context.description.c_str());
    REQUIRE(!checks.empty());
    for (const Check& check : checks) {
        const Trial trial = check.make(check.size);
        for (const tests::TestContext& context : contexts) {
            const Verdict verdict = judge(trial, context);
            INFO(context.description);
            INFO((verdict.kind == Verdict::Kind::kPassed ? "" : explain_failure(check, verdict, context)));
            REQUIRE(verdict.kind == Verdict::Kind::kPassed);
        }
    }
}

}  // namespace

TEST_CASE("every algorithm agrees with the reference") {
    keep_freed_memory();
    for (const Family& family : kFamilies) {
        DYNAMIC_SECTION(family.name) { run_family(family.checks()); }
    }
}
