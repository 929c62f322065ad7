#include "devices/deferred_checks.h"

#include <algorithm>
#include <utility>

#include "host/runtime/pages.h"
#include "plugin/backend.h"
#include "process/log.h"
#include "process/once.h"

namespace libpar {
namespace {

// Hands out the verdicts of captured calls. None is ever freed, since a graph may outlive its context.
class PinnedVerdicts {
public:
    struct Addresses {
        FaultCode* on_host;
        FaultCode* on_device;
    };

    Addresses take(const Queue& queue) {
        const std::lock_guard lock(mutex_);
        Block& block = blocks_[&queue.device()];
        if (block.left == 0) block = pin_block(queue);
        --block.left;
        return {block.first.on_host + block.left, block.first.on_device + block.left};
    }

private:
    // This is whole pages on any system.
    static constexpr size_t kBlockBytes = size_t{64} << 10;

    struct Block {
        Addresses first{};
        size_t left = 0;
    };

    static Block pin_block(const Queue& queue) {
        if (queue.device().memory.pin == nullptr)
            queue.refuse_in_capture("check its data without pinned memory");
        const std::span<std::byte> pages = host::map_pages(kBlockBytes);
        if (pages.empty()) throw std::bad_alloc();
        try {
            return {{reinterpret_cast<FaultCode*>(pages.data()), static_cast<FaultCode*>(queue.pin(pages))},
                    kBlockBytes / sizeof(FaultCode)};
        } catch (...) {
            host::unmap_pages(pages);
            throw;
        }
    }

    std::mutex mutex_;
    std::map<const Device*, Block> blocks_;
};

}  // namespace

DeferredChecks::~DeferredChecks() {
    // Releasing the verdicts would spoil a capture that has begun since, and is not worth that.
    const bool can_ask = verdicts_ != nullptr && queue_->device().backend.can_be_entered();
    if (can_ask && Queue(queue_->device(), queue_->handle()->stream).is_capturing()) return;
    forget_calls();
}

void DeferredChecks::forget_calls() noexcept {
    calls_.clear();
    void* const verdicts = std::exchange(verdicts_, nullptr);
    try {
        if (verdicts != nullptr && queue_->device().backend.can_be_entered())
            queue_->release(PAR_FOR_STAGING, verdicts);
    } catch (const std::exception& exception) {
        // A device that is broken fails its next call.
        log_line(PAR_LOG_INFO, exception.what());
    }
}

void DeferredChecks::add(const Queue& queue, std::string_view call, Judge judge, const par_array& verdict) {
    const std::lock_guard lock(mutex_);
    calls_.reserve(kCapacity);
    if (calls_.size() == kCapacity) collect();
    if (verdicts_ == nullptr)
        verdicts_ = queue_.emplace(queue).allocate(PAR_FOR_STAGING, kCapacity * sizeof(FaultCode));
    queue.copy(PAR_ON_DEVICE, static_cast<FaultCode*>(verdicts_) + calls_.size(), verdict.data,
               sizeof(FaultCode));
    calls_.push_back({call, std::move(judge)});
}

par_array DeferredChecks::add_captured(const Queue& queue, std::string_view call, Judge judge) {
    const PinnedVerdicts::Addresses verdict = singleton<PinnedVerdicts>().take(queue);
    *verdict.on_host = kNoFault;
    const std::lock_guard lock(mutex_);
    captured_.emplace_back(Call{call, std::move(judge)}, verdict.on_host);
    return {verdict.on_device, 1, 0, PAR_I64, queue.device().space};
}

void DeferredChecks::report() {
    const std::lock_guard lock(mutex_);
    try {
        collect();
    } catch (const Error&) {
        forget_calls();
        throw;
    }
    for (const auto& [call, verdict] : captured_) {
        // A graph may be running, so a verdict is reset only if it is a fault.
        const FaultCode code = std::atomic_ref(*verdict).load();
        if (call.judge(code)) std::atomic_ref(*verdict).store(kNoFault);
        note_verdict(call, code);
    }
    if (fault_) throw *std::exchange(fault_, std::nullopt);
}

void DeferredChecks::discard() {
    const std::lock_guard lock(mutex_);
    forget_calls();
    fault_.reset();
}

void DeferredChecks::note_verdict(const Call& call, FaultCode code) {
    const std::optional<Error> error = fault_ ? std::nullopt : call.judge(code);
    if (error) fault_.emplace(error->status(), concat("a queued ", call.name, " failed: ", error->what()));
}

void DeferredChecks::collect() {
    if (calls_.empty()) return forget_calls();
    std::vector<FaultCode> verdicts(calls_.size());
    log(PAR_LOG_DEBUG, "reading the verdicts on ", counted(calls_.size(), "queued call"), " from ",
        queue_->device().label);
    queue_->copy(PAR_TO_HOST, verdicts.data(), verdicts_, verdicts.size() * sizeof(FaultCode));
    for (size_t k = 0; k < calls_.size(); ++k) note_verdict(calls_[k], verdicts[k]);
    forget_calls();
}

}  // namespace libpar
