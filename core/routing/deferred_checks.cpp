#include "routing/deferred_checks.h"

#include <algorithm>
#include <utility>

#include "loader/backend.h"
#include "support/log.h"

namespace libpar {

DeferredChecks::~DeferredChecks() {
    Backend& backend = queue_.device().backend;
    try {
        if (verdicts_ != nullptr && backend.problem() == nullptr && !backend.has_shut_down())
            queue_.release(PAR_FOR_ARRAY, verdicts_);
    } catch (const std::exception& exception) {
        log_line(PAR_LOG_INFO, exception.what());
    }
}

void DeferredChecks::add(const Request& request, const par_array& verdict) {
    const std::lock_guard lock(mutex_);
    calls_.reserve(kCapacity);
    if (verdicts_ == nullptr) verdicts_ = queue_.allocate(PAR_FOR_ARRAY, kCapacity * sizeof(FaultCode));
    if (calls_.size() == kCapacity) collect();
    queue_.copy(PAR_ON_DEVICE, static_cast<FaultCode*>(verdicts_) + calls_.size(), verdict.data,
                sizeof(FaultCode));
    calls_.push_back({request.call, FaultSite(request)});
}

void DeferredChecks::report() {
    const std::lock_guard lock(mutex_);
    collect();
    if (fault_) throw *std::exchange(fault_, std::nullopt);
}

void DeferredChecks::discard() {
    const std::lock_guard lock(mutex_);
    calls_.clear();
    fault_.reset();
}

void DeferredChecks::collect() {
    if (calls_.empty()) return;
    std::vector<FaultCode> verdicts(calls_.size());
    log(PAR_LOG_DEBUG, "reading the verdicts on ", counted(calls_.size(), "queued call"), " from ",
        queue_.device().label);
    queue_.copy(PAR_TO_HOST, verdicts.data(), verdicts_, verdicts.size() * sizeof(FaultCode));
    const auto first = std::ranges::find_if(verdicts, is_fault);
    if (first != verdicts.end() && !fault_) {
        const Call& call = calls_[first - verdicts.begin()];
        const Error error = call.site.error(*first);
        fault_.emplace(error.status(), concat("a queued ", call.name, " failed: ", error.what()));
    }
    calls_.clear();
}

}  // namespace libpar
