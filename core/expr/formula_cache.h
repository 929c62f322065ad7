#pragma once

#include <memory>
#include <string_view>

#include "expr/formula.h"

namespace libpar {

// The formula of this text. Recent ones are kept with their specializations, so text that is parsed for every
// call, as a traced lambda's is, costs a look-up.
std::shared_ptr<const Formula> formula_for(std::string_view text);

}  // namespace libpar
