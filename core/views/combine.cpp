#include "views/combine.h"

#include "arguments/associativity.h"
#include "arguments/checks.h"
#include "request/builtins.h"

namespace libpar::views {

TupleCombine::TupleCombine(const par_op* op, const char* name, const std::vector<par_type>& accumulators) {
    require_pointer(name, op);
    const size_t width = accumulators.size();
    const auto* expression = std::get_if<ExpressionOp>(&op->kind);
    if (std::holds_alternative<BuiltinOp>(op->kind)) {
        for (const par_type type : accumulators) builtins.push_back(fit_combine(op, name, type).builtin);
        return;
    }
    if (expression == nullptr || is_record(accumulators[0])) {
        whole = fit_combine(op, name, TupleLayout(accumulators).type());
        return;
    }
    const expr::Expression& parsed = expression->formula->expression();
    if (parsed.results.size() != width || parsed.parameters.size() != 2 * width + expression->values.size()) {
        reject(name, ' ', in_quotes(parsed.text), " takes ",
               counted(parsed.parameters.size() - expression->values.size(), "argument"), " and gives ",
               counted(parsed.results.size(), "result"), ", but a tuple of ", counted(width, "column"),
               " needs ", 2 * width, " and ", width);
    }
    whole = fit_tuple_combine(*expression, name, accumulators);
    for (size_t k = 0; k < width; ++k) builtins.push_back(builtin_spelt_by(whole.code->tree, k));
    if (std::ranges::count(builtins, 0) == 0) return;
    builtins.clear();
    require_associative(*op, name, whole);
}

}  // namespace libpar::views
