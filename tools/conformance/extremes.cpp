#include <limits>

#include "conformance/check_list.h"
#include "conformance/folds.h"
#include "conformance/summaries.h"

namespace conformance {
namespace {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr double kInf = std::numeric_limits<double>::infinity();

Column extreme(int32_t which, const Column& in) {
    return expected_fold(FoldCall::kReduce, in, builtin_combine(which, in.type), {});
}

// Calls add(description, size, make) for data on which extremes are hard to get right.
using MakeData = std::function<Column(size_t size, uint64_t seed)>;
void sweep_extremes(Random& random,
                    const std::function<void(const std::string&, size_t, const MakeData&)>& add) {
    Deck<par_type> types(random, kNumberTypes);
    Deck<Pattern> patterns(
        random, {Pattern::kRandomBits, Pattern::kNormal, Pattern::kRareEdgeValues, Pattern::kFewDistinct,
                 Pattern::kAscending, Pattern::kDescendingWithTies, Pattern::kSharedHighBits});
    for (const size_t check_size : swept_sizes(1)) {
        const par_type type = types.draw();
        const Pattern pattern = patterns.draw();
        add(type_name(type) + " (" + name_of(pattern) + ")", check_size,
            [=](size_t size, uint64_t seed) { return generate(type, size, pattern, seed); });
    }

    struct Planted {
        par_type type;
        double usual;
        double rare;
    };
    Deck<size_t> sizes(random, {70, 3000, 300'007});
    // Infinities become an integer type's limits, which are the identities.
    for (const Planted& planted : {Planted{PAR_F32, 1, kNan},
                                   {PAR_F64, -kInf, -kNan},
                                   {PAR_F32, kInf, -kNan},
                                   {PAR_F32, 0.0, -0.0},
                                   {PAR_F64, -0.0, 0.0},
                                   {PAR_F32, -0.0, 0.0},
                                   {PAR_F64, 0.0, -0.0},
                                   {PAR_F64, kInf, kInf},
                                   {PAR_F32, -kInf, -kInf},
                                   {PAR_U64, kInf, kInf},
                                   {PAR_I32, -kInf, -kInf},
                                   {PAR_U8, 5, 4},
                                   {PAR_I16, 5, 6}}) {
        const Column pair = converted(Column::of<double>({planted.usual, planted.rare}), planted.type);
        add(type_name(pair.type) + " " + format_element(pair.type, pair.at(0)) + " with two late " +
                format_element(pair.type, pair.at(1)),
            sizes.draw(), [=](size_t size, uint64_t seed) {
                std::vector<size_t> choices(size, 0);
                choices[size - 1 - seed % (size / 2 + 1)] = choices[size - 1] = 1;
                return permuted(pair, choices);
            });
    }
}

}  // namespace

Trial arg_extreme_trial(int32_t which, const Column& in, par_type position_type) {
    const Column best = extreme(which, in);
    size_t position = 0;
    while (!same_number(in.type, in.at(position), best.at(0))) ++position;
    return {{packed_input("in", in), output("out", Layout::kPacked, index_column({position}, position_type))},
            [=](par_context* context, const Arrays& a) {
                return (which == PAR_OP_MIN ? par_argmin : par_argmax)(context, a[0], a[1]);
            }};
}

Trial minmax_trial(const Column& in) {
    return {{packed_input("in", in),
             output("out", Layout::kPacked, joined(extreme(PAR_OP_MIN, in), extreme(PAR_OP_MAX, in)),
                    same_number)},
            [](par_context* context, const Arrays& a) { return par_minmax(context, a[0], a[1]); }};
}

void add_extreme_checks(CheckList& list) {
    Deck<par_type> position_types(list.random, kIndexTypes);
    for (const int32_t which : {PAR_OP_MIN, PAR_OP_MAX}) {
        sweep_extremes(list.random, [&](const std::string& data, size_t check_size, const MakeData& make) {
            if (check_size == 0) return;
            const par_type position_type = position_types.draw();
            list.add((which == PAR_OP_MIN ? "par_argmin of " : "par_argmax of ") + data + " to " +
                         type_name(position_type),
                     check_size, [=](size_t size, uint64_t seed) {
                         return arg_extreme_trial(which, make(size, seed), position_type);
                     });
        });
    }
    sweep_extremes(list.random, [&](const std::string& data, size_t check_size, const MakeData& make) {
        list.add("par_minmax of " + data, check_size,
                 [=](size_t size, uint64_t seed) { return minmax_trial(make(size, seed)); });
    });
}

}  // namespace conformance
