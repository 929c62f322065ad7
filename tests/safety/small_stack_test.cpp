#include <pthread.h>

#include "support/catch.h"
#include "support/contexts.h"
#include "support/sampled_checks.h"

using namespace conformance;

namespace {

void run_on_small_stack(std::function<void()> work) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    REQUIRE(pthread_attr_setstacksize(&attributes, size_t{128} << 10) == 0);
    // So wide that no frame can step over it.
    REQUIRE(pthread_attr_setguardsize(&attributes, size_t{1} << 20) == 0);
    const auto start = [](void* function) -> void* {
        (*static_cast<std::function<void()>*>(function))();
        return nullptr;
    };
    pthread_t thread{};
    REQUIRE(pthread_create(&thread, &attributes, start, &work) == 0);
    pthread_join(thread, nullptr);
    pthread_attr_destroy(&attributes);
}

}  // namespace

TEST_CASE("every family works on a thread with a stack of 128 KiB") {
    const std::vector<tests::TestContext> contexts = tests::contexts_with(2);
    for (const Family& family : kFamilies) {
        for (const Check& check : tests::sampled_checks(family, 30, 1, 300'000)) {
            const Trial trial = check.make(check.size);
            for (const tests::TestContext& context : contexts) {
                Verdict verdict;
                run_on_small_stack([&] { verdict = judge(trial, context); });
                CAPTURE(context.description, check.description, check.size, verdict.why);
                REQUIRE(verdict.kind == Verdict::Kind::kPassed);
            }
        }
    }
}
