// Reports an error in an expression, with its position in the text.
#pragma once

#include <algorithm>

#include "expr/tree.h"
#include "support/error.h"

namespace libpar::expr {

template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail_at(std::string_view text, size_t offset,
                                                    const Parts&... parts) {
    const std::string_view before = text.substr(0, offset);
    const size_t line_start = before.rfind('\n') + 1;  // npos wraps to 0
    const std::string line =
        line_start != 0 ? concat("line ", std::ranges::count(before, '\n') + 1, ", ") : "";
    fail(PAR_ERROR_EXPRESSION, line, "column ", offset - line_start + 1, " of ", in_quotes(text), ": ",
         parts...);
}

// The node of a syntax tree that is being worked on.
struct Cursor {
    template <class... Parts>
    [[noreturn]] void fail(const Parts&... parts) const {
        fail_at(source.text, source.offsets[node], parts...);
    }

    const Expression& source;
    NodeId node = 0;
};

}  // namespace libpar::expr
