// Inputs that other libraries got wrong. Each is checked against its written answer, and then repeated
// past the size thresholds against the reference.
#include <cmath>
#include <limits>

#include "conformance/checks.h"
#include "conformance/folds.h"
#include "conformance/maps.h"
#include "conformance/sizes.h"
#include "conformance/sorts.h"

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
    expression.name = "(a, b) => a + b";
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

void add_divisions(std::vector<Check>& checks) {
    const auto add = [&](const std::string& text, const Column& answer) {
        for (const size_t check_size : {3, 100'001}) {
            checks.push_back(
                {"transform with " + text, check_size, [=, op = parse(text)](size_t size) {
                     return Trial{{{"x", Layout::kPacked,
                                    repeated(Column::of<int64_t>({INT64_MIN, 7, INT64_MIN}), size)},
                                   {"y", Layout::kPacked, repeated(Column::of<int64_t>({-1, 0, 0}), size)},
                                   output("out", Layout::kPacked, repeated(answer, size))},
                                  [=](par_context* context, const Arrays& a) {
                                      return par_transform(context, a.data(), 2, a[2], op.get());
                                  }};
                 }});
        }
    };
    add("(x, y) => x / y", Column::of<int64_t>({INT64_MIN, 0, 0}));
    add("(x, y) => x % y", Column::of<int64_t>({0, 0, 0}));
}

}  // namespace

std::vector<Check> known_answer_checks() {
    KnownAnswers known;
    add_sorts(known);
    add_folds(known);
    add_lone_nans(known.checks);
    add_tree_sums(known.checks);
    add_divisions(known.checks);
    return std::move(known.checks);
}

}  // namespace conformance
