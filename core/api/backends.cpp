#include "par/backends.h"

#include "api/boundary.h"
#include "loader/registry.h"
#include "support/sized_struct.h"

using namespace libpar;

const char* par_plugin_folder(size_t index) {
    const char* folder = nullptr;
    guarded(__func__, [&] {
        const auto& folders = Registry::instance().folders();
        if (index < folders.size()) folder = folders[index].c_str();
    });
    return folder;
}

const char* par_backend_name(size_t index) {
    const char* name = nullptr;
    guarded(__func__, [&] {
        const auto& backends = Registry::instance().backends();
        if (index < backends.size()) name = backends[index].name().c_str();
    });
    return name;
}

par_status par_backend_describe(const char* name, par_backend_info* info) {
    return guarded(__func__, [&] {
        require_pointer("name", name);
        require_sized("info", info);
        Registry& registry = Registry::instance();
        Backend* backend = registry.find(lower_case(trim(name)));
        if (backend == nullptr) reject(in_quotes(name), " is no backend; there are ", registry.list_names());
        const Problem* problem = backend->problem();
        write_sized(par_backend_info{.struct_size = 0,
                                     .name = backend->name().c_str(),
                                     .file = backend->path().c_str(),
                                     .version = backend->version(),
                                     .reason = problem != nullptr ? problem->reason.c_str() : nullptr,
                                     .remedy = problem != nullptr ? problem->remedy.c_str() : nullptr,
                                     .priority = backend->priority(),
                                     .threads = problem != nullptr ? 0 : backend->threads(0)},
                    info);
    });
}
