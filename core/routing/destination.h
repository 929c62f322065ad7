#pragma once

#include "plugin/backend.h"
#include "routing/settings.h"

namespace libpar {

// A backend, with its device if it has any. Without a backend, `why` is the reason why it is unusable.
struct Destination {
    Backend* backend = nullptr;
    Device* device = nullptr;
    uint32_t threads = 1;
    std::string why{};         // for the log
    bool is_fallback = false;  // it follows host backends that were named, and was not
};

// Opens and probes the backend.
Destination reach(Backend& backend, std::optional<uint32_t> device, const Settings& settings,
                  std::string why);

Destination best_device(const Settings& settings);

// Who is offered work that stays on the host, in turn. The last takes any. Adds to `complaints` if that
// is not what the settings ask for.
std::vector<Destination> choose_host_chain(const Settings& settings, std::vector<std::string>& complaints);

// Adds a complaint for each name that is no backend's.
void find_unknown_names(const Preferences& preferences, std::vector<std::string>& complaints);

std::string no_usable_backend(const Preferences& preferences, const std::vector<std::string>& reasons);

}  // namespace libpar
