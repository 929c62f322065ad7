#include "routing/route.h"

#include <algorithm>

#include "plugin/registry.h"
#include "process/log.h"
#include "process/once.h"
#include "support/error.h"

namespace libpar {

const Destination& Route::Preference::destination() const {
    return once(resolved_, [&] {
        if (kind != Kind::kNamed)
            return std::make_unique<Destination>(kind == Kind::kAuto ? best_device(settings_)
                                                                     : Destination{});
        Backend& backend = *Registry::instance().find(choice_->name);
        return std::make_unique<Destination>(
            reach(backend, choice_->device, settings_, concat("named by ", settings_.backend.source)));
    });
}

bool Route::Preference::may_be_device() const {
    return kind == Kind::kAuto ||
           (kind == Kind::kNamed && Registry::instance().find(choice_->name)->is_for_devices());
}

Route::Route(const Settings& settings)
    : at_exit_(reach(Registry::instance().builtin(), std::nullopt, settings, "the process is exiting")) {
    std::vector<std::string> complaints;
    find_unknown_names(settings.backend, complaints);
    find_unknown_names(settings.host_backend, complaints);
    list_preferences(settings);

    std::vector<std::string> reasons;
    for (const Preference& preference : preferences_) {
        if (preference.kind != Preference::Kind::kNamed || preference.destination().backend != nullptr) break;
        reasons.push_back(preference.destination().why);
    }
    if (reasons.size() == preferences_.size()) {
        const std::string complaint = no_usable_backend(settings.backend, reasons);
        if (settings.strict) unavailable_.emplace(PAR_ERROR_UNAVAILABLE, complaint);
        if (!settings.strict) complaints.push_back(complaint);
    }

    host_chain_ = choose_host_chain(settings, complaints);
    if (complaints.empty()) return;
    if (settings.strict) fail(PAR_ERROR_UNAVAILABLE, join(complaints, "; "));
    warn_once(concat(join(complaints, "; "), "; using ", first().backend->name()));
}

// Nothing after a wildcard is ever reached.
void Route::list_preferences(const Settings& settings) {
    for (const Choice& choice : settings.backend.choices) {
        if (choice.is_wildcard()) {
            preferences_.emplace_back(
                choice.name == "auto" ? Preference::Kind::kAuto : Preference::Kind::kHost, nullptr, settings);
            return;
        }
        if (Registry::instance().find(choice.name) != nullptr)
            preferences_.emplace_back(Preference::Kind::kNamed, &choice, settings);
    }
    if (preferences_.empty()) preferences_.emplace_back(Preference::Kind::kAuto, nullptr, settings);
}

const Destination& Route::first() const {
    for (const Preference& preference : preferences_) {
        if (preference.kind == Preference::Kind::kNamed && preference.destination().backend != nullptr)
            return preference.destination();
    }
    return host_chain_.front();
}

Device* Route::device() const {
    require_preferred();
    for (const Preference& preference : preferences_) {
        if (preference.may_be_device() && preference.destination().device != nullptr)
            return preference.destination().device;
    }
    return nullptr;
}

void check_stream(const Settings& settings) {
    if (settings.stream == nullptr && !settings.allocator) return;
    const auto is_auto = [](const Choice& choice) { return choice.name == "auto"; };
    const auto is_device = [](const Choice& choice) {
        Backend* backend = Registry::instance().find(choice.name);
        return backend != nullptr && backend->is_for_devices();
    };
    const std::vector<Choice>& choices = settings.backend.choices;
    if (!settings.backend.is_from_code || std::ranges::any_of(choices, is_auto) ||
        std::ranges::count_if(choices, is_device) != 1) {
        reject(settings.stream != nullptr ? "options.stream" : "options.allocator",
               " needs options.backend to name exactly one device backend");
    }
}

}  // namespace libpar
