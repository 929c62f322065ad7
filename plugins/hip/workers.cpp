#include "workers.h"

#include <algorithm>
#include <cstring>
#include <optional>
#include <sstream>

#include "gpu/libraries.h"
#include "worker_note.h"

namespace hip {
namespace {

namespace fs = std::filesystem;

std::optional<Worker> read_worker(const fs::path& path) {
    for (const std::string& notes : gpu::note_segments(path)) {
        const size_t name = notes.find(PAR_HIP_NOTE_NAME, 0, sizeof PAR_HIP_NOTE_NAME);
        if (name == std::string::npos) continue;
        std::istringstream lines(notes.substr(name + sizeof PAR_HIP_NOTE_NAME));
        Worker worker{.file = path};
        for (std::string* field :
             {&worker.version, &worker.runtime, &worker.architectures, &worker.placeholders})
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
