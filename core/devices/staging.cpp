#include "devices/staging.h"

#include <algorithm>

#include "support/arrays.h"

namespace libpar {
namespace {

bool reads(const Request& request, const par_array& output) {
    return sorts_in_place(request.algorithm) || keeps_some(request.algorithm) ||
           std::ranges::any_of(request.inputs,
                               [&](const par_array& input) { return same_elements(input, output); });
}

}  // namespace

Staging::Staging(const Transport& transport, const Request& request, uint32_t space, Strides strides,
                 Completion completion)
    : transport_(transport),
      arrays_(request.inputs.begin(), request.inputs.end()),
      staged_(request),
      completion_(completion) {
    arrays_.insert(arrays_.end(), request.outputs.begin(), request.outputs.end());
    staged_.inputs = std::span(arrays_).first(request.inputs.size());
    staged_.outputs = std::span(arrays_).subspan(request.inputs.size());
    const auto is_unfit = [&](const par_array& array) {
        return array.space != space || (strides == Strides::kPacked && !is_packed(array));
    };
    // If keys were sorted where they are and values in a copy, a failure would part them. So would one
    // among the several steps of a device's segmented sort.
    const bool sorts_in_steps = request.algorithm == Algorithm::kSegmentedSort && space != 0;
    const bool copies_outputs = sorts_in_steps || (sorts_in_place(request.algorithm) &&
                                                   std::ranges::any_of(request.outputs, is_unfit));
    for (size_t k = 0; k < arrays_.size(); ++k) {
        const bool is_output = k >= request.inputs.size();
        const bool is_read = !is_output || reads(request, arrays_[k]);
        if (!(is_output && copies_outputs) && !is_unfit(arrays_[k])) {
            works_on_originals_ |= is_output && is_read;
            continue;
        }
        Copy& copy = replace_by_copy(arrays_[k], space);
        copy.is_read |= is_read;
        copy.is_written |= is_output;
        const bool leaves_device = is_output && space != 0 && copy.original.space == 0;
        if (leaves_device && (is_read || !is_packed(copy.original)))
            copy.fetched.emplace(transport, 0, copy.original.size, copy.original.type);
    }
    for (const Copy& copy : copies_) {
        if (copy.is_read) transport.copy(copy.original, copy.buffer.array());
    }
}

// An output that is exactly an input shares its copy.
Staging::Copy& Staging::replace_by_copy(par_array& array, uint32_t space) {
    const auto same = std::ranges::find_if(copies_, [&](const Copy& known) {
        return known.original.size == array.size && same_elements(known.original, array);
    });
    Copy& copy = same != copies_.end() ? *same : copies_.emplace_back(transport_, array, space);
    array = {copy.buffer.array().data, array.size, 0, array.type, space};
    return copy;
}

par_array Staging::results(const par_array& output) const {
    const bool is_compacted = staged_.count != nullptr && staged_.algorithm != Algorithm::kPartition;
    return is_compacted ? subarray(output, 0, std::min(*staged_.count, output.size)) : output;
}

void Staging::fetch_results() const {
    for (const Copy& copy : copies_) {
        if (copy.fetched) deliver(results(copy.buffer.array()), results(copy.fetched->array()));
        if (copy.is_written && !copy.is_read && !copy.fetched)
            deliver(results(copy.buffer.array()), results(copy.original));
    }
}

void Staging::commit() const {
    for (const Copy& copy : copies_) {
        if (copy.fetched) transport_.copy(results(copy.fetched->array()), results(copy.original));
        if (copy.is_written && copy.is_read && !copy.fetched)
            insist_on_copy(copy.buffer.array(), copy.original);
    }
}

void Staging::deliver(const par_array& from, const par_array& to) const {
    transport_.copy(from, to);
    if (to.space != 0 && completion_ == Completion::kAwaited) transport_.queue(to.space).wait();
}

// Giving up half way through a sort's results would lose elements, which only a lost device may do.
void Staging::insist_on_copy(const par_array& from, const par_array& to) const {
    constexpr int kAttempts = 3;
    if (to.space == 0 || !sorts_in_place(staged_.algorithm)) return deliver(from, to);
    Device& device = transport_.queue(to.space).device();
    for (int attempt = 1;; ++attempt) {
        try {
            return deliver(from, to);
        } catch (const Error& error) {
            if (attempt == kAttempts) device.lose(error.what());
            if (device.why_lost() != nullptr) throw Error(PAR_ERROR_DEVICE, error.what());
        }
    }
}

}  // namespace libpar
