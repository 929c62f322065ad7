#include "devices/deferred_checks.h"

#include <algorithm>
#include <utility>

#include "plugin/backend.h"
#include "process/log.h"

namespace libpar {

DeferredChecks::~DeferredChecks() { forget_calls(); }

void DeferredChecks::forget_calls() noexcept {
    calls_.clear();
    void* const verdicts = std::exchange(verdicts_, nullptr);
    Backend& backend = queue_.device().backend;
    try {
        if (verdicts != nullptr && backend.can_be_entered()) queue_.release(PAR_FOR_STAGING, verdicts);
    } catch (const std::exception& exception) {
        // A device that is broken fails its next call.
        log_line(PAR_LOG_INFO, exception.what());
    }
}

void DeferredChecks::add(std::string_view call, const DataCheck& check, const par_array& verdict) {
    const std::lock_guard lock(mutex_);
    calls_.reserve(kCapacity);
    if (calls_.size() == kCapacity) collect();
    if (verdicts_ == nullptr) verdicts_ = queue_.allocate(PAR_FOR_STAGING, kCapacity * sizeof(FaultCode));
    queue_.copy(PAR_ON_DEVICE, static_cast<FaultCode*>(verdicts_) + calls_.size(), verdict.data,
                sizeof(FaultCode));
    calls_.push_back({call, check});
}

void DeferredChecks::report() {
    const std::lock_guard lock(mutex_);
    try {
        collect();
    } catch (const Error&) {
        forget_calls();
        throw;
    }
    if (fault_) throw *std::exchange(fault_, std::nullopt);
}

void DeferredChecks::discard() {
    const std::lock_guard lock(mutex_);
    forget_calls();
    fault_.reset();
}

void DeferredChecks::collect() {
    if (calls_.empty()) return forget_calls();
    std::vector<FaultCode> verdicts(calls_.size());
    log(PAR_LOG_DEBUG, "reading the verdicts on ", counted(calls_.size(), "queued call"), " from ",
        queue_.device().label);
    queue_.copy(PAR_TO_HOST, verdicts.data(), verdicts_, verdicts.size() * sizeof(FaultCode));
    const auto first = std::ranges::find_if(verdicts, is_fault);
    if (first != verdicts.end() && !fault_) {
        const Call& call = calls_[first - verdicts.begin()];
        const Error error = call.check.error(*first);
        fault_.emplace(error.status(), concat("a queued ", call.name, " failed: ", error.what()));
    }
    forget_calls();
}

}  // namespace libpar
