// In deterministic mode every backend follows the order that docs/algorithms.md states. The reference here
// is that statement, and shares nothing with libpar.
#include <bit>
#include <cstdlib>
#include <optional>

#if defined(PAR_HAS_TBB)
#include <oneapi/tbb/global_control.h>
#endif

#include "conformance/folds.h"
#include "conformance/maps.h"
#include "support/catch.h"
#include "support/contexts.h"

using namespace conformance;

namespace {

template <class T>
using Function = T (*)(T, T);

template <class T>
T total(const T* elements, size_t count, Function<T> combine) {
    if (count == 1) return elements[0];
    const size_t left = std::bit_floor(count - 1);
    return combine(total(elements, left, combine), total(elements + left, count - left, combine));
}

// Element n is of the first n elements.
template <class T>
std::vector<T> prefixes(const std::vector<T>& elements, std::optional<T> init, Function<T> combine) {
    std::vector<T> prefix{init.value_or(0)};
    for (size_t n = 1; n <= elements.size(); ++n) {
        const size_t before = n & (n - 1);
        const T last = total(&elements[before], n - before, combine);
        prefix.push_back(before != 0 || init ? combine(prefix[before], last) : last);
    }
    return prefix;
}

template <class T>
Column in_tree_order(FoldCall call, const Column& in, std::optional<T> init, Function<T> combine) {
    const std::vector<T> elements = tests::values_of<T>(in);
    if (call != FoldCall::kReduce)
        return slice(Column::of(prefixes(elements, init, combine)), call == FoldCall::kInclusiveScan ? 1 : 0,
                     in.size);
    const T all = total(elements.data(), elements.size(), combine);
    return Column::of<T>({init ? combine(*init, all) : all});
}

#if defined(PAR_HAS_TBB)
// Otherwise oneTBB allows one thread for each CPU.
const tbb::global_control kManyThreads(tbb::global_control::max_allowed_parallelism, 64);
#endif

// The test is run once for the host backends, and once for each device backend that this variable names.
std::vector<Subject> subjects() {
    if (const char* device = std::getenv("PAR_TEST_DEVICE"))
        return {Subject({.backend = device, .placement = Placement::kDevice})};
    std::vector<Subject> all = tests::varied_contexts();
    for (const uint32_t threads : {64, 33, 16, 5, 1}) {
        for (const Subject& subject : tests::contexts_with(threads)) {
            REQUIRE(describe(subject.get()).threads == (subject.backend == "cpp" ? 1 : threads));
            all.push_back(subject);
        }
    }
    return all;
}

void require_passes(Trial trial, const std::vector<Subject>& all) {
    trial.is_deterministic = true;
    for (const Subject& subject : all) {
        const Verdict verdict = judge(trial, subject);
        CAPTURE(subject.description, verdict.why);
        REQUIRE(verdict.kind == Verdict::Kind::kPassed);
    }
}

template <class T>
void check_order(const std::string& name, const Operator& op, Function<T> function, const Column& in,
                 const std::vector<Subject>& all) {
    Combine combine = builtin_combine(PAR_OP_SUM, in.type);
    combine.op = op;
    Random random(in.size);
    for (const FoldCall call : {FoldCall::kInclusiveScan, FoldCall::kExclusiveScan, FoldCall::kReduce}) {
        const bool has_init = call == FoldCall::kExclusiveScan || random.one_in(2);
        const std::optional<T> init = has_init ? std::optional(in.get<T>(in.size / 2)) : std::nullopt;
        const FoldShape shape{random.pick(kLayouts), random.pick(kLayouts),
                              call != FoldCall::kReduce && random.one_in(3)};
        Trial trial = fold_trial(call, in, combine, slice(in, in.size / 2, has_init ? 1 : 0), shape);
        trial.arguments.back().after = in_tree_order(call, in, init, function);
        CAPTURE(name, name_of(call), type_name(in.type), in.size, has_init);
        require_passes(trial, all);
    }
}

template <class T>
void check_orders() {
    const std::vector<Subject> all = subjects();
    std::vector<size_t> sizes{1023, 1024,   1025,   2047,   2048,    2049,     4096,
                              8191, 16'384, 16'385, 49'152, 131'071, 1'000'003};
    for (size_t size = 1; size < 70; size += size / 16 + 1) sizes.push_back(size);
    const Function<T> add = [](T a, T b) { return a + b; };
    for (const size_t size : sizes) {
        const Column in = ill_conditioned(type_of<T>(), size);
        check_order<T>("PAR_SUM", builtin(PAR_OP_SUM), add, in, all);
        // Far from associative, so that any other grouping or order shows.
        check_order<T>(
            "an expression", assumed_associative(parse("(a, b) => a * 0.75f - b")),
            [](T a, T b) { return a * 0.75F - b; }, in, all);
        if (size > 100'000) continue;
        Random random(size);
        const Column factors =
            tabulate(size, [&](size_t) { return static_cast<T>(0.99 + random.unit() / 50); });
        check_order<T>(
            "PAR_PRODUCT", builtin(PAR_OP_PRODUCT), [](T a, T b) { return a * b; }, factors, all);
        check_order<T>("PAR_SUM of -0", builtin(PAR_OP_SUM), add, Column::of(std::vector<T>(size, -T{0})),
                       all);
    }
    // Three levels of a device's tiles, and an output that the host streams.
    const Column in = ill_conditioned(type_of<T>(), 2048 * 2048 + 4099);
    for (const Subject& subject : all.size() == 1 ? all : std::vector{all[all.size() / 3], all.back()}) {
        Trial trial = fold_trial(FoldCall::kInclusiveScan, in, builtin_combine(PAR_OP_SUM, in.type), {}, {});
        trial.arguments.back().after = in_tree_order<T>(FoldCall::kInclusiveScan, in, std::nullopt, add);
        require_passes(trial, {subject});
    }

    // A map, from another type.
    const Column narrow = ill_conditioned(PAR_F32, 100'003);
    const Column mapped =
        tabulate(narrow.size, [&](size_t j) { return static_cast<T>(narrow.get<float>(j) * 3); });
    const auto call = [triple = parse("(x) => x * 3")](par_context* context,
                                                       const std::vector<par_array>& a) {
        return par_transform_reduce(context, a[0].size, a.data(), 1, a[1], triple.get(), PAR_SUM, nullptr);
    };
    require_passes(
        {{{"in", Layout::kPacked, narrow},
          output("out", Layout::kPacked, in_tree_order<T>(FoldCall::kReduce, mapped, std::nullopt, add))},
         call},
        all);
}

}  // namespace

TEST_CASE("f32 scans and reduces follow the tree order") { check_orders<float>(); }

TEST_CASE("f64 scans and reduces follow the tree order") { check_orders<double>(); }

TEST_CASE("the sums of this test depend on their order") {
    const std::vector<float> values = tests::values_of<float>(ill_conditioned(PAR_F32, 1023));
    const Function<float> add = [](float a, float b) { return a + b; };
    const std::vector<float> in_tree = prefixes<float>(values, std::nullopt, add);
    float in_sequence = 0;
    size_t differences = 0;
    for (size_t j = 0; j < values.size(); ++j)
        differences += (in_sequence += values[j]) != in_tree[j + 1] ? 1 : 0;
    CHECK(differences > values.size() / 2);
}
