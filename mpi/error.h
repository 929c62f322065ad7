// Inside this library a failure is a par::error, which becomes a Failure on its way to the other ranks.
#pragma once

#include <array>
#include <string>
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
// wrote. Where an index error's clauses start with that call's `argument`, the user's `name` for it stands.
inline void check(par_status status, std::string_view argument = {}, std::string_view name = {}) {
    if (status == PAR_OK) return;
    std::string message = par_last_error();
    if (status == PAR_ERROR_INDEX) {
        for (size_t colon = 0; (colon = message.find(": ", colon)) != std::string::npos;) {
            colon += 2;
            if (message.compare(colon, argument.size(), argument) == 0)
                message.replace(colon, argument.size(), name);
        }
    }
    const size_t after_name = message.find(": ");
    fail(status, message.c_str() + (after_name != std::string::npos ? after_name + 2 : 0));
}

}  // namespace libpar::mpi
