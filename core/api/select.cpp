#include "par/select.h"

#include "api/checks.h"
#include "routing/submit.h"
#include "support/arrays.h"

using namespace libpar;

namespace {

// Returns the part of `out` that may be written.
par_array check_selection(const char* name, const par_array& in, const par_array& out) {
    check_input(name, in);
    check_output("out", out);
    require_type("out", out, name, in);
    require_room("out", out, name, in.size);
    require_disjoint(name, in, "out", out);
    return subarray(out, 0, in.size);
}

par_status select_by(std::string_view call, Algorithm algorithm, par_context* context, par_array in,
                     const par_array* tested, size_t tested_count, par_array out, const par_op* keep,
                     size_t* count) {
    return guarded(call, [&] {
        check_count(count);
        const par_array room = check_selection("in", in, out);
        const std::span<const par_array> operands = check_inputs("tested", tested, tested_count);
        const Operation predicate = fit_predicate(keep, "keep", "tested", operands);
        require_input_sizes("tested", operands, predicate, "in", in.size);
        for (size_t k = 0; k < operands.size(); ++k) require_disjoint({"tested", k}, operands[k], "out", out);
        std::vector inputs(operands.begin(), operands.end());
        inputs.push_back(in);
        submit_counting(context,
                        {.algorithm = algorithm,
                         .call = call,
                         .size = in.size,
                         .inputs = inputs,
                         .outputs = {&room, 1},
                         .map = predicate},
                        count);
    });
}

}  // namespace

par_status par_copy_if(par_context* context, par_array in, const par_array* tested, size_t tested_count,
                       par_array out, const par_op* keep, size_t* count) {
    return select_by(__func__, Algorithm::kCopyIf, context, in, tested, tested_count, out, keep, count);
}

par_status par_partition(par_context* context, par_array in, const par_array* tested, size_t tested_count,
                         par_array out, const par_op* keep, size_t* count) {
    return select_by(__func__, Algorithm::kPartition, context, in, tested, tested_count, out, keep, count);
}

par_status par_unique(par_context* context, par_array keys, par_array out, size_t* count) {
    const std::string_view call = __func__;
    return guarded(call, [&] {
        check_count(count);
        const par_array room = check_selection("keys", keys, out);
        require_numbers("keys", keys);
        submit_counting(context,
                        {.algorithm = Algorithm::kUnique,
                         .call = call,
                         .size = keys.size,
                         .inputs = {&keys, 1},
                         .outputs = {&room, 1}},
                        count);
    });
}
