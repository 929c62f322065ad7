#include "topology.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <map>
#include <sstream>

namespace hip {
namespace {

namespace fs = std::filesystem;

struct Gpu {
    std::string architecture;
    uint64_t unique_id;
};

std::string name_of(uint64_t major, uint64_t minor, uint64_t stepping) {
    std::ostringstream name;
    name.imbue(std::locale::classic());
    name << "gfx" << major << std::hex << minor << stepping;
    return name.str();
}

// `version` is gfx_target_version, such as 90010 for gfx90a. Linux before 5.15 does not report it.
std::string architecture_of(uint64_t version) {
    const char* forced = std::getenv("HSA_OVERRIDE_GFX_VERSION");
    std::istringstream parts(forced != nullptr ? forced : "");
    parts.imbue(std::locale::classic());
    uint64_t major = 0;
    uint64_t minor = 0;
    uint64_t stepping = 0;
    char dot = 0;
    if (parts >> major >> dot >> minor >> dot >> stepping) return name_of(major, minor, stepping);
    return version != 0 ? name_of(version / 10000, version / 100 % 100, version % 100) : kUnknownArchitecture;
}

std::vector<Gpu> accessible_gpus(const fs::path& root) {
    std::vector<Gpu> gpus;
    const fs::path nodes = root / "sys/class/kfd/kfd/topology/nodes";
    std::error_code error;
    for (size_t node = 0; fs::exists(nodes / std::to_string(node), error); ++node) {
        std::map<std::string, uint64_t> properties;
        std::ifstream file(nodes / std::to_string(node) / "properties");
        for (std::string name; file >> name;) file >> properties[name];
        // A container sees every node, but may use only some.
        const fs::path device = root / ("dev/dri/renderD" + std::to_string(properties["drm_render_minor"]));
        if (properties["simd_count"] != 0 && access(device.c_str(), R_OK | W_OK) == 0)
            gpus.push_back({architecture_of(properties["gfx_target_version"]), properties["unique_id"]});
    }
    return gpus;
}

// Applies a *_VISIBLE_DEVICES list of indices, or of ids like GPU-4b2c1a9f. The list ends at the first item
// that names no GPU.
std::vector<Gpu> select(const std::vector<Gpu>& gpus, const char* list) {
    if (list == nullptr) return gpus;
    std::vector<Gpu> selected;
    std::istringstream items(list);
    for (std::string item; std::getline(items >> std::ws, item, ',');) {
        const bool is_id = item.starts_with("GPU-");
        const char* digits = item.c_str() + (is_id ? 4 : 0);
        char* end = nullptr;
        const uint64_t number = std::strtoull(digits, &end, is_id ? 16 : 10);
        const uint64_t index =
            is_id ? std::ranges::find(gpus, number, &Gpu::unique_id) - gpus.begin() : number;
        if (end == digits || index >= gpus.size()) break;
        selected.push_back(gpus[index]);
    }
    return selected;
}

// HIP takes the first of these that is not empty.
const char* hip_visible_devices() {
    for (const char* variable : {"HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"}) {
        const char* list = std::getenv(variable);
        if (list != nullptr && *list != '\0') return list;
    }
    return nullptr;
}

}  // namespace

std::vector<std::string> visible_architectures(const fs::path& root) {
    std::vector<std::string> architectures;
    for (const Gpu& gpu :
         select(select(accessible_gpus(root), std::getenv("ROCR_VISIBLE_DEVICES")), hip_visible_devices()))
        architectures.push_back(gpu.architecture);
    return architectures;
}

}  // namespace hip
