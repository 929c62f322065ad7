#include "gpu/libraries.h"

#include <dlfcn.h>
#include <glob.h>
#include <link.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <memory>
#include <span>

namespace gpu {
namespace {

namespace fs = std::filesystem;

// Real segments of notes and of dynamic tags are much shorter, and a damaged header must not exhaust memory.
constexpr size_t kLongestSegment = 64 << 10;

class ElfFile {
public:
    explicit ElfFile(const fs::path& path) : file_(path, std::ios::binary) {
        const auto header = read<ElfW(Ehdr)>(0, 1);
        if (!header.empty()) segments_ = read<ElfW(Phdr)>(header[0].e_phoff, header[0].e_phnum);
    }

    // Returns the contents of each segment of this type.
    template <class T>
    std::vector<std::vector<T>> segments(uint32_t type) {
        std::vector<std::vector<T>> contents;
        for (const ElfW(Phdr) & segment : segments_) {
            if (segment.p_type == type && segment.p_filesz <= kLongestSegment)
                contents.push_back(read<T>(segment.p_offset, segment.p_filesz / sizeof(T)));
        }
        return contents;
    }

    std::string string_at(uint64_t address) {
        std::string text;
        for (const ElfW(Phdr) & segment : segments_) {
            if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz)
                std::getline(at(segment.p_offset + address - segment.p_vaddr), text, '\0');
        }
        return text;
    }

private:
    std::istream& at(uint64_t offset) { return file_.seekg(static_cast<std::streamoff>(offset)); }

    template <class T>
    std::vector<T> read(uint64_t offset, size_t count) {
        std::vector<T> values(count);
        at(offset).read(reinterpret_cast<char*>(values.data()),
                        static_cast<std::streamsize>(count * sizeof(T)));
        return file_ ? values : std::vector<T>();
    }

    std::ifstream file_;
    std::vector<ElfW(Phdr)> segments_;
};

}  // namespace

std::vector<std::string> matching_files(const std::vector<std::string>& patterns) {
    std::vector<std::string> files;
    for (const std::string& pattern : patterns) {
        glob_t found{};
        const std::unique_ptr<glob_t, void (*)(glob_t*)> owner(&found, globfree);
        if (glob(pattern.c_str(), 0, nullptr, &found) == 0)
            files.insert(files.end(), found.gl_pathv, found.gl_pathv + found.gl_pathc);
    }
    return files;
}

fs::path loaded_library(const char* part) {
    const auto match = [](dl_phdr_info* object, size_t /*size*/, void* data) {
        const char*& name = *static_cast<const char**>(data);
        if (std::strstr(object->dlpi_name, name) == nullptr) return 0;
        name = object->dlpi_name;
        return 1;
    };
    return dl_iterate_phdr(match, static_cast<void*>(&part)) != 0 ? part : "";
}

std::vector<fs::path> linker_folders() {
    void* program = dlopen(nullptr, RTLD_LAZY);
    Dl_serinfo sizes{};
    if (dlinfo(program, RTLD_DI_SERINFOSIZE, &sizes) != 0) return {};
    std::vector<Dl_serinfo> room(sizes.dls_size / sizeof sizes + 1, sizes);
    if (dlinfo(program, RTLD_DI_SERINFO, room.data()) != 0) return {};
    std::vector<fs::path> folders;
    for (const Dl_serpath& folder : std::span(&room[0].dls_serpath[0], sizes.dls_cnt))
        folders.emplace_back(folder.dls_name);
    return folders;
}

std::vector<std::string> note_segments(const fs::path& library) {
    std::vector<std::string> notes;
    for (const std::vector<char>& segment : ElfFile(library).segments<char>(PT_NOTE))
        notes.emplace_back(segment.begin(), segment.end());
    return notes;
}

std::vector<std::string> needed_libraries(const fs::path& library) {
    ElfFile file(library);
    std::vector<std::string> names;
    for (const std::vector<ElfW(Dyn)>& tags : file.segments<ElfW(Dyn)>(PT_DYNAMIC)) {
        const auto strings = std::ranges::find(tags, DT_STRTAB, &ElfW(Dyn)::d_tag);
        for (const ElfW(Dyn) & tag : tags) {
            if (tag.d_tag == DT_NEEDED && strings != tags.end())
                names.push_back(file.string_at(strings->d_un.d_ptr + tag.d_un.d_val));
        }
    }
    return names;
}

}  // namespace gpu
