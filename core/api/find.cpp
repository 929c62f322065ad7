// The entry points of par/find.h.
#include "api/call.h"

using namespace libpar;

namespace {

template <class Answer, class Ask>
par_status answer_with(std::string_view call, par_context* context, const char* name, Answer* answer,
                       const Ask& ask) {
    return lower(call, context, [&](views::Plan& plan) {
        require_pointer(name, answer);
        *answer = static_cast<Answer>(ask(plan));
    });
}

}  // namespace

par_status par_find_if(par_context* context, par_array in, const par_op* test, size_t* position) {
    return answer_with(__func__, context, "position", position,
                       [&](views::Plan& plan) { return views::find(plan, in, test, true).position; });
}

par_status par_any_of(par_context* context, par_array in, const par_op* test, int32_t* answer) {
    return answer_with(__func__, context, "answer", answer,
                       [&](views::Plan& plan) { return views::find(plan, in, test, true).exists; });
}

par_status par_all_of(par_context* context, par_array in, const par_op* test, int32_t* answer) {
    return answer_with(__func__, context, "answer", answer,
                       [&](views::Plan& plan) { return !views::find(plan, in, test, false).exists; });
}

par_status par_is_sorted(par_context* context, par_array keys, par_order order, int32_t* answer) {
    return answer_with(__func__, context, "answer", answer,
                       [&](views::Plan& plan) { return views::is_sorted(plan, keys, order); });
}
