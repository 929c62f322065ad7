#include "workers.h"

#include <link.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <optional>
#include <sstream>

#include "worker_note.h"

namespace hip {
namespace {

namespace fs = std::filesystem;

// A real segment of notes is much shorter, and a damaged header must not exhaust memory.
constexpr size_t kLongestNotes = 64 << 10;

template <class T>
T read_at(std::istream& file, uint64_t offset) {
    T value{};
    file.seekg(static_cast<std::streamoff>(offset)).read(reinterpret_cast<char*>(&value), sizeof value);
    return value;
}

std::optional<Worker> read_worker(const fs::path& path) {
    std::ifstream file(path, std::ios::binary);
    const auto header = read_at<ElfW(Ehdr)>(file, 0);
    for (size_t index = 0; file && index < header.e_phnum; ++index) {
        const auto segment = read_at<ElfW(Phdr)>(file, header.e_phoff + index * sizeof(ElfW(Phdr)));
        if (segment.p_type != PT_NOTE || segment.p_filesz > kLongestNotes) continue;
        std::string notes(segment.p_filesz, '\0');
        file.seekg(static_cast<std::streamoff>(segment.p_offset))
            .read(notes.data(), static_cast<std::streamsize>(notes.size()));
        const size_t name = notes.find(PAR_HIP_NOTE_NAME, 0, sizeof PAR_HIP_NOTE_NAME);
        if (name == std::string::npos) continue;
        std::istringstream lines(notes.substr(name + sizeof PAR_HIP_NOTE_NAME));
        Worker worker{.file = path};
        for (std::string* field : {&worker.version, &worker.runtime, &worker.architectures, &worker.placeholders})
            std::getline(lines, *field);
        return worker;
    }
    return std::nullopt;
}

}  // namespace

std::vector<Worker> list_workers(const fs::path& folder) {
    std::vector<Worker> workers;
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
        if (entry.path().extension() != ".so" || !entry.is_regular_file(ignored)) continue;
        if (std::optional<Worker> worker = read_worker(entry.path())) workers.push_back(std::move(*worker));
    }
    std::ranges::sort(workers, [](const Worker& a, const Worker& b) {
        return strverscmp(a.runtime.c_str(), b.runtime.c_str()) > 0;
    });
    return workers;
}

}  // namespace hip
