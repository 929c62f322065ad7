#include "devices/transport.h"

#include "host/move/copy.h"
#include "host/runtime/span.h"
#include "plugin/registry.h"
#include "process/log.h"

namespace libpar {
namespace {

// This bounds the size of a bounce buffer, and is long enough to hide a transfer's latency.
constexpr size_t kPieceBytes = size_t{16} << 20;

std::string place_of(const par_array& array) {
    return array.space == 0 ? "the host" : Registry::instance().device(array.space).label;
}

}  // namespace

const Queue& Transport::queue(uint32_t space) const {
    for (const Queue& known : queues_) {
        if (known.device().space == space) return known;
    }
    return queues_.emplace_back(stream_.queue_on(Registry::instance().device(space)));
}

void Transport::copy(const par_array& from, const par_array& to) const {
    if (from.size == 0 || same_elements(from, to)) return;
    if (from.space == 0 && to.space == 0) return host::copy(host_, from, to);
    const bool on_one_device = from.space == to.space;
    const par_array& on_device = from.space != 0 ? from : to;
    const par_array& other = from.space != 0 ? to : from;
    if (!on_one_device && (other.space != 0 || !is_packed(other))) return copy_through(0, from, to);

    const par_direction direction = on_one_device     ? PAR_ON_DEVICE
                                    : from.space == 0 ? PAR_TO_DEVICE
                                                      : PAR_TO_HOST;
    const Queue& device = queue(on_device.space);
    const size_t bytes = from.size * size_of(from.type);
    const bool packed = is_packed(from) && is_packed(to);
    const bool takes_strides = device.device().memory.copy_strided != nullptr;
    if (!packed && takes_strides && !on_one_device) {
        try {
            return copy_through(on_device.space, from, to);
        } catch (const Error& error) {
            // A full device must still be able to give its data to the host.
            if (error.status() != PAR_ERROR_MEMORY) throw;
        }
    }
    if (logs(PAR_LOG_DEBUG))
        log(PAR_LOG_DEBUG, "copy of ", bytes, " bytes from ", place_of(from), " to ", place_of(to));
    if (packed && !on_one_device) return device.transfer(host_, direction, to.data, from.data, bytes);
    if (packed) return device.copy(direction, to.data, from.data, bytes);
    if (takes_strides && on_one_device) return device.copy_strided(to, from);
    for (size_t j = 0; j < from.size; ++j)
        device.copy(direction, element(to, j), element(from, j), size_of(from.type));
}

void Transport::copy_through(uint32_t space, const par_array& from, const par_array& to) const {
    const size_t length = std::min(from.size, divide_up(kPieceBytes, size_of(from.type)));
    const Buffer buffer(*this, space, length, from.type);
    for (size_t index = 0; index * length < from.size; ++index) {
        const host::Span part = host::piece(from.size, length, index);
        const par_array packed = subarray(buffer.array(), 0, part.count);
        copy(subarray(from, part), packed);
        copy(packed, subarray(to, part));
    }
}

Buffer::Buffer(const Transport& transport, uint32_t space, size_t size, par_type type)
    : scratch_(transport.host().scratch, space == 0 ? size * size_of(type) : 0),
      array_{nullptr, size, 0, type, space} {
    if (size == 0) return;
    if (space != 0) queue_ = transport.queue(space);
    array_.data = queue_ ? queue_->allocate(PAR_FOR_STAGING, size * size_of(type)) : scratch_.data();
}

Buffer::~Buffer() {
    try {
        if (queue_) queue_->release(PAR_FOR_STAGING, array_.data);
    } catch (const std::exception& exception) {
        // The call's result stands, and a device that is broken fails its next one.
        log_line(PAR_LOG_INFO, exception.what());
    }
}

}  // namespace libpar
