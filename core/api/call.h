// The steps that every algorithm's entry point takes.
#pragma once

#include "api/checks.h"
#include "par/par.h"
#include "routing/submit.h"

namespace libpar {

// fill(family) checks the arguments and sets the operands. Overlaps are then checked from their roles.
template <class Family, class Fill>
void check_and_submit(std::string_view call, par_context* context, const Fill& fill) {
    Request request{decltype(Request::family)(std::in_place_type<Family>), call};
    Family& family = *std::get_if<Family>(&request.family);
    fill(family);
    const Accesses accesses = family.accesses();
    check_overlaps(accesses);
    submit(context, request, accesses);
}

template <class Family, class Fill>
par_status run_call(std::string_view call, par_context* context, const Fill& fill) {
    return guarded(call, [&] { check_and_submit<Family>(call, context, fill); });
}

// This is for a compacting call, whose `*count` is 0 unless it succeeds.
template <class Family, class Fill>
par_status run_call(std::string_view call, par_context* context, size_t* count, const Fill& fill) {
    return guarded(call, [&] {
        require_pointer("count", count);
        size_t found = *count = 0;
        check_and_submit<Family>(call, context, [&](Family& family) {
            family.count = &found;
            fill(family);
        });
        *count = found;
    });
}

}  // namespace libpar
