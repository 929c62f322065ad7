#include "arguments/fold_operator.h"

#include "arguments/associativity.h"
#include "request/accumulator.h"

namespace libpar {

void set_init(Fold& fold, const void* init) {
    const bool is_empty_reduce = fold.is_plain() && !fold.is_scan() && fold.size() == 0;
    const bool needs_init = is_empty_reduce || (fold.is_exclusive() && fold.size() != 0);
    fold.init = needs_init ? empty_total(init, fold.combine.builtin, fold.out.type()) : init;
    if (needs_init && fold.init == nullptr)
        reject("init is NULL, but ", is_empty_reduce ? "an empty reduce" : "an exclusive scan",
               " needs one: only a built-in operator has an identity");
    // It may lie in the output, which a backend may write before it fails and the next one runs the call.
    if (init != nullptr && is_number(fold.out.type()))
        fold.init = std::memcpy(&fold.copy_of_init, init, size_of(fold.out.type()));
}

void set_combine(Fold& fold, const par_op* op, const char* name) {
    fold.combine = fit_combine(op, name, fold.out.type(), fold.out.name);
    if (fold.combine.code != nullptr) require_associative(*op, name, fold.combine);
}

par_type choose_accumulator(Fold& fold, par_type in) {
    const par_type out = fold.out.type();
    const par_type accumulator =
        fold.size() != 0 ? accumulator_type(fold.combine.builtin, in, out, fold.init) : out;
    fold.converts_results = accumulator != out;
    return accumulator;
}

}  // namespace libpar
