#include "par/backends.h"

#include "api/boundary.h"
#include "plugin/registry.h"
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
        par_backend_info found{.name = backend->name().c_str(),
                               .file = backend->path().c_str(),
                               .version = backend->version(),
                               .priority = backend->priority()};
        if (problem != nullptr) {
            found.reason = problem->reason.c_str();
            found.remedy = problem->remedy.c_str();
        } else {
            found.threads = backend->runs_host_algorithms() ? backend->threads(0) : 0;
            found.device_names = backend->device_names().data();
            found.device_count = static_cast<uint32_t>(backend->devices().size());
            found.parts = (backend->runs_host_algorithms() ? PAR_PART_EXECUTOR : 0) |
                          (found.device_count != 0 ? PAR_PART_MEMORY : 0) |
                          (backend->algorithms() != nullptr ? PAR_PART_ALGORITHMS : 0);
        }
        write_sized(found, info);
    });
}
