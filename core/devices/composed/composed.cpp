#include "devices/composed/composed.h"

#include "plugin/plugin_request.h"

namespace libpar::composed {

bool can_compose(const Request& request) {
    if (request.is_set_operation() || std::holds_alternative<Forall>(request.family)) return false;
    if (request.has_views()) return !request.has_callback();
    const par_algorithm algorithm = algorithm_of(request);
    return request.suits_plugins() &&
           (algorithm == 0 || algorithm == PAR_ALGORITHM_GATHER || algorithm == PAR_ALGORITHM_SCATTER);
}

void run(Steps& steps, const Request& request) {
    request.visit([&]<class Own>(const Own& family) {
        if constexpr (!std::is_base_of_v<HostCallback, Own> && !std::is_same_v<Own, Forall>)
            run(steps, family);
    });
}

}  // namespace libpar::composed
