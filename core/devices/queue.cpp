#include "devices/queue.h"

#include <chrono>
#include <utility>

#include "devices/link_rate.h"
#include "host/runtime/team.h"
#include "plugin/backend.h"
#include "process/log.h"
#include "support/arrays.h"

namespace libpar {
namespace {

// A thread's part of a transfer is long enough to fill and drain a double buffer a few times.
constexpr size_t kLeastBytesPerCopyThread = size_t{8} << 20;

}  // namespace

Queue::Queue(Device& device, void* stream, const par_allocator* allocator, Capture capture)
    : device_(&device),
      queue_{sizeof(par_queue), stream, device.index, 0, allocator},
      failures_(&device.failures_of(stream)),
      known_failures_(failures_->count) {
    const auto is_capturing = device.memory.is_capturing;
    if (capture == Capture::kAsked && is_capturing != nullptr && device.why_lost() == nullptr &&
        !device.backend.has_shut_down() && is_capturing(&queue_) != 0)
        queue_.flags = PAR_QUEUE_CAPTURING;
}

void Queue::refuse_in_capture(std::string_view what) const {
    if (!is_capturing()) return;
    reject(device_->label, "'s stream is being captured into a graph, where a call cannot ", what,
           "; only a call that is queued on par_options.stream can be captured");
}

void* Queue::allocate(par_purpose purpose, size_t bytes) const {
    if (purpose == PAR_FOR_ARRAY) refuse_in_capture("allocate an array");
    void* data = nullptr;
    call("allocate", [&] {
        const par_status status = device_->memory.allocate(&queue_, purpose, bytes, &data);
        return status == PAR_OK && data == nullptr
                   ? record_plugin_failure(PAR_ERROR_MEMORY, "it gave a NULL pointer")
                   : status;
    });
    return data;
}

void Queue::release(par_purpose purpose, void* data) const {
    report_unless_lost("free memory",
                       call_plugin([&] { return device_->memory.release(&queue_, purpose, data); }));
}

void Queue::copy(par_direction direction, void* to, const void* from, size_t bytes) const {
    if (direction != PAR_ON_DEVICE) refuse_in_capture("use host memory");
    call("copy", [&] { return device_->memory.copy(&queue_, direction, to, from, bytes); });
}

void Queue::transfer(const host::Host& host, par_direction direction, void* to, const void* from,
                     size_t bytes) const {
    const par_memory& memory = device_->memory;
    if (bytes < kLeastBytesPerCopyThread || memory.copy_threads == nullptr || is_capturing())
        return copy(direction, to, from, bytes);
    require_alive();
    const size_t wanted = memory.copy_threads(&queue_, direction == PAR_TO_HOST ? to : from);
    if (wanted <= 1) return copy(direction, to, from, bytes);

    const host::Team team(host, std::min(wanted, bytes / kLeastBytesPerCopyThread));
    const size_t length = round_up(divide_up(bytes, team.size()), host::kCacheLineBytes);
    const auto start = std::chrono::steady_clock::now();
    try {
        team.for_each_piece(bytes, length, [&](host::Span part, uint32_t /*worker*/) {
            const std::optional<Error> error = call_plugin([&] {
                return memory.copy(&queue_, direction, static_cast<std::byte*>(to) + part.first,
                                   static_cast<const std::byte*>(from) + part.first, part.count);
            });
            if (error) throw Error(*error);
        });
    } catch (const Error& error) {
        report("copy", error);
    }
    // A transfer that is too short for all the threads would understate the rate of those that matter.
    if (team.size() == std::min<size_t>(wanted, host.threads)) {
        const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
        note_link_rate(*device_, host.threads, static_cast<double>(bytes) / taken.count());
    }
}

void* Queue::pin(std::span<std::byte> pages) const {
    void* on_device = nullptr;
    call("pin memory", [&] { return device_->memory.pin(&queue_, pages.data(), pages.size(), &on_device); });
    return on_device;
}

void Queue::unpin(void* pages) const {
    report_unless_lost("unpin memory", call_plugin([&] { return device_->memory.unpin(&queue_, pages); }));
}

void Queue::copy_strided(const par_array& to, const par_array& from) const {
    const std::array arrays{with_explicit_stride(to), with_explicit_stride(from)};
    call("copy", [&] { return device_->memory.copy_strided(&queue_, arrays.data(), &arrays[1]); });
}

uint32_t Queue::space_of(const par_array& array) const {
    const Device& own = *device_;
    uint32_t index = own.index;
    if (own.memory.locate == nullptr || array.size == 0) return own.space;
    require_alive();
    if (const auto error = call_plugin(
            [&] { return own.memory.locate(array.data, array.size * size_of(array.type), &index); })) {
        reject("data is not memory of ", own.backend.name(), ": ", error->what());
    }
    if (index >= own.backend.devices().size())
        fail(PAR_ERROR_DEVICE, own.backend.name(), " puts data on device ", index,
             ", which it does not have");
    return own.backend.devices()[index].space;
}

void Queue::wait() const {
    require_alive();
    refuse_in_capture();
    try_to_wait();
    if (const std::optional<std::string> why = take_new_failure())
        report("finish its work", Error(PAR_ERROR_DEVICE, *why));
}

void Queue::drain() const noexcept {
    try {
        try_to_wait();
    } catch (const std::exception& exception) {
        log_line(PAR_LOG_INFO, exception.what());
    }
}

void Queue::trim() const {
    refuse_in_capture("give memory back");
    if (device_->memory.trim != nullptr)
        call("give memory back", [&] { return device_->memory.trim(&queue_); });
}

void Queue::require_alive() const {
    if (const std::string* why = device_->why_lost())
        fail(PAR_ERROR_DEVICE, device_->label, " is lost: ", *why);
}

void Queue::report(std::string_view action, const Error& error) const {
    std::string why = error.what();
    if (!is_refusal(error)) {
        // The first wait may only be reporting queued work that failed. A lost device fails the second too.
        if (!try_to_wait() && !try_to_wait()) {
            device_->lose(why);
            require_alive();
        }
        if (const std::optional<std::string> queued = take_new_failure())
            why += concat("; queued work failed too: ", *queued);
    }
    throw in_words(device_->label, action, Error(error.status(), why));
}

void Queue::report_unless_lost(std::string_view action, const std::optional<Error>& error) const try {
    if (error && device_->why_lost() == nullptr) report(action, *error);
} catch (const Error&) {
    if (device_->why_lost() == nullptr) throw;
}

bool Queue::try_to_wait() const {
    if (device_->memory.wait == nullptr || is_capturing()) return true;
    const std::lock_guard lock(failures_->waiting);
    const std::optional<Error> error = call_plugin([&] { return device_->memory.wait(&queue_); });
    if (error) {
        ++failures_->count;
        failures_->last = error->what();
    }
    return !error;
}

std::optional<std::string> Queue::take_new_failure() const {
    const std::lock_guard lock(failures_->waiting);
    if (std::exchange(known_failures_, failures_->count) == failures_->count) return std::nullopt;
    return failures_->last;
}

}  // namespace libpar
