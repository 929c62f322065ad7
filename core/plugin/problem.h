#pragma once

#include <string>

namespace libpar {

// Why a backend cannot be used, and what to do about it.
struct Problem {
    std::string reason;
    std::string remedy;
};

}  // namespace libpar
