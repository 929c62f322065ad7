// Inside this library a failure is a par::error, which becomes a Failure on its way to the other ranks.
#pragma once

#include <array>
#include <cstdio>
#include <cstring>

#include "par/cpp/error.hpp"

namespace libpar::mpi {

using par::detail::fail;
using par::detail::reject;

// It has a fixed size, so that a rank with no memory left can still make it and receive it.
struct Failure {
    Failure() = default;
    Failure(par_status its_status, const char* its_cause) : status(its_status) {
        std::snprintf(cause.data(), cause.size(), "%s", its_cause);
    }

    par_status status = PAR_OK;
    int rank = -1;  // It is -1 until the ranks have agreed on the failure.
    std::array<char, 504> cause{};
};

// Throws if a call of libpar's has failed. The message leaves out that call's name, which the user never
// wrote.
inline void check(par_status status) {
    if (status == PAR_OK) return;
    const char* const after_name = std::strstr(par_last_error(), ": ");
    fail(status, after_name != nullptr ? after_name + 2 : par_last_error());
}

}  // namespace libpar::mpi
