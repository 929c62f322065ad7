#include "routing/destination.h"

#include <algorithm>
#include <span>
#include <utility>

#include "plugin/registry.h"
#include "process/log.h"
#include "process/machine_share.h"

namespace libpar {
namespace {

Destination unusable(const Backend& backend, std::string_view reason) {
    log(PAR_LOG_INFO, backend.name(), " cannot be used: ", reason);
    return {.why = concat(backend.name(), ": ", reason)};
}

enum class Among : uint8_t { kAllDevices, kOneModel };

// Processes that share the machine take turns among its devices. A default that is not the first of those was
// chosen by the program, and is kept.
uint32_t own_device(Backend& backend, uint32_t by_default, Among among) {
    const std::deque<Device>& devices = backend.devices();
    if (machine_share().processes == 1 || by_default >= devices.size()) return by_default;
    std::vector<uint32_t> usable;
    for (const Device& device : devices) {
        if (device.why_lost() == nullptr &&
            (among == Among::kAllDevices || device.name == devices[by_default].name))
            usable.push_back(device.index);
    }
    return !usable.empty() && usable[0] == by_default ? usable[machine_share().index % usable.size()]
                                                      : by_default;
}

class HostChain {
public:
    explicit HostChain(const Settings& settings) : settings_(settings) {}

    bool is_complete() const { return !chain.empty() && chain.back().backend->runs_host_algorithms(); }

    void add(Backend& backend, std::optional<uint32_t> device, std::string why) {
        if (is_complete() || std::ranges::find(chain, &backend, &Destination::backend) != chain.end()) return;
        Destination destination = !backend.is_for_host() ? unusable(backend, "it is not a host backend")
                                                         : reach(backend, device, settings_, std::move(why));
        if (destination.backend == nullptr) return reasons.push_back(destination.why);
        destination.device = nullptr;
        destination.is_fallback = std::exchange(next_is_fallback, false);
        chain.push_back(std::move(destination));
    }

    std::vector<Destination> chain;
    std::vector<std::string> reasons;
    bool next_is_fallback = false;

private:
    const Settings& settings_;
};

}  // namespace

Destination reach(Backend& backend, std::optional<uint32_t> device, const Settings& settings,
                  std::string why) {
    if (const Problem* problem = backend.problem()) return unusable(backend, problem->reason);
    std::deque<Device>& devices = backend.devices();
    const uint32_t index =
        device ? *device : own_device(backend, backend.current_device(), Among::kAllDevices);
    if (index >= std::max<size_t>(devices.size(), 1))
        return unusable(backend, concat("it has no device ", index));
    return {&backend, devices.empty() ? nullptr : &devices[index], backend.threads(settings.threads),
            std::move(why)};
}

Destination best_device(const Settings& settings, Probing probing) {
    for (Backend* backend : Registry::instance().by_priority()) {
        if (!backend->is_for_devices() || (probing == Probing::kOnlyQuick && backend->is_slow_to_probe()))
            continue;
        const uint32_t best = backend->problem() == nullptr
                                  ? own_device(*backend, backend->best_device(), Among::kOneModel)
                                  : 0;
        Destination destination =
            reach(*backend, best, settings, "its estimate, with transfers, beats the host's");
        if (destination.device != nullptr) return destination;
    }
    return {};
}

std::vector<Destination> choose_host_chain(const Settings& settings, std::vector<std::string>& complaints) {
    Registry& registry = Registry::instance();
    HostChain host(settings);
    const std::vector<Choice>& named = settings.host_backend.choices;
    const auto wildcard = std::ranges::find_if(named, &Choice::is_wildcard);
    for (const Choice& choice : std::span(named.begin(), wildcard)) {
        if (Backend* backend = registry.find(choice.name))
            host.add(*backend, choice.device, concat("named by ", settings.host_backend.source));
    }
    if (wildcard == named.end()) {
        if (host.chain.empty() && !host.reasons.empty())
            complaints.push_back(no_usable_backend(settings.host_backend, host.reasons));
        for (const Choice& choice : settings.host_hint.choices) {
            Backend* backend = host.is_complete() ? nullptr : registry.find(choice.name);
            if (backend == nullptr || !backend->is_for_host() || backend->problem() != nullptr ||
                !backend->runs_host_algorithms())
                continue;
            host.add(*backend, choice.device, concat("named by ", settings.host_hint.source));
        }
    }
    if (host.is_complete()) return host.chain;

    host.reasons.clear();
    host.next_is_fallback = !host.chain.empty() && wildcard == named.end();
    for (Backend* backend : registry.by_priority()) {
        if (backend->is_for_host())
            host.add(*backend, std::nullopt, "the usable host backend of highest priority");
    }
    if (host.is_complete()) return host.chain;

    complaints.push_back(concat("no usable host plugin is in ", registry.list_folders(),
                                host.reasons.empty() ? "" : concat(" (", join(host.reasons, "; "), ")")));
    host.add(registry.builtin(), std::nullopt, "the last resort");
    return host.chain;
}

void find_unknown_names(const Preferences& preferences, std::vector<std::string>& complaints) {
    Registry& registry = Registry::instance();
    for (const Choice& choice : preferences.choices) {
        if (choice.is_wildcard() || registry.find(choice.name) != nullptr) continue;
        complaints.push_back(concat(preferences.source, " names ", in_quotes(choice.name),
                                    ", which is no backend (the choices are auto, host, ",
                                    registry.list_names(), ", and any plugin in ", registry.list_folders(),
                                    ")"));
    }
}

std::string no_usable_backend(const Preferences& preferences, const std::vector<std::string>& reasons) {
    return concat(preferences.source, " names no usable backend (", join(reasons, "; "), ")");
}

}  // namespace libpar
