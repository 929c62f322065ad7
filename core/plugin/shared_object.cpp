#include "plugin/shared_object.h"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <optional>

#include "process/affinity.h"
#include "process/float_mode.h"
#include "process/fork.h"
#include "support/text.h"

namespace libpar {
namespace {

constexpr std::string_view kReplaceIt = "replace the file with a whole plugin, or remove it";

template <class Header>
bool read_header(std::ifstream& file, uint64_t offset, Header& header) {
    return file.seekg(static_cast<std::streamoff>(offset))
        .read(reinterpret_cast<char*>(&header), sizeof header)
        .good();
}

// dlopen hangs on a pipe, and a file that was cut short kills the process with SIGBUS.
std::optional<Problem> vet_file(const std::string& path) {
    std::error_code error;
    const uintmax_t size = std::filesystem::file_size(path, error);
    if (error)
        return Problem{concat(path, " is not a regular file: ", error.message()), std::string(kReplaceIt)};
    std::ifstream file(path, std::ios::binary);
    if (!file) {
        error.assign(errno, std::generic_category());
        return Problem{concat(path, " cannot be read: ", error.message()),
                       "give this user permission to read it, and the process a free file descriptor"};
    }

    ElfW(Ehdr) elf{};
    const bool has_header = read_header(file, 0, elf);
    if (std::memcmp(elf.e_ident, ELFMAG, SELFMAG) != 0)
        return Problem{concat(path, " is not a shared library"), std::string(kReplaceIt)};
    Problem cut_short{concat(path, " is cut short"), std::string(kReplaceIt)};
    if (!has_header) return cut_short;
    if (elf.e_phentsize != sizeof(ElfW(Phdr)))
        return std::nullopt;  // for another machine, as dlopen will say
    for (size_t index = 0; index < elf.e_phnum; ++index) {
        ElfW(Phdr) segment{};
        if (!read_header(file, elf.e_phoff + index * sizeof segment, segment)) return cut_short;
        if (segment.p_type == PT_LOAD &&
            (segment.p_offset > size || segment.p_filesz > size - segment.p_offset))
            return cut_short;
    }
    return std::nullopt;
}

// `tag` is DT_NEEDED or DT_SONAME.
std::vector<std::string_view> library_names(const link_map& object, ElfW(Sxword) tag) {
    uintptr_t strings = 0;
    for (const ElfW(Dyn)* entry = object.l_ld; entry->d_tag != DT_NULL; ++entry) {
        if (entry->d_tag == DT_STRTAB) strings = entry->d_un.d_ptr;
    }
    // Not every dynamic linker relocates it.
    if (strings < object.l_addr) strings += object.l_addr;
    std::vector<std::string_view> names;
    for (const ElfW(Dyn)* entry = object.l_ld; entry->d_tag != DT_NULL; ++entry) {
        if (entry->d_tag != tag) continue;
        // NOLINTNEXTLINE(performance-no-int-to-ptr): ELF gives the address as a number
        names.emplace_back(reinterpret_cast<const char*>(strings + entry->d_un.d_val));
    }
    return names;
}

bool answers_to(const link_map& object, std::string_view name) {
    return std::string_view(object.l_name).ends_with(name) ||
           (object.l_ld != nullptr && library_names(object, DT_SONAME) == std::vector{name});
}

bool shares_a_runtime(void* handle) {
    link_map* plugin = nullptr;
    void* own = nullptr;
    Dl_info info{};
    if (dlinfo(handle, RTLD_DI_LINKMAP, &plugin) != 0 ||
        dladdr1(&kReplaceIt, &info, &own, RTLD_DL_LINKMAP) == 0)
        return true;
    const link_map& core = *static_cast<link_map*>(own);
    const std::vector<std::string_view> standard = library_names(core, DT_NEEDED);
    for (const std::string_view name : library_names(*plugin, DT_NEEDED)) {
        if (std::ranges::find(standard, name) != standard.end()) continue;
        for (const link_map* earlier = core.l_prev; earlier != nullptr; earlier = earlier->l_prev) {
            if (answers_to(*earlier, name)) return true;
        }
    }
    return false;
}

}  // namespace

std::variant<SharedObject, Problem> load_shared_object(const std::string& path) {
    if (forked_while_loading()) {
        return Problem{"this process was forked while a library was being loaded, so it can load no other",
                       "make a first call before forking, or call exec"};
    }
    if (std::optional<Problem> problem = vet_file(path)) return *std::move(problem);

    // Loading libgomp under OMP_PROC_BIND pins the thread, and loading -ffast-math code flushes its
    // denormals.
    const KeptAffinity affinity;
    const KeptFloatMode float_mode;
    const Loading loading;
    void* handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (handle == nullptr) {
        const char* why = dlerror();
        return Problem{
            concat(path, " cannot be loaded: ", why != nullptr ? why : "no reason was given"),
            "install the libraries that it needs (ldd lists them), or rebuild it for this machine"};
    }
    void* entry = dlsym(handle, "par_plugin_entry");
    if (entry == nullptr) {
        return Problem{
            concat(path, " does not export par_plugin_entry"),
            "define that function as par/plugin.h declares it, or remove the file if it is no plugin"};
    }
    return SharedObject{reinterpret_cast<PluginEntry>(entry), shares_a_runtime(handle)};
}

}  // namespace libpar
