// Inside this library a failure is a par::error, which becomes a Failure on its way to the other ranks.
#pragma once

#include <array>
#include <cstring>
#include <string_view>

#include "par/cpp/error.hpp"

namespace libpar::mpi {

using par::detail::fail;
using par::detail::reject;

// It has a fixed size, so that a rank with no memory left can still make it and receive it.
struct Failure {
    Failure() = default;
    Failure(par_status its_status, std::string_view its_cause, std::string_view detail = {})
        : status(its_status) {
        const size_t length = its_cause.copy(cause.data(), cause.size() - 1);
        detail.copy(cause.data() + length, cause.size() - 1 - length);
    }

    par_status status = PAR_OK;
    int rank = -1;  // It is -1 until the ranks have agreed on the failure.
    std::array<char, 504> cause{};
};

// Throws if a call of libpar's has failed. The message leaves out that call's name, which the user never
// wrote. If it starts with that call's `argument`, the user's `name` for it stands there instead.
inline void check(par_status status, std::string_view argument = {}, const char* name = "") {
    if (status == PAR_OK) return;
    const char* const after_name = std::strstr(par_last_error(), ": ");
    const std::string_view cause = after_name != nullptr ? after_name + 2 : par_last_error();
    if (cause.starts_with(argument)) fail(status, name, cause.data() + argument.size());
    fail(status, cause.data());
}

}  // namespace libpar::mpi
