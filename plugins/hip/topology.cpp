#include "topology.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cinttypes>
#include <cstdlib>
#include <fstream>
#include <map>
#include <optional>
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

std::string upper_case(std::string text) {
    std::ranges::transform(text, text.begin(),
                           [](char c) { return c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c; });
    return text;
}

// The ROCr layer and HIP read their lists a little differently.
enum class Layer : uint8_t { kRocr, kHip };

// An item is an index, or the start of an id such as GPU-4b2c1a9f00c0ffee. ROCr wants that to be unambiguous.
std::optional<size_t> index_of(const std::string& item, const std::vector<Gpu>& gpus, Layer layer) {
    if (!item.starts_with("GPU-")) {
        char* end = nullptr;
        const size_t index = std::strtoull(item.c_str(), &end, layer == Layer::kRocr ? 0 : 10);
        return !item.empty() && *end == '\0' && index < gpus.size() ? std::optional(index) : std::nullopt;
    }
    const auto matches = [&](const Gpu& gpu) {
        std::array<char, sizeof "GPU-0123456789ABCDEF"> id{};
        std::snprintf(id.data(), id.size(), "GPU-%016" PRIX64, gpu.unique_id);
        return gpu.unique_id != 0 && std::string_view(id.data()).starts_with(item);
    };
    const auto count = std::ranges::count_if(gpus, matches);
    if (count == 0 || (count > 1 && layer == Layer::kRocr)) return std::nullopt;
    return std::ranges::find_if(gpus, matches) - gpus.begin();
}

// A *_VISIBLE_DEVICES list ends at the first item that names no GPU. A repeat ends ROCr's, and HIP skips it.
std::vector<Gpu> select(const std::vector<Gpu>& gpus, const char* list, Layer layer) {
    if (list == nullptr) return gpus;
    std::vector<Gpu> selected;
    std::vector<bool> is_selected(gpus.size());
    std::istringstream items(upper_case(list));
    for (std::string item; std::getline(items >> std::ws, item, ',');) {
        const std::optional<size_t> index =
            index_of(item.substr(0, item.find_last_not_of(" \t") + 1), gpus, layer);
        if (!index || (is_selected[*index] && layer == Layer::kRocr)) break;
        if (!is_selected[*index]) selected.push_back(gpus[*index]);
        is_selected[*index] = true;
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
    const std::vector<Gpu> for_rocr =
        select(accessible_gpus(root), std::getenv("ROCR_VISIBLE_DEVICES"), Layer::kRocr);
    for (const Gpu& gpu : select(for_rocr, hip_visible_devices(), Layer::kHip))
        architectures.push_back(gpu.architecture);
    return architectures;
}

}  // namespace hip
