#include "support/contexts.h"

#include <sstream>

namespace tests {

std::vector<std::string> built_backends() {
    std::istringstream names(PAR_BUILT_BACKENDS);
    std::vector<std::string> backends;
    for (std::string name; names >> name;) backends.push_back(name);
    return backends;
}

std::vector<TestContext> contexts_with(uint32_t threads) {
    std::vector<TestContext> contexts;
    for (const std::string& backend : built_backends())
        contexts.emplace_back(conformance::Setup{backend, threads});
    return contexts;
}

std::vector<TestContext> varied_contexts() {
    std::vector<TestContext> contexts = contexts_with(2);
    const std::string threaded = built_backends().back();
    contexts.emplace_back(conformance::Setup{threaded, 8});
    // Tasks one after another, last first: an executor may do that.
    contexts.emplace_back(conformance::Setup{"backwards", 5});
    const std::string best = describe(contexts[0].get()).instruction_set;
    for (const char* instruction_set : {"baseline", "sse4", "avx2"}) {
        if (instruction_set == best) break;
        contexts.emplace_back(conformance::Setup{threaded, 3, instruction_set});
    }
    return contexts;
}

}  // namespace tests
