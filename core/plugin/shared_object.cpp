#include "plugin/shared_object.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/statvfs.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <optional>

#include "process/affinity.h"
#include "process/float_mode.h"
#include "process/fork.h"
#include "process/plugin_runtime.h"

namespace libpar {
namespace {

constexpr std::string_view kReplaceIt = "replace the file with a whole plugin, or remove it";

template <class Header>
bool read_header(std::ifstream& file, uint64_t offset, Header& header) {
    return file.seekg(static_cast<std::streamoff>(offset))
        .read(reinterpret_cast<char*>(&header), sizeof header)
        .good();
}

// dlerror gives only text. A mapping that fails has no errno in it, and is nearly always short of memory.
bool tells_of_shortage(std::string_view reason) {
    const auto says = [&](std::string_view words) { return reason.find(words) != std::string_view::npos; };
    return std::ranges::any_of(std::array{EMFILE, ENFILE, ENOMEM},
                               [&](int error) { return says(std::generic_category().message(error)); }) ||
           says("failed to map") || says("cannot map") || says("out of memory");
}

Problem load_failure(std::string reason, std::string_view remedy) {
    if (tells_of_shortage(reason))
        return {std::move(reason), "free some memory or file descriptors; later calls try again", true};
    return {std::move(reason), std::string(remedy)};
}

// dlopen hangs on a pipe, and a truncated file kills the process with SIGBUS.
std::optional<Problem> vet_file(const std::string& path) {
    std::error_code error;
    const uintmax_t size = std::filesystem::file_size(path, error);
    if (error)
        return Problem{concat(path, " is not a regular file: ", error.message()), std::string(kReplaceIt)};
    std::ifstream file(path, std::ios::binary);
    if (!file) {
        error.assign(errno, std::generic_category());
        return load_failure(concat(path, " cannot be read: ", error.message()),
                            "give this user permission to read it");
    }

    if (struct statvfs mount{}; statvfs(path.c_str(), &mount) == 0 && (mount.f_flag & ST_NOEXEC) != 0)
        return Problem{concat(path, " is on a file system that is mounted noexec"), "move it elsewhere"};

    ElfW(Ehdr) elf{};
    const bool has_header = read_header(file, 0, elf);
    if (std::memcmp(elf.e_ident, ELFMAG, SELFMAG) != 0)
        return Problem{concat(path, " is not a shared library"), std::string(kReplaceIt)};
    Problem cut_short{concat(path, " is cut short"), std::string(kReplaceIt)};
    if (!has_header) return cut_short;
    if (elf.e_phentsize != sizeof(ElfW(Phdr)))
        return std::nullopt;  // it is for another architecture, as dlopen will report
    for (size_t index = 0; index < elf.e_phnum; ++index) {
        ElfW(Phdr) segment{};
        if (!read_header(file, elf.e_phoff + index * sizeof segment, segment)) return cut_short;
        if (segment.p_type == PT_LOAD &&
            (segment.p_offset > size || segment.p_filesz > size - segment.p_offset))
            return cut_short;
    }
    return std::nullopt;
}

}  // namespace

std::variant<SharedObject, Problem> load_shared_object(const std::string& path) {
    if (std::optional<Problem> problem = PluginRuntime::problem_with_loading()) return *std::move(problem);
    if (std::optional<Problem> problem = vet_file(path)) return *std::move(problem);

    // Loading libgomp under OMP_PROC_BIND pins the thread, and -ffast-math code turns on flush-to-zero.
    const KeptAffinity affinity;
    const KeptFloatMode float_mode;
    const LinkerScope linker;
    void* handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (handle == nullptr) {
        const char* why = dlerror();
        return load_failure(
            concat(path, " cannot be loaded: ", why != nullptr ? why : "no reason was given"),
            "install the libraries that it needs (ldd lists them), or rebuild it for this machine");
    }
    void* entry = dlsym(handle, "par_plugin_entry");
    if (entry == nullptr) {
        return Problem{
            concat(path, " does not export par_plugin_entry"),
            "define that function as par/plugin.h declares it, or remove the file if it is no plugin"};
    }
    return SharedObject{reinterpret_cast<PluginEntry>(entry), PluginRuntime::is_inherited(handle)};
}

}  // namespace libpar
