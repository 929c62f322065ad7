#include "devices/queue.h"

#include <utility>

#include "plugin/backend.h"
#include "process/log.h"
#include "support/arrays.h"

namespace libpar {

void* Queue::allocate(par_purpose purpose, size_t bytes) const {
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
    const std::optional<Error> error =
        call_plugin([&] { return device_->memory.release(&queue_, purpose, data); });
    // A lost device's memory is gone anyway.
    if (error && device_->why_lost() == nullptr) report("free memory", *error);
}

void Queue::copy(par_direction direction, void* to, const void* from, size_t bytes) const {
    call("copy", [&] { return device_->memory.copy(&queue_, direction, to, from, bytes); });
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

bool Queue::try_to_wait() const {
    if (device_->memory.wait == nullptr) return true;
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
