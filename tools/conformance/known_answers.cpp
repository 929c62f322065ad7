// Inputs that other libraries got wrong. Each is checked against its written answer, and then repeated
// past the size thresholds against the reference.
#include <cmath>
#include <limits>

#include "conformance/checks.h"
#include "conformance/float_order.h"
#include "conformance/folds.h"
#include "conformance/maps.h"
#include "conformance/sizes.h"
#include "conformance/sorts.h"
#include "conformance/summaries.h"

namespace conformance {
namespace {

constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
constexpr float kInf = std::numeric_limits<float>::infinity();

Column repeated(const Column& column, size_t size) {
    Column result(column.type, size);
    for (size_t j = 0; j < size; ++j)
        std::memcpy(result.at(j), column.at(j % column.size), column.element_size);
    return result;
}

class KnownAnswers {
public:
    using MakeTrial = std::function<Trial(const Column& in)>;

    // `answer` is that of the trial's last argument.
    void add(const std::string& description, const Column& in, const Column& answer,
             const MakeTrial& make_trial) {
        const auto make = [=](size_t size) {
            Trial trial = make_trial(repeated(in, size));
            if (size == in.size) trial.arguments.back().after = answer;
            return trial;
        };
        for (const size_t size : {in.size, size_t{301}, 2 * tuning::kFewestBinnedWords32 + 1,
                                  2 * tuning::kLargestUnpartitionedSort + 1, size_t{1} << 20}) {
            checks.push_back({description + " of " + format_column(in) + ", repeated", size, make});
        }
    }

    void add_fold(FoldCall call, const Combine& combine, const Column& in, const Column& answer,
                  const Column& init = {}, FoldShape shape = {}) {
        add(std::string(call == FoldCall::kReduce ? "reduce" : "scan") + " with " + combine.name, in, answer,
            [=](const Column& elements) { return fold_trial(call, elements, combine, init, shape); });
    }

