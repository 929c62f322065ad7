#include "api/overlap.h"

#include "par/cpp/detail/overlap.hpp"
#include "support/types.h"

namespace libpar {

bool overlap(const par_array& a, const par_array& b) { return par::detail::overlap<size_of>(a, b); }

}  // namespace libpar
