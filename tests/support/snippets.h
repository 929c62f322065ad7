#pragma once

#include <string>

namespace tests {

// The text of the one fenced block, in a page such as "docs/shipping.md", that contains `part`.
std::string snippet(const std::string& page, const std::string& part);

}  // namespace tests
