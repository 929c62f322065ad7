#pragma once

#include <string>
#include <string_view>

#include "support/error.h"

namespace libpar::expr {

// "column 7", or "line 2, column 7" in text of several lines.
std::string position(std::string_view text, size_t offset);

template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail_at(std::string_view text, size_t offset,
                                                    const Parts&... parts) {
    fail(PAR_ERROR_EXPRESSION, position(text, offset), " of ", in_quotes(text), ": ", parts...);
}

}  // namespace libpar::expr
