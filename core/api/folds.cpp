#include "api/folds.h"

#include "request/builtins.h"
#include "support/error.h"

namespace libpar {

const void* init_or_identity(const void* init, const Operation& combine, par_type type,
                             std::string_view need) {
    if (init != nullptr) return init;
    if (combine.builtin == 0)
        reject("init is NULL, but ", need, " needs one: only a built-in operator has an identity");
    return builtin_identity(combine.builtin, type);
}

void fit_scan(Request& request, std::string_view name, const par_op* op, const void* init) {
    const par_type type = request.outputs[0].type;
    request.combine = fit_combine(op, "op", type);
    request.map = fit_conversion(name, request.inputs[0].type, type);
    const bool needs_init = is_exclusive_scan(request.algorithm) && request.size != 0;
    request.init = needs_init ? init_or_identity(init, request.combine, type, "an exclusive scan") : init;
}

}  // namespace libpar
