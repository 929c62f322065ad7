#include "routing/route.h"

#include "loader/registry.h"
#include "support/error.h"
#include "support/fork.h"
#include "support/log.h"

namespace libpar {
namespace {

class Chooser {
public:
    explicit Chooser(const Settings& settings) : settings_(settings), registry_(Registry::instance()) {}

    Route choose() {
        const std::optional<Destination> named = first_usable(settings_.backend);
        std::optional<Destination> host = first_usable(settings_.host_backend);
        if (!host) host = named ? *named : best_by_priority();
        Route route{named.value_or(*host), *host, destination(registry_.builtin(), "the process is exiting"),
                    fork_generation()};
        if (settings_.stream != nullptr)
            reject("options.stream needs options.backend to name exactly one device backend");
        if (!complaints_.empty()) {
            if (settings_.strict) fail(PAR_ERROR_UNAVAILABLE, join(complaints_, "; "));
            warn_once(concat(join(complaints_, "; "), "; using ", route.first.backend->name()));
        }
        return route;
    }

private:
    // Nothing if the list leaves the choice to the host, or has no usable name.
    std::optional<Destination> first_usable(const Preferences& preferences) {
        for (const Choice& choice : preferences.choices) {
            if (is_wildcard(choice) || registry_.find(choice.name) != nullptr) continue;
            complaints_.push_back(concat(preferences.source, " names ", in_quotes(choice.name),
                                         ", which is no backend (the choices are auto, host, ",
                                         registry_.list_names(), ", and any plugin in ",
                                         registry_.list_folders(), ")"));
        }
        std::vector<std::string> reasons;
        for (const Choice& choice : preferences.choices) {
            if (is_wildcard(choice)) return std::nullopt;
            Backend* backend = registry_.find(choice.name);
            if (backend == nullptr) continue;
            const std::optional<std::string> reason = why_unusable(*backend, choice.device);
            if (!reason) return destination(*backend, concat("named by ", preferences.source));
            reasons.push_back(*reason);
        }
        if (!reasons.empty())
            complaints_.push_back(
                concat(preferences.source, " names no usable backend (", join(reasons, "; "), ")"));
        return std::nullopt;
    }

    Destination best_by_priority() {
        std::vector<std::string> reasons;
        for (Backend* backend : registry_.by_priority()) {
            if (backend->shipped() != nullptr && backend->shipped()->is_device) continue;
            const std::optional<std::string> reason = why_unusable(*backend, std::nullopt);
            if (!reason) return destination(*backend, "the usable host backend of highest priority");
            reasons.push_back(*reason);
        }
        complaints_.push_back(concat("no usable host plugin is in ", registry_.list_folders(),
                                     reasons.empty() ? "" : concat(" (", join(reasons, "; "), ")")));
        return destination(registry_.builtin(), "the last resort");
    }

    static bool is_wildcard(const Choice& choice) {
        return (choice.name == "auto" || choice.name == "host") && !choice.device;
    }

    static std::optional<std::string> why_unusable(Backend& backend, std::optional<uint32_t> device) {
        const Problem* problem = backend.problem();
        if (problem == nullptr && device.value_or(0) == 0) return std::nullopt;
        const std::string reason =
            problem != nullptr ? problem->reason : concat("it has no device ", *device);
        log(PAR_LOG_INFO, backend.name(), " cannot be used: ", reason);
        return concat(backend.name(), ": ", reason);
    }

    Destination destination(Backend& backend, std::string why) const {
        return {&backend, backend.threads(settings_.threads), std::move(why)};
    }

    const Settings& settings_;
    Registry& registry_;
    std::vector<std::string> complaints_;
};

}  // namespace

Route choose_route(const Settings& settings) { return Chooser(settings).choose(); }

}  // namespace libpar