    std::vector<Check> checks;
};

void add_sorts(KnownAnswers& known) {
    const auto sort = [](par_order order) {
        return [=](const Column& keys) { return sort_trial(keys, order, Layout::kPacked); };
    };
    known.add("sort", Column::of<float>({5, 9, kNan, 5}), Column::of<float>({5, 5, 9, kNan}),
              sort(PAR_ASCENDING));
    const Column specials = Column::of<float>({-kNan, kNan, -kInf, kInf, -1, 1});
    known.add("sort", specials, Column::of<float>({-kInf, -1, 1, kInf, -kNan, kNan}), sort(PAR_ASCENDING));
    known.add("descending sort", specials, Column::of<float>({kInf, 1, -1, -kInf, -kNan, kNan}),
              sort(PAR_DESCENDING));
    known.add("sort", Column::of<double>({0.0, 1, -0.0, -1, 0.0}),
              Column::of<double>({-1, 0.0, -0.0, 0.0, 1}), sort(PAR_ASCENDING));
    known.add("sort", Column::of<uint32_t>({1, 0, 0, 1, 0}), Column::of<uint32_t>({0, 0, 0, 1, 1}),
              sort(PAR_ASCENDING));
    known.add("sort", Column::of<uint64_t>({7, 7}), Column::of<uint64_t>({7, 7}), sort(PAR_ASCENDING));
    known.add("sort by key", Column::of<float>({0.0F, -0.0F, 0.0F}), Column::of<uint64_t>({0, 1, 2}),
              [](const Column& keys) {
                  return sort_by_key_trial(keys, tabulate(keys.size, [](uint64_t j) { return j; }),
                                           PAR_ASCENDING, Layout::kPacked, Layout::kPacked);
              });
    known.add("descending argsort", Column::of<int32_t>({0, 1, 0}), Column::of<int32_t>({1, 0, 2}),
              [](const Column& keys) {
                  return argsort_trial(keys, PAR_I32, PAR_DESCENDING, Layout::kPacked, Layout::kPacked);
              });
}

void add_folds(KnownAnswers& known) {
    const Combine sum = builtin_combine(PAR_OP_SUM, PAR_I32);
    known.add_fold(FoldCall::kExclusiveScan, sum, Column::of<int8_t>({100, 28, 1}),
                   Column::of<int32_t>({0, 100, 128}));
    known.add_fold(FoldCall::kReduce, sum, Column::of(std::vector<float>(10, 0.5F)),
                   Column::of<int32_t>({5}));
    known.add_fold(FoldCall::kInclusiveScan, sum, Column::of<float>({0.5F, 0.5F, -0.25F}),
                   Column::of<int32_t>({0, 1, 0}), {}, {.in_place = true});
    known.add_fold(FoldCall::kReduce, builtin_combine(PAR_OP_MAX, PAR_I32),
                   Column::of<int64_t>({5, (int64_t{1} << 32) + 1}), Column::of<int32_t>({1}));
    known.add_fold(FoldCall::kExclusiveScan, builtin_combine(PAR_OP_MAX, PAR_U32),
                   Column::of<int32_t>({-1, 7, 3}), Column::of<uint32_t>({0, 0, 7}));
    known.add_fold(FoldCall::kReduce, sum, Column::of<float>({1, 2, 3}), Column::of<int32_t>({1'000'000'006}),
                   Column::of<int32_t>({1'000'000'000}));
    const Column gaps = Column::of<int32_t>({5, 0, 7, 0});
    known.add_fold(FoldCall::kInclusiveScan, last_nonzero(PAR_I32), gaps, Column::of<int32_t>({5, 5, 7, 7}));
    known.add_fold(FoldCall::kReduce, last_nonzero(PAR_I32), gaps, Column::of<int32_t>({7}));
    known.add_fold(FoldCall::kReduce, sum, Column::of<int32_t>({1, 2, 3, 4, 5, 6, 7, 8, 9, 10}),
                   Column::of<int32_t>({155}), Column::of<int32_t>({100}));
    known.add_fold(FoldCall::kExclusiveScan, sum, Column::of(std::vector<int32_t>(10, 1)),
                   Column::of<int32_t>({0, 1, 2, 3, 4, 5, 6, 7, 8, 9}), {}, {.in_place = true});
    known.add_fold(FoldCall::kReduce, builtin_combine(PAR_OP_SUM, PAR_F32), Column::of<float>({-0.0F, -0.0F}),
                   Column::of<float>({-0.0F}));
    known.add_fold(FoldCall::kInclusiveScan, builtin_combine(PAR_OP_SUM, PAR_F64),
                   Column::of<double>({-0.0, -0.0}), Column::of<double>({-0.0, -0.0}));
    known.add_fold(FoldCall::kReduce, builtin_combine(PAR_OP_MIN, PAR_F32),
                   Column::of<float>({0.0F, -0.0F, 0.0F}), Column::of<float>({-0.0F}));
    known.add_fold(FoldCall::kReduce, builtin_combine(PAR_OP_MAX, PAR_F32),
                   Column::of<float>({-0.0F, 0.0F, -0.0F}), Column::of<float>({0.0F}));
    known.add_fold(FoldCall::kReduce, builtin_combine(PAR_OP_MIN, PAR_F32), Column::of<float>({1, kNan, 5}),
                   Column::of<float>({kNan}));
    known.add_fold(FoldCall::kReduce, builtin_combine(PAR_OP_MIN, PAR_F32), Column::of<float>({kInf, kInf}),
                   Column::of<float>({kInf}));
    known.add_fold(FoldCall::kReduce, builtin_combine(PAR_OP_MAX, PAR_F32), Column::of<float>({-kInf, -kInf}),
                   Column::of<float>({-kInf}));
}

void add_lone_nans(std::vector<Check>& checks) {
    for (const int32_t which : {PAR_OP_MIN, PAR_OP_MAX}) {
        for (const size_t check_size : {3, 77, 300'001}) {
            for (const size_t quarter : {0, 1, 2, 3, 4}) {
                const Combine combine = builtin_combine(which, PAR_F32);
                checks.push_back({"reduce with " + combine.name + " and one NaN, " + std::to_string(quarter) +
                                      "/4 of the way",
                                  check_size, [=](size_t size) {
                                      Column in = repeated(Column::of<float>({1, 5}), size);
                                      in.set((size - 1) * quarter / 4, kNan);
                                      return fold_trial(FoldCall::kReduce, in, combine, {}, {});
                                  }});
            }
        }
    }
}

// Added in order, f32 ones stop at 2^24.
void add_tree_sums(std::vector<Check>& checks) {
    Combine expression = builtin_combine(PAR_OP_SUM, PAR_F32);
    expression.name = kSumAsExpression;
    expression.op = parse(expression.name);
    for (const Combine& combine : {builtin_combine(PAR_OP_SUM, PAR_F32), expression}) {
        checks.push_back({"reduce of f32 ones with " + combine.name, 20'000'000, [=](size_t size) {
                              Trial trial =
                                  fold_trial(FoldCall::kReduce, Column::of(std::vector<float>(size, 1)),
                                             combine, {}, {});
                              trial.arguments.back().after = Column::of<float>({static_cast<float>(size)});
                              return trial;
                          }});
    }
}

void add_transform(std::vector<Check>& checks, const std::string& text, const Column& x, const Column& y,
                   const Column& answer) {
    for (const size_t check_size : {answer.size, size_t{100'001}}) {
        checks.push_back({"transform with " + text, check_size, [=, op = parse(text)](size_t size) {
                              return Trial{
                                  {packed_input("x", repeated(x, size)), packed_input("y", repeated(y, size)),
                                   output("out", Layout::kPacked, repeated(answer, size), same_number)},
                                  [=](par_context* context, const Arrays& a) {
                                      return par_transform(context, a.data(), 2, a[2], op.get());
                                  }};
                          }});
    }
}

void add_transforms(std::vector<Check>& checks) {
    const Column dividends = Column::of<int64_t>({INT64_MIN, 7, INT64_MIN});
    const Column divisors = Column::of<int64_t>({-1, 0, 0});
    add_transform(checks, "(x, y) => x / y", dividends, divisors, Column::of<int64_t>({INT64_MIN, 0, 0}));
    add_transform(checks, "(x, y) => x % y", dividends, divisors, Column::of<int64_t>({0, 0, 0}));

    const Column unsigneds = Column::of<uint32_t>({0, UINT32_MAX, 7});
    const Column signeds = Column::of<int32_t>({16'777'217, -1, 7});
    add_transform(checks, "(x, y) => y > 0 ? y : x ? -inf : nan", unsigneds, signeds,
                  Column::of<double>({16'777'217, -std::numeric_limits<double>::infinity(), 7}));
    add_transform(checks, "(x, y) => (x > -1) * 1000 + (x > y) * 100 + (y >= x) * 10 + (x == y)", unsigneds,
                  signeds, Column::of<int32_t>({1010, 1100, 1011}));
    add_transform(checks, "(x, y) => min(x, y) * 10ll + clamp(y, 0, x)", unsigneds, signeds,
                  Column::of<int64_t>({0, -10, 77}));
}

void add_histograms(std::vector<Check>& checks) {
    const auto add = [&](const Column& in, double low, double high, const std::vector<uint32_t>& counts) {
        checks.push_back({"even histogram of " + format_column(in), in.size, [=](size_t size) {
                              Trial trial =
                                  even_histogram_trial(repeated(in, size), low, high, counts.size(), PAR_U32);
                              if (size == in.size)
                                  trial.arguments.back() =
                                      output("counts", Layout::kPacked, Column::of(counts));
                              return trial;
                          }});
    };
    add(tabulate(1024, [](size_t j) { return 1'700'000'000'000'000'000 + static_cast<int64_t>(j); }), 1.7e18,
        1.7e18 + 1024, {256, 256, 256, 256});
    // The inner edges are 2^64 / 3 and twice that, rounded up.
    add(Column::of<uint64_t>({0, UINT64_MAX / 3, UINT64_MAX / 3 + 1, UINT64_MAX / 3 * 2,
                              UINT64_MAX / 3 * 2 + 1, UINT64_MAX, UINT64_MAX}),
        0, 0x1p64, {2, 2, 3});
    add(Column::of<int64_t>({INT64_MIN, -1, 0, 1, INT64_MAX}), -1e300, 1e300, {0, 2, 3, 0});
    add(Column::of<uint8_t>({0, 1, 255}), 0.25, 0.75, {0, 0});
    std::vector<uint32_t> hundredths(100);
    hundredths[29] = hundredths[58] = 1;
    add(Column::of<double>({0.29, 0.58}), 0, 1, hundredths);
    add(Column::of<float>({0.29F, 0.58F}), 0, 1, hundredths);
}

}  // namespace

std::vector<Check> known_answer_checks() {
    KnownAnswers known;
    add_sorts(known);
    add_folds(known);
    add_lone_nans(known.checks);
    add_tree_sums(known.checks);
    add_transforms(known.checks);
    add_histograms(known.checks);
    return std::move(known.checks);
}

}  // namespace conformance
