#include "conformance/piece_folds.h"

#include "conformance/float_order.h"

namespace conformance {
namespace {

template <class T>
Column tree_ordered_sum(const PieceFold& fold, const Column& elements) {
    const ScanOrder order = fold.combine.builtin != 0 ? ScanOrder::kBuiltin : ScanOrder::kExpression;
    return FloatOrder<T>([](T a, T b) { return a + b; }, order).fold(fold.call, elements, fold.init);
}

}  // namespace

std::string PieceFold::describe() const {
    return std::string(is_deterministic ? ", deterministic," : "") + " with " + combine.name + ", " +
           type_name(in_type) + " to " + (in_place ? "in-place " : "") + type_name(combine.type) +
           (init.size != 0 ? ", init " + format_element(init.type, init.at(0)) : ", no init");
}

Column PieceFold::make_input(size_t size, uint64_t seed) const {
    return is_deterministic ? ill_conditioned(in_type, size) : generate(in_type, size, combine.pattern, seed);
}

Column PieceFold::expected(const Column& in, const std::vector<size_t>& offsets) const {
    const auto tree_ordered = combine.type == PAR_F32 ? tree_ordered_sum<float> : tree_ordered_sum<double>;
    Column results(combine.type, 0);
    for (size_t k = 0; k + 1 < offsets.size(); ++k) {
        const Column piece = slice(in, offsets[k], offsets[k + 1] - offsets[k]);
        results = joined(std::move(results), is_deterministic ? tree_ordered(*this, piece)
                                                              : expected_fold(call, piece, combine, init));
    }
    return results;
}

std::vector<PieceFold> exact_piece_folds(FoldCall call) {
    std::vector<PieceFold> folds{{call, builtin_combine(PAR_OP_SUM, PAR_I32), PAR_I8},
                                 {call, builtin_combine(PAR_OP_SUM, PAR_F32), PAR_I32},
                                 {call, builtin_combine(PAR_OP_MAX, PAR_I32), PAR_I64},
                                 {call, builtin_combine(PAR_OP_MIN, PAR_I32), PAR_F32}};
    for (const Combine& combine : few_combines()) folds.push_back({call, combine, combine.type});
    return folds;
}

std::vector<PieceFold> tree_ordered_piece_folds(FoldCall call) {
    Combine expression = builtin_combine(PAR_OP_SUM, PAR_F32);
    expression.name = kSumAsExpression;
    expression.op = parse(expression.name);
    expression.builtin = 0;
    std::vector<PieceFold> folds;
    for (const Combine& sum :
         {builtin_combine(PAR_OP_SUM, PAR_F32), builtin_combine(PAR_OP_SUM, PAR_F64), expression})
        folds.push_back({.call = call, .combine = sum, .in_type = sum.type, .is_deterministic = true});
    return folds;
}

PieceFold varied(PieceFold fold, Random& random) {
    const par_type type = fold.combine.type;
    fold.in_place = fold.call != FoldCall::kReduce && par_type_size(fold.in_type) == par_type_size(type) &&
                    random.one_in(3);
    if ((fold.call == FoldCall::kExclusiveScan && fold.combine.builtin == 0) || random.one_in(2)) {
        // Not an identity, so that using it twice shows. In the tree order, large enough that its place does.
        const double number = fold.is_deterministic ? 1e12 / 3 : -5;
        fold.init = is_float(type) ? converted(Column::of<double>({number}), type)
                                   : generate(type, 1, Pattern::kRandomBits, random.next());
    }
    return fold;
}

}  // namespace conformance
