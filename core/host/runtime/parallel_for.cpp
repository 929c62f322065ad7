#include "host/runtime/callbacks.h"
#include "host/runtime/team.h"

namespace libpar::host {

void parallel_for(const Host& host, const Request& request) {
    const size_t grain =
        request.grain != 0 ? request.grain : divide_up(request.size, host.threads * kRangesPerThread);
    Team(host, host.threads).for_each_piece(request.size, grain, [&](Span range, uint32_t /*worker*/) {
        call_back("the loop's body", [&] { return request.body(request.user, range.first, range.count); });
    });
}

}  // namespace libpar::host
