// Under default settings, every backend follows the order for floats that docs/algorithms.md states.
#include <algorithm>
#include <cstdlib>

#if defined(PAR_HAS_TBB)
#include <oneapi/tbb/global_control.h>
#endif

#include "conformance/float_order.h"
#include "conformance/maps.h"
#include "conformance/pieces.h"
#include "support/catch.h"
#include "support/contexts.h"

using namespace conformance;

namespace {

template <class T>
const FloatOrder<T> kSum([](T a, T b) { return a + b; }, ScanOrder::kBuiltin);

template <class T>
const FloatOrder<T> kProduct([](T a, T b) { return a * b; }, ScanOrder::kBuiltin);

constexpr std::array kCalls{FoldCall::kInclusiveScan, FoldCall::kExclusiveScan, FoldCall::kReduce};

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

void require_passes(const Trial& trial, const std::vector<Subject>& all) {
    for (const Subject& subject : all) {
        const Verdict verdict = judge(trial, subject);
        CAPTURE(subject.description, verdict.why);
        REQUIRE(verdict.kind == Verdict::Kind::kPassed);
    }
}

template <class T>
void check_order(const std::string& name, const Operator& op, const FloatOrder<T>& order, const Column& in,
                 const std::vector<Subject>& all) {
    Combine combine = builtin_combine(PAR_OP_SUM, in.type);
    combine.op = op;
    Random random(in.size);
    for (const FoldCall call : kCalls) {
        const bool has_init = call == FoldCall::kExclusiveScan || random.one_in(2);
        const Column init = slice(in, in.size / 2, has_init ? 1 : 0);
        const FoldShape shape{random.pick(kLayouts), random.pick(kLayouts),
                              call != FoldCall::kReduce && random.one_in(3)};
        Trial trial = fold_trial(call, in, combine, init, shape);
        trial.arguments.back().after = order.fold(call, in, init);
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
    for (const size_t size : sizes) {
        const Column in = ill_conditioned(type_of<T>(), size);
        check_order<T>("PAR_SUM", builtin(PAR_OP_SUM), kSum<T>, in, all);
        // Far from associative, so that any other grouping or order shows.
        check_order<T>("an expression", assumed_associative(parse("(a, b) => a * 0.75f - b")),
                       FloatOrder<T>([](T a, T b) { return a * 0.75F - b; }, ScanOrder::kExpression), in,
                       all);
        if (size > 100'000) continue;
        Random random(size);
        const Column factors =
            tabulate(size, [&](size_t) { return static_cast<T>(0.99 + random.unit() / 50); });
        check_order<T>("PAR_PRODUCT", builtin(PAR_OP_PRODUCT), kProduct<T>, factors, all);
        check_order<T>("PAR_SUM of -0", builtin(PAR_OP_SUM), kSum<T>, Column::of(std::vector<T>(size, -T{0})),
                       all);
    }
    // Three levels of a device's tiles, and an output that the host streams.
    const Column in = ill_conditioned(type_of<T>(), 2048 * 2048 + 4099);
    for (const Subject& subject : all.size() == 1 ? all : std::vector{all[all.size() / 3], all.back()}) {
        Trial trial = fold_trial(FoldCall::kInclusiveScan, in, builtin_combine(PAR_OP_SUM, in.type), {}, {});
        trial.arguments.back().after = kSum<T>.fold(FoldCall::kInclusiveScan, in, {});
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
    require_passes({{{"in", Layout::kPacked, narrow},
                     output("out", Layout::kPacked, kSum<T>.fold(FoldCall::kReduce, mapped, {}))},
                    call},
                   all);

    // The GPU plugins have these two inputs compiled ahead: a conversion, and a built-in as the map.
    Trial widened =
        fold_trial(FoldCall::kInclusiveScan, narrow, builtin_combine(PAR_OP_SUM, type_of<T>()), {}, {});
    widened.arguments.back().after =
        kSum<T>.fold(FoldCall::kInclusiveScan, converted(narrow, type_of<T>()), {});
    require_passes(widened, all);
    const Column weights = tabulate(narrow.size, [](size_t j) { return static_cast<int16_t>(j % 7); });
    const Column products = tabulate(
        narrow.size, [&](size_t j) { return static_cast<T>(narrow.get<float>(j)) * static_cast<T>(j % 7); });
    require_passes({{{"x", Layout::kPacked, narrow},
                     {"y", Layout::kStrided, weights},
                     output("out", Layout::kPacked, kSum<T>.fold(FoldCall::kReduce, products, {}))},
                    [](par_context* context, const std::vector<par_array>& a) {
                        return par_transform_reduce(context, a[0].size, a.data(), 2, a[2], PAR_PRODUCT,
                                                    PAR_SUM, nullptr);
                    }},
                   all);
}

// This is a fold by offsets or by keys, whose results are those of each piece alone.
template <class T>
void check_pieces(FoldCall call, bool by_key, int32_t which, const std::vector<size_t>& offsets,
                  Random& random, const std::vector<Subject>& all) {
    const size_t size = offsets.back();
    const Column in = which == PAR_OP_SUM
                          ? ill_conditioned(type_of<T>(), size)
                          : tabulate(size, [&](size_t) { return static_cast<T>(0.99 + random.unit() / 50); });
    const bool reduces = call == FoldCall::kReduce;
    const bool has_init = !(by_key && reduces) && (call != FoldCall::kInclusiveScan || random.one_in(2));
    const Column init = slice(in, size / 2, has_init ? 1 : 0);
    std::vector<T> expected;
    std::vector<uint32_t> keys;
    for (size_t k = 0; k + 1 < offsets.size(); ++k) {
        const Column piece = slice(in, offsets[k], offsets[k + 1] - offsets[k]);
        if (by_key && piece.size == 0) continue;
        const Column results = (which == PAR_OP_SUM ? kSum<T> : kProduct<T>).fold(call, piece, init);
        for (size_t j = 0; j < results.size; ++j) expected.push_back(results.get<T>(j));
        keys.resize(offsets[k + 1], static_cast<uint32_t>(k));
    }
    Argument out = output("out", random.pick(kLayouts), Column::of(expected));
    if (by_key && reduces) {
        // The output needs room for a run of each element, and the rest stays as it was.
        out.before = Column(in.type, size);
        expected.resize(size);
        out.after = Column::of(expected);
    }
    const auto run = [&](par_context* context, const std::vector<par_array>& a) {
        const par_op* op = par_op_builtin(which);
        const bool is_inclusive = call == FoldCall::kInclusiveScan;
        size_t count = 0;
        if (by_key && reduces) return par_reduce_by_key(context, a[1], a[0], {}, a[2], op, &count);
        if (by_key)
            return (is_inclusive ? par_inclusive_scan_by_key : par_exclusive_scan_by_key)(
                context, a[1], a[0], a[2], op, init.first_or_null());
        return (reduces ? par_segmented_reduce
                : is_inclusive
                    ? par_segmented_inclusive_scan
                    : par_segmented_exclusive_scan)(context, a[0], a[1], a[2], op, init.first_or_null());
    };
    CAPTURE(name_of(call), by_key, which, type_name(in.type), size, offsets[1], has_init);
    require_passes({{{"in", random.pick(kLayouts), in},
                     {"cuts", Layout::kPacked, by_key ? Column::of(keys) : Column::of(offsets)},
                     out},
                    run},
                   all);
}

template <class T>
void check_all_pieces() {
    const std::vector<Subject> all = subjects();
    const bool is_device = all.size() == 1;
    std::vector<std::vector<size_t>> cuts;
    cuts.reserve(kCuts.size());
    for (const Cut cut : kCuts) cuts.push_back(cut_offsets(is_device ? 3001 : 150'001, cut, 1));
    // The host picks its kernel by the usual length, and the odd piece must not suit that.
    for (const size_t length : {1, 3, 4, 7, 8, 13, 16, 17, 32, 33, 100, 256, 1024, 1025, 2048, 2049}) {
        if (is_device) break;
        std::vector<size_t>& offsets = cuts.emplace_back(1, 0);
        while (offsets.back() < 7000)
            offsets.push_back(offsets.back() + (offsets.size() % 40 == 0 ? offsets.size() % 70 : length));
    }
    Random random(1);
    for (const std::vector<size_t>& offsets : cuts) {
        for (const FoldCall call : kCalls) {
            const int32_t which = offsets.back() < 10'000 && random.one_in(4) ? PAR_OP_PRODUCT : PAR_OP_SUM;
            for (const bool by_key : {false, true})
                check_pieces<T>(call, by_key, which, offsets, random, all);
        }
    }
}

}  // namespace

TEST_CASE("f32 scans and reduces follow the tree order") { check_orders<float>(); }

TEST_CASE("f64 scans and reduces follow the tree order") { check_orders<double>(); }

TEST_CASE("f32 segments and runs have the bits that they would have alone") { check_all_pieces<float>(); }

TEST_CASE("f64 segments and runs have the bits that they would have alone") { check_all_pieces<double>(); }

TEST_CASE("a sum cancels in pairs") {
    Trial trial = fold_trial(FoldCall::kReduce, Column::of<float>({1e8F, 1, -1e8F, 1}),
                             builtin_combine(PAR_OP_SUM, PAR_F32), {}, {});
    trial.arguments.back().after = Column::of<float>({0});
    require_passes(trial, subjects());
}

TEST_CASE("a scan of weights never steps back, and a zero weight gets no mass") {
    Random random(1);
    const Column weights = tabulate(
        1'000'000, [&](size_t) { return random.one_in(2) ? 0.0F : static_cast<float>(random.unit()); });
    Trial trial = fold_trial(FoldCall::kInclusiveScan, weights, builtin_combine(PAR_OP_SUM, PAR_F32), {}, {});
    trial.arguments.back().after = kSum<float>.fold(FoldCall::kInclusiveScan, weights, {});
    require_passes(trial, subjects());

    const std::vector<float> sums = tests::values_of<float>(*trial.arguments.back().after);
    CHECK(std::ranges::is_sorted(sums));
    size_t false_steps = 0;
    for (size_t j = 1; j < sums.size(); ++j)
        false_steps += weights.get<float>(j) == 0 && sums[j] != sums[j - 1] ? 1 : 0;
    CHECK(false_steps == 0);
}

TEST_CASE("the reference's scan gives the reduce of the elements so far, and other orders do not") {
    const Column values = ill_conditioned(PAR_F32, 1023);
    const std::vector<float> scanned =
        tests::values_of<float>(kSum<float>.fold(FoldCall::kInclusiveScan, values, {}));
    float in_sequence = 0;
    size_t differences = 0;
    for (size_t j = 0; j < values.size; ++j) {
        CHECK(scanned[j] == kSum<float>.fold(FoldCall::kReduce, slice(values, 0, j + 1), {}).get<float>(0));
        differences += (in_sequence += values.get<float>(j)) != scanned[j] ? 1 : 0;
    }
    CHECK(differences > values.size / 2);
}
