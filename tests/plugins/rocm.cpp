// With RUNTIME, this stands in for the HIP runtime. Otherwise it is a worker, which says which runtime it
// got.
#include <dlfcn.h>

#include <string>

#include "par/plugin.h"

extern "C" PAR_API int hipGetDeviceCount();  // NOLINT(readability-identifier-naming): the name is HIP's

#if defined(RUNTIME)

int hipGetDeviceCount() { return 0; }

#else

const par_plugin* par_plugin_entry(const par_core* services) {
    static const par_core* const core = services;
    static const par_plugin plugin{.struct_size = sizeof(par_plugin), .abi = PAR_PLUGIN_ABI, .probe = [] {
                                       Dl_info runtime{};
                                       dladdr(reinterpret_cast<void*>(&hipGetDeviceCount), &runtime);
                                       return core->fail(
                                           PAR_ERROR_UNAVAILABLE,
                                           (std::string("the worker got ") + runtime.dli_fname).c_str());
                                   }};
    return &plugin;
}

#endif
