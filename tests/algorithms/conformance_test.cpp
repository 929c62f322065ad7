#include <cstdio>
#include <cstdlib>
#include <span>

#include "support/catch.h"
#include "support/contexts.h"

using namespace conformance;

namespace {

constexpr size_t kLongestShortCheck = 5000;

void run_family(const std::vector<Check>& checks) {
    const std::vector<tests::TestContext> contexts = tests::varied_contexts();
    for (const tests::TestContext& context : contexts) std::printf("on %s\n", context.description.c_str());
    REQUIRE(!checks.empty());
    // Instrumented, the long checks would take most of a CI run if each had every context.
    const bool takes_turns = std::getenv("PAR_TEST_TAKE_TURNS") != nullptr;
    size_t turn = 0;
    for (const Check& check : checks) {
        const Trial trial = check.make(check.size);
        std::span chosen(contexts);
        if (takes_turns && check.size > kLongestShortCheck)
            chosen = chosen.subspan(turn++ % contexts.size(), 1);
        for (const tests::TestContext& context : chosen) {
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
