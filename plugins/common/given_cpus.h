// The CPUs that the process was given. They are the main thread's, unless the program's OpenMP runtime has
// bound that thread to one of its places, which libgomp does before `main`.
#pragma once

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <cstdlib>
#include <string_view>
#include <vector>

#include "common/cpu_set.h"

namespace plugins {

class GivenCpus {
public:
    // This is for a plugin's probe, since a runtime may use the dynamic linker as it starts.
    void ask_openmp() {
        const bool may_bind = std::getenv("OMP_PROC_BIND") != nullptr ||
                              std::getenv("OMP_PLACES") != nullptr ||
                              std::getenv("GOMP_CPU_AFFINITY") != nullptr;
        const char* file = nullptr;
        if (!may_bind || dl_iterate_phdr(find_runtime, static_cast<void*>(&file)) == 0) return;
        // An extension module may have loaded it, so its symbols need not be global.
        void* const runtime = dlopen(file, RTLD_NOW | RTLD_NOLOAD);
        if (runtime == nullptr) return;
        const auto count_places = reinterpret_cast<int (*)()>(dlsym(runtime, "omp_get_num_places"));
        const auto count_cpus = reinterpret_cast<int (*)(int)>(dlsym(runtime, "omp_get_place_num_procs"));
        const auto list_cpus =
            reinterpret_cast<void (*)(int, int*)>(dlsym(runtime, "omp_get_place_proc_ids"));
        if (count_places == nullptr || count_cpus == nullptr || list_cpus == nullptr) return;
        // LLVM's runtime binds the thread that first asks it anything.
        const CpuSet own = CpuSet::of_thread(0);
        for (int place = 0; place < count_places(); ++place) {
            std::vector<int> cpus(count_cpus(place));
            list_cpus(place, cpus.data());
            for (const int cpu : cpus) {
                all_places_.add(cpu);
                if (place == 0) first_place_.add(cpu);
            }
        }
        own.apply_to(0);
    }

    CpuSet now() const {
        const CpuSet main_threads = CpuSet::of_thread(getpid());
        return main_threads == first_place_ ? all_places_ : main_threads;
    }

private:
    // Python's wheels add a hash to the library's name.
    static int find_runtime(dl_phdr_info* library, size_t /*size*/, void* file) {
        const std::string_view path = library->dlpi_name;
        const std::string_view name = path.substr(path.rfind('/') + 1);
        for (const std::string_view start : {"libgomp", "libomp.", "libomp-", "libiomp"}) {
            if (!name.starts_with(start)) continue;
            *static_cast<const char**>(file) = library->dlpi_name;
            return 1;
        }
        return 0;
    }

    CpuSet first_place_;
    CpuSet all_places_;
};

}  // namespace plugins
