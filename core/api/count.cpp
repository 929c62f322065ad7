#include "api/count.h"

#include "arguments/checks.h"
#include "devices/allocations.h"
#include "routing/submit.h"

namespace libpar {

CountArgument::CountArgument(std::string_view call, par_context* context, size_t* count)
    : call_(call), context_(context), array_{count, 1, 0, PAR_U64, 0} {
    require_pointer("count", count);
    array_.space = space_holding(count);
    if (array_.space != 0) check_output("count", array_);
}

void CountArgument::note_failure() const noexcept {
    if (array_.space == 0) *static_cast<size_t*>(array_.data) = 0;
}

void CountArgument::set(size_t count) const {
    if (array_.space == 0) {
        *static_cast<size_t*>(array_.data) = count;
    } else if (count != kCountIsOnDevice) {
        const Request fill{Map{.out = {array_, "count"}, .constant = &count}, call_};
        submit(context_, fill, fill.accesses());
    }
}

}  // namespace libpar
