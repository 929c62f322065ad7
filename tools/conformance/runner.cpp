#include "conformance/runner.h"

#include <malloc.h>

#include <algorithm>

#include "conformance/guarded_array.h"

namespace conformance {
namespace {

Verdict failed(std::string why) { return {Verdict::Kind::kFailed, std::move(why)}; }

Verdict call_and_compare(const Trial& trial, const Subject& subject) {
    par_context* context = trial.is_deterministic ? subject.deterministic() : subject.get();
    std::vector<GuardedArray> arrays(trial.arguments.begin(), trial.arguments.end());
    std::vector<par_array> views;
    views.reserve(arrays.size());
    for (GuardedArray& array : arrays) {
        const bool stays = subject.placement == Placement::kHost ||
                           (subject.placement == Placement::kMixed &&
                            (views.size() + trial.arguments[0].before.size) % 2 == 0);
        if (!stays) array.upload(context);
        views.push_back(array.view());
    }

    par_status status = trial.call(context, views);
    if (status == PAR_ERROR_UNSUPPORTED) {
        const std::string why = par_last_error();
        for (GuardedArray& array : arrays) {
            array.download(context);
            if (!array.is_unchanged()) return failed("it changed data, and then declined: " + why);
        }
        return {Verdict::Kind::kDeclined, why};
    }
    if (status == PAR_OK && subject.placement == Placement::kQueued) status = par_wait(context);
    if (status != trial.status) {
        const std::string ending = status == PAR_OK
                                       ? "it succeeded"
                                       : std::string(par_status_name(status)) + ": " + par_last_error();
        return failed(trial.status == PAR_OK ? ending
                                             : ending + ", but should give " + par_status_name(trial.status));
    }
    if (status == PAR_OK && !trial.is_copy && par_last_backend() != subject.backend)
        return failed(std::string("it ran on ") + par_last_backend());
    require_ok(par_wait(context));
    for (GuardedArray& array : arrays) {
        array.download(context);
        if (const auto fault = array.find_fault()) return failed(*fault);
    }
    if (trial.inspect) {
        std::vector<Column> results(arrays.size());
        std::ranges::transform(arrays, results.begin(), &GuardedArray::elements);
        trial.inspect(results);
    }
    const std::string side_effect = subject.find_side_effect();
    return side_effect.empty() ? Verdict{} : failed(side_effect);
}

}  // namespace

void keep_freed_memory() {
#if defined(__GLIBC__)
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, INT32_MAX);
#endif
}

Verdict judge(const Trial& trial, const Subject& subject) {
    if (trial.uses_callback && !subject.has_executor)
        return {Verdict::Kind::kDeclined, "host callbacks run on the host backend"};
    const bool is_on_device = subject.placement != Placement::kHost;
    if (trial.is_copy && !subject.has_executor && !is_on_device)
        return {Verdict::Kind::kDeclined, "the host backend copies host arrays"};
    try {
        return call_and_compare(trial, subject);
    } catch (const std::runtime_error& error) {
        return failed(error.what());
    }
}

std::string explain_failure(const Check& check, const Verdict& verdict, const Subject& subject) {
    size_t failing = check.size;
    std::string why = verdict.why;
    const auto fails_at = [&](size_t size) {
        const Verdict smaller = judge(check.make(size), subject);
        if (smaller.kind != Verdict::Kind::kFailed) return false;
        failing = size;
        why = smaller.why;
        return true;
    };
    // Up from the smallest sizes, and then by halving the gap to the last that passed.
    size_t passing = 0;
    for (size_t size = 1; size < failing && !fails_at(size); size += size / 8 + 1) passing = size;
    while (failing > passing + 1) {
        const size_t middle = passing + (failing - passing) / 2;
        if (!fails_at(middle)) passing = middle;
    }

    std::string text = check.description + ", size " + std::to_string(failing) + ": " + why;
    const Trial trial = check.make(failing);
    for (const Argument& argument : trial.arguments) {
        if (!argument.is_only_written)
            text += "\n  " + argument.name + " = " + format_column(argument.before);
        if (argument.after && trial.status == PAR_OK)
            text += "\n  expected " + argument.name + " = " + format_column(*argument.after);
    }
    return text;
}

}  // namespace conformance
