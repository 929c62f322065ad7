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

// A selection in place is lowered too, since it goes through a temporary.
bool needs_plan(const par_array& in, views::List tested, const par_array& out) {
    const auto is_out = [&](const par_array& input) { return input.data == out.data && out.data != nullptr; };
    return has_views(in, tested, out) || is_out(in) ||
           (tested.arrays != nullptr && tested.count <= kMostInputs &&
            std::any_of(tested.arrays, tested.arrays + tested.count, is_out));
}

}  // namespace

par_status par_copy_if(par_context* context, par_array in, const par_array* tested, size_t tested_count,
                       par_array out, const par_op* keep, size_t* count) {
    if (needs_plan(in, {tested, tested_count}, out))
        return lower_counting(__func__, context, count, views::select, views::Selection::kCopyIf, in,
                              views::List{tested, tested_count}, out, keep);
    return run_call<Select>(__func__, context, count, {&out}, [&](Select& select) {
        set_elements(select, "in", in, out);
        set_test(select, tested, tested_count, keep);
    });
}

par_status par_partition(par_context* context, par_array in, const par_array* tested, size_t tested_count,
                         par_array out, const par_op* keep, size_t* count) {
    if (needs_plan(in, {tested, tested_count}, out))
        return lower_counting(__func__, context, count, views::select, views::Selection::kPartition, in,
                              views::List{tested, tested_count}, out, keep);
    return run_call<Select>(__func__, context, count, {&out}, [&](Select& select) {
        set_elements(select, "in", in, out);
        set_test(select, tested, tested_count, keep);
        require_room_for_all("out", out.size, "in", in.size);
        select.keeps_rejects = true;
    });
}

par_status par_unique(par_context* context, par_array keys, par_array out, size_t* count) {
    if (needs_plan(keys, {}, out))
        return lower_counting(__func__, context, count, views::unique, keys, nullptr, out, nullptr);
    return run_call<Select>(__func__, context, count, {&out}, [&](Select& select) {
        set_elements(select, "keys", keys, out);
        require_numbers(select.in);
        select.keys = select.in;
    });
}

par_status par_remove_if(par_context* context, par_array in, const par_array* tested, size_t tested_count,
                         par_array out, const par_op* drop, size_t* count) {
    return lower_counting(__func__, context, count, views::select, views::Selection::kRemoveIf, in,
                          views::List{tested, tested_count}, out, drop);
}

par_status par_unique_by_key(par_context* context, par_array keys, par_array values, par_array keys_out,
                             par_array values_out, size_t* count) {
    return lower_counting(__func__, context, count, views::unique, keys, &values, keys_out, &values_out);
}
