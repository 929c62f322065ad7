// Seeded, so a failure repeats. The conformance suite has chosen sizes, and these are random ones.
#include <cmath>

#include "conformance/patterns.h"
#include "support/catch.h"
#include "support/contexts.h"
#include "support/sampled_checks.h"

using namespace conformance;
using tests::view;

namespace {

size_t size_up_to(size_t largest, Random& random) {
    return std::max<size_t>(1, static_cast<size_t>(std::pow(static_cast<double>(largest), random.unit())));
}

Column sorted(par_context* context, Column keys, par_order order) {
    REQUIRE_OK(par_sort(context, view(keys), order));
    return keys;
}

}  // namespace

TEST_CASE("the conformance checks hold at random sizes") {
    const std::vector<tests::TestContext> contexts = tests::varied_contexts();
    Random random(1);
    for (const Family& family : kFamilies) {
        for (const Check& check : tests::sampled_checks(family, 60, 1000, SIZE_MAX)) {
            const size_t size = size_up_to(std::min<size_t>(check.size, 300'000), random);
            const tests::TestContext& context = contexts[random.below(contexts.size())];
            const Verdict verdict = judge(check.make(size), context);
            CAPTURE(context.description, check.description, size, verdict.why);
            REQUIRE(verdict.kind == Verdict::Kind::kPassed);
        }
    }
}

TEST_CASE("a sort is the gather of its argsort, the merge of its sorted parts, and starts with its top k") {
    const std::vector<tests::TestContext> contexts = tests::varied_contexts();
    for (uint64_t seed = 0; seed < 300; ++seed) {
        Random random(seed);
        par_context* context = contexts[random.below(contexts.size())].get();
        const auto pattern = static_cast<Pattern>(random.below(kPatternNames.size()));
        const par_type type = random.pick(kNumberTypes);
        const Column keys = generate(type, size_up_to(300'000, random), pattern, seed);
        const par_order order = random.one_in(2) ? PAR_ASCENDING : PAR_DESCENDING;
        const size_t cut = random.below(keys.size);
        CAPTURE(seed, type_name(type), name_of(pattern), keys.size, order, cut);
        const Column whole = sorted(context, keys, order);

        const Column indices(PAR_U32, keys.size);
        const Column gathered(type, keys.size);
        REQUIRE_OK(par_argsort(context, view(keys), view(indices), order));
        REQUIRE_OK(par_gather(context, view(keys), view(indices), view(gathered)));
        REQUIRE((gathered.bytes == whole.bytes));

        const Column top(type, cut + 1);
        REQUIRE_OK(par_top_k(context, view(keys), view(top), {}, order));
        REQUIRE(std::memcmp(top.at(0), whole.at(0), top.bytes.size()) == 0);

        const par_array front = par_slice(view(keys), 0, cut);
        const par_array back = par_slice(view(keys), cut, keys.size - cut);
        const Column merged(type, keys.size);
        REQUIRE_OK(par_sort(context, front, order));
        REQUIRE_OK(par_sort(context, back, order));
        REQUIRE_OK(par_merge(context, front, back, view(merged), order));
        REQUIRE((merged.bytes == whole.bytes));
    }
}
