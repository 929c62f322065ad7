// Resolves the names in the settings to usable backends and devices.
#pragma once

#include "plugin/backend.h"
#include "routing/settings.h"

namespace libpar {

// A backend and its device, if it has one. If `backend` is null, `why` says why it is unusable.
struct Destination {
    Backend* backend = nullptr;
    Device* device = nullptr;
    uint32_t threads = 1;
    std::string why{};         // why it was chosen, for the log
    bool is_fallback = false;  // it was not named, and comes after host backends that were
};

// Opens and probes the backend.
Destination reach(Backend& backend, std::optional<uint32_t> device, const Settings& settings,
                  std::string why);

// Whether to consider the backends that would first have to load a vendor's runtime.
enum class Probing : uint8_t { kAll, kOnlyQuick };

Destination best_device(const Settings& settings, Probing probing = Probing::kAll);

// Lists the backends that are offered host work, in order. The last one accepts every request. It adds to
// `complaints` if they are not what the settings ask for.
std::vector<Destination> choose_host_chain(const Settings& settings, std::vector<std::string>& complaints);

// Adds a complaint for each name that matches no backend.
void find_unknown_names(const Preferences& preferences, std::vector<std::string>& complaints);

std::string no_usable_backend(const Preferences& preferences, const std::vector<std::string>& reasons);

}  // namespace libpar
