// A module is a shared library that compiler.cpp made.
#include <dlfcn.h>
#include <elf.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <map>
#include <utility>
#include <vector>

#include "machine.h"

struct ihipModuleSymbol_t {
    emulation::ModuleKernel kernel;
    int device;
};

struct ihipModule_t {
    int file;  // kept open, so that no other module gets its path
    void* library;
    int device;
    unsigned resets;
    std::map<std::string, ihipModuleSymbol_t> functions;
};

using namespace emulation;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): HIP's are in another style
hipError_t hipModuleLoadData(hipModule_t* module, const void* image) {
    return device_call([&] {
        if (allocation_fails()) return hipErrorOutOfMemory;
        if (std::memcmp(image, ELFMAG, SELFMAG) != 0) return hipErrorInvalidImage;
        const auto* header = static_cast<const Elf64_Ehdr*>(image);
        const size_t bytes = header->e_shoff + size_t{header->e_shnum} * header->e_shentsize;
        const int file = memfd_create("module", MFD_CLOEXEC);
        const std::string path = "/proc/self/fd/" + std::to_string(file);
        void* library = write(file, image, bytes) == static_cast<ssize_t>(bytes)
                            ? dlopen(path.c_str(), RTLD_NOW)
                            : nullptr;
        if (library == nullptr) {
            close(file);
            return hipErrorInvalidImage;
        }
        *module = new ihipModule_t{file, library, current_device(), resets_of(current_device())};
        ++control().loaded_modules;
        return hipSuccess;
    });
}

// It does not wait, so a launch that is still queued crashes.
hipError_t hipModuleUnload(hipModule_t module) {
    return api_call([&] {
        dlclose(module->library);
        close(module->file);
        delete module;
        --control().loaded_modules;
        return hipSuccess;
    });
}

hipError_t hipModuleGetFunction(hipFunction_t* function, hipModule_t module, const char* name) {
    return device_call([&] {
        if (module->resets != resets_of(module->device)) std::abort();
        const void* entry = dlsym(module->library, (std::string(name) + "_entry").c_str());
        if (entry == nullptr) return hipErrorNotFound;
        *function = &(module->functions[name] = {*static_cast<const ModuleKernel*>(entry), module->device});
        return hipSuccess;
    });
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned groups_x, unsigned groups_y,
                                 unsigned groups_z, unsigned threads_x, unsigned threads_y,
                                 unsigned threads_z, unsigned /*shared_bytes*/, hipStream_t stream,
                                 void** arguments, void** /*extra*/) {
    const hipError_t error = device_call([&] {
        if (function->device != current_device()) return hipErrorInvalidHandle;
        const ModuleKernel& kernel = function->kernel;
        std::vector<unsigned long long> words(kernel.parameters);
        for (size_t k = 0; k < words.size(); ++k)
            std::memcpy(&words[k], arguments[k], kernel.parameter_bytes[k]);
        return queue_kernel(
            stream, {groups_x, groups_y, groups_z}, {threads_x, threads_y, threads_z},
            [words, call = kernel.call] { call(words.data()); }, kernel.instrumentation);
    });
    if (control().after_module_launch) std::exchange(control().after_module_launch, nullptr)();
    return error;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
