// The entry points of the Select family.
#include "api/call.h"

using namespace libpar;

namespace {

void set_elements(Select& select, const char* name, const par_array& in, const par_array& out) {
    select.in = input(name, in);
    select.out = compacted_output("out", out, select.in);
    require_type(select.out, select.in);
}

void set_test(Select& select, const par_array* tested, size_t tested_count, const par_op* keep) {
    select.test = inputs("tested", tested, tested_count, select.in.size);
    select.test.map = fit_predicate(keep, "keep", "tested", select.test.columns);
    require_column_sizes(select.test, "in");
}

}  // namespace

par_status par_copy_if(par_context* context, par_array in, const par_array* tested, size_t tested_count,
                       par_array out, const par_op* keep, size_t* count) {
    return run_call<Select>(__func__, context, count, {&out}, [&](Select& select) {
        set_elements(select, "in", in, out);
        set_test(select, tested, tested_count, keep);
    });
}

par_status par_partition(par_context* context, par_array in, const par_array* tested, size_t tested_count,
                         par_array out, const par_op* keep, size_t* count) {
    return run_call<Select>(__func__, context, count, {&out}, [&](Select& select) {
        set_elements(select, "in", in, out);
        set_test(select, tested, tested_count, keep);
        select.keeps_rejects = true;
    });
}

par_status par_unique(par_context* context, par_array keys, par_array out, size_t* count) {
    return run_call<Select>(__func__, context, count, {&out}, [&](Select& select) {
        set_elements(select, "keys", keys, out);
        require_numbers(select.in);
        select.keys = select.in;
    });
}
