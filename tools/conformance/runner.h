#pragma once

#include "conformance/checks.h"
#include "conformance/subject.h"

namespace conformance {

struct Verdict {
    enum class Kind : uint8_t { kPassed, kDeclined, kFailed };

    Kind kind = Kind::kPassed;
    std::string why;
};

// For a process that runs many checks, which would spend a third of its time on faults in fresh pages.
void keep_freed_memory();

Verdict judge(const Trial& trial, const Subject& subject);

// For a check that failed: the smallest size found at which it still does, its data there, and what is wrong.
std::string explain_failure(const Check& check, const Verdict& verdict, const Subject& subject);

}  // namespace conformance
