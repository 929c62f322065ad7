// The steps that every algorithm's entry point takes.
#pragma once

#include "api/boundary.h"
#include "api/count.h"
#include "par/par.h"
#include "routing/submit.h"
#include "views/lowered.h"

namespace libpar {

// fill(family) checks the arguments and sets the operands. Overlaps are then checked from their roles.
template <class Family, class Fill>
void check_and_submit(std::string_view call, par_context* context, const Fill& fill,
                      std::initializer_list<par_array*> compacted = {},
                      const par_array* device_count = nullptr) {
    Request request{decltype(Request::family)(std::in_place_type<Family>), call, device_count};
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

// This is for a compacting call. work(a Request's device_count) gives the count, which is 0 after a failure,
// unless that is for lack of room.
template <class Work>
par_status run_counting(std::string_view call, par_context* context, size_t* count, const Work& work) {
    return guarded(call, [&] {
        const CountArgument argument(call, context, count);
        try {
            argument.set(work(argument.on_device()));
        } catch (const LackOfRoom& lack) {
            argument.set(lack.count);
            throw;
        } catch (...) {
            argument.note_failure();
            throw;
        }
    });
}

// The outputs may be longer than the input, and are cut to that size once they are known to overlap nothing.
template <class Family, class Fill>
par_status run_call(std::string_view call, par_context* context, size_t* count,
                    std::initializer_list<par_array*> outputs, const Fill& fill) {
    return run_counting(call, context, count, [&](const par_array* device_count) {
        size_t found = 0;
        const auto fill_and_count = [&](Family& family) {
            family.count = &found;
            fill(family);
        };
        check_and_submit<Family>(call, context, fill_and_count, outputs, device_count);
        return found;
    });
}

// Whether a call with these arguments must be lowered, since one is a view or has an encoded type.
inline bool is_lowered(const par_array& array) { return array.type - PAR_F16 <= PAR_VIEW - PAR_F16; }
inline bool is_lowered(const par_array* optional) { return optional != nullptr && is_lowered(*optional); }
inline bool is_lowered(views::List list) {
    for (size_t k = 0; list.arrays != nullptr && list.count <= kMostInputs && k < list.count; ++k) {
        if (is_lowered(list.arrays[k])) return true;
    }
    return false;
}
template <class... Arguments>
bool has_views(const Arguments&... arguments) {
    return (is_lowered(arguments) || ...);
}

template <class Steps>
void run_plan(std::string_view call, par_context* context, const par_array* device_count,
              const Steps& steps) try {
    views::Plan plan(call, context, device_count);
    steps(plan);
    plan.finish();
} catch (const views::ChecksPassed&) {
}

// Calls lowered(plan, arguments...). These are out of line, so that a call without views pays for no Plan.
template <class Lowered, class... Arguments>
[[gnu::noinline]] par_status lower(std::string_view call, par_context* context, const Lowered& lowered,
                                   const Arguments&... arguments) {
    return guarded(call, [&] {
        run_plan(call, context, nullptr, [&](views::Plan& plan) { lowered(plan, arguments...); });
    });
}

template <class Lowered, class... Arguments>
[[gnu::noinline]] par_status lower_counting(std::string_view call, par_context* context, size_t* count,
                                            const Lowered& lowered, const Arguments&... arguments) {
    return run_counting(call, context, count, [&](const par_array* device_count) {
        size_t found = 0;
        run_plan(call, context, device_count,
                 [&](views::Plan& plan) { found = lowered(plan, arguments...); });
        return found;
    });
}

}  // namespace libpar
