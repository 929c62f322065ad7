// The steps that every algorithm's entry point takes.
#pragma once

#include "api/checks.h"
#include "par/par.h"
#include "routing/submit.h"

namespace libpar {

// fill(family) checks the arguments and sets the operands. Overlaps are then checked from their roles.
template <class Family, class Fill>
void check_and_submit(std::string_view call, par_context* context, const Fill& fill,
                      std::initializer_list<par_array*> compacted = {}) {
    Request request{decltype(Request::family)(std::in_place_type<Family>), call};
    Family& family = *std::get_if<Family>(&request.family);
    fill(family);
    const Accesses accesses = family.accesses();
    check_overlaps(accesses);
    for (par_array* array : compacted) array->size = std::min(array->size, family.size());
    submit(context, request, accesses);
}

template <class Family, class Fill>
par_status run_call(std::string_view call, par_context* context, const Fill& fill) {
    return guarded(call, [&] { check_and_submit<Family>(call, context, fill); });
}

// This is for a compacting call, whose `*count` is 0 unless it succeeds. Its outputs may be longer than its
// input, and are cut to that size once they are known to overlap nothing.
template <class Family, class Fill>
par_status run_call(std::string_view call, par_context* context, size_t* count,
                    std::initializer_list<par_array*> outputs, const Fill& fill) {
    return guarded(call, [&] {
        require_pointer("count", count);
        size_t found = *count = 0;
        const auto fill_and_count = [&](Family& family) {
            family.count = &found;
            fill(family);
        };
        check_and_submit<Family>(call, context, fill_and_count, outputs);
        *count = found;
    });
}

}  // namespace libpar
