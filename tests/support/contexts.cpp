#include "support/contexts.h"

#include <cstdlib>
#include <sstream>
#include <stdexcept>

namespace tests {

par_context_info describe(par_context* context) {
    par_context_info info{.struct_size = sizeof info};
    if (par_context_describe(context, &info) != PAR_OK) throw std::runtime_error(par_last_error());
    return info;
}

TestContext make_context(const std::string& backend, uint32_t threads, const char* instruction_set) {
    const par_options options{.struct_size = sizeof options,
                              .backend = backend.c_str(),
                              .host_backend = "",
                              .threads = threads,
                              .strict = PAR_ON};
    setenv("PAR_INSTRUCTION_SET", instruction_set != nullptr ? instruction_set : "", 1);
    par_context* context = nullptr;
    const par_status status = par_context_create(&options, &context);
    unsetenv("PAR_INSTRUCTION_SET");
    if (status != PAR_OK) throw std::runtime_error(par_last_error());
    std::shared_ptr<par_context> handle(context, par_context_destroy);
    const par_context_info info = describe(context);
    return {std::move(handle), backend,
            backend + ", " + std::to_string(info.threads) + " threads, " + info.instruction_set};
}

std::vector<std::string> built_backends() {
    std::istringstream names(PAR_BUILT_BACKENDS);
    std::vector<std::string> backends;
    for (std::string name; names >> name;) backends.push_back(name);
    return backends;
}

std::vector<TestContext> contexts_with(uint32_t threads) {
    std::vector<TestContext> contexts;
    for (const std::string& backend : built_backends()) contexts.push_back(make_context(backend, threads));
    return contexts;
}

std::vector<TestContext> varied_contexts() {
    std::vector<TestContext> contexts = contexts_with(2);
    const std::string threaded = built_backends().back();
    contexts.push_back(make_context(threaded, 8));
    // Tasks one after another, last first: an executor may do that.
    contexts.push_back(make_context("backwards", 5));
    const std::string best = describe(contexts[0].get()).instruction_set;
    for (const char* instruction_set : {"baseline", "sse4", "avx2"}) {
        if (instruction_set == best) break;
        contexts.push_back(make_context(threaded, 3, instruction_set));
    }
    return contexts;
}

}  // namespace tests
