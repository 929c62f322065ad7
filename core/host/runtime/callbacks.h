// Calls the program's callbacks. Whatever they throw becomes PAR_ERROR_CALLBACK.
#pragma once

#include "support/error.h"

namespace libpar::host {

template <class Call>
auto catching_exceptions(std::string_view callback, const Call& call) {
    try {
        return call();
    } catch (const std::exception& exception) {
        fail(PAR_ERROR_CALLBACK, callback, " threw an exception: ", exception.what());
    } catch (...) {
        fail(PAR_ERROR_CALLBACK, callback, " threw an exception");
    }
}

// For callbacks that return 0 on success.
template <class Call>
void call_back(std::string_view callback, const Call& call) {
    const int32_t code = catching_exceptions(callback, call);
    if (code != 0) fail(PAR_ERROR_CALLBACK, callback, " returned ", code);
}

}  // namespace libpar::host
