#include "conformance/runner.h"

#include "conformance/guarded_array.h"

namespace conformance {

Verdict judge(const Trial& trial, const Subject& subject) {
    std::vector<GuardedArray> arrays(trial.arguments.begin(), trial.arguments.end());
    std::vector<par_array> views;
    views.reserve(arrays.size());
    for (GuardedArray& array : arrays) views.push_back(array.view());

    const par_status status = trial.call(subject.context, views);
    if (status == PAR_ERROR_UNSUPPORTED) return {Verdict::Kind::kDeclined, par_last_error()};
    if (status != PAR_OK)
        return {Verdict::Kind::kFailed, std::string(par_status_name(status)) + ": " + par_last_error()};
    if (par_last_backend() != subject.backend)
        return {Verdict::Kind::kFailed, std::string("it ran on ") + par_last_backend()};
    for (const GuardedArray& array : arrays) {
        if (const auto fault = array.find_fault()) return {Verdict::Kind::kFailed, *fault};
    }
    return {};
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
    for (const Argument& argument : check.make(failing).arguments) {
        const bool only_written = argument.name == "out" || argument.name == "indices";
        if (!only_written) text += "\n  " + argument.name + " = " + format_column(argument.before);
        if (argument.after) text += "\n  expected " + argument.name + " = " + format_column(*argument.after);
    }
    return text;
}

}  // namespace conformance
