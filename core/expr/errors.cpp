#include "expr/errors.h"

#include <algorithm>

namespace libpar::expr {

std::string position(std::string_view text, size_t offset) {
    const std::string_view before = text.substr(0, offset);
    const size_t line_break = before.rfind('\n');
    if (line_break == std::string_view::npos) return concat("column ", offset + 1);
    return concat("line ", std::ranges::count(before, '\n') + 1, ", column ", offset - line_break);
}

}  // namespace libpar::expr
