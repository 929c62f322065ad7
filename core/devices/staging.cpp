#include "devices/staging.h"

#include <functional>

#include "host/move/copy.h"
#include "support/arrays.h"

namespace libpar {

Staging::Staging(const Transport& transport, const Request& request, Placement placement)
    : transport_(transport), staged_(request), completion_(placement.completion) {
    const Accesses originals = request.accesses();
    const auto has_fit_stride = [&](const par_array& array) {
        return placement.strides == Strides::kAny || is_packed(array);
    };
    const auto is_unfit = [&](const par_array& array) {
        return array.space != placement.space || !has_fit_stride(array);
    };
    const auto can_lend = [&](const par_array& array) {
        return placement.lends_host_arrays && array.space == 0 && has_fit_stride(array);
    };
    const auto any_permuted = [&](const auto& test) {
        return originals.any_column([&](const par_array& column, const Access& access) {
            return access.role == Role::kPermuted && test(column);
        });
    };
    // If keys were sorted where they are and values in a copy, a failure would part them.
    const bool copies_permuted = placement.has_several_steps || any_permuted(is_unfit);
    const bool lends_permuted = !any_permuted(std::not_fn(can_lend));
    const auto is_an_input = [&](const par_array& output) {
        return originals.any_column([&](const par_array& column, const Access& access) {
            return !access.writes() && same_elements(column, output);
        });
    };

    originals.for_each_column([&](const par_array& column, const Access& access) {
        par_array& array = arrays_.emplace_back(column);
        const bool is_read = access.needs_old_values() || is_an_input(column);
        const bool is_permuted = access.role == Role::kPermuted;
        if (is_permuted ? lends_permuted : can_lend(column))
            return lend(array, placement.space, access.writes() && is_read);
        const bool needs_copy = is_unfit(column) || (is_permuted && copies_permuted);
        if (!needs_copy) {
            works_on_originals_ |= access.writes() && is_read;
            return;
        }
        Copy& copy = replace_by_copy(array, placement.space);
        copy.is_read |= is_read;
        if (!access.writes()) return;
        copy.written_as = access.role;
        if (placement.space != 0 && column.space == 0 && (is_read || !is_packed(column)))
            copy.fetched.emplace(transport, 0, column.size, column.type);
    });
    staged_.use_columns(arrays_);
    for (const Copy& copy : copies_) {
        if (copy.is_read) transport.copy(copy.original, copy.buffer.array());
    }
}

Staging::~Staging() {
    if (borrower_ == nullptr) return;
    borrower_->drain();
    for (const Copy& backup : backups_) host::copy_elements(backup.buffer.array(), backup.original);
}

void Staging::lend(par_array& array, uint32_t space, bool needs_backup) {
    if (needs_backup) transport_.copy(array, backups_.emplace_back(transport_, array, 0).buffer.array());
    borrower_ = &transport_.queue(space);
    array.space = space;
}

// Operands that are the same elements share one copy, so a call in place stays in place.
Staging::Copy& Staging::replace_by_copy(par_array& array, uint32_t space) {
    const auto same = std::ranges::find_if(copies_, [&](const Copy& known) {
        return known.original.size == array.size && same_elements(known.original, array);
    });
    Copy& copy = same != copies_.end() ? *same : copies_.emplace_back(transport_, array, space);
    array = {copy.buffer.array().data, array.size, 0, array.type, space};
    return copy;
}

par_array Staging::results(const Copy& copy, const par_array& array) const {
    if (copy.written_as != Role::kWrittenUpToCount) return array;
    return subarray(array, 0, std::min(*staged_.count(), array.size));
}

void Staging::fetch_results() const {
    for (const Copy& copy : copies_) {
        if (!copy.written_as || (copy.is_read && !copy.fetched)) continue;
        deliver(results(copy, copy.buffer.array()),
                results(copy, copy.fetched ? copy.fetched->array() : copy.original));
    }
}

void Staging::commit() {
    for (const Copy& copy : copies_) {
        if (copy.fetched) {
            transport_.copy(results(copy, copy.fetched->array()), results(copy, copy.original));
        } else if (copy.written_as == Role::kPermuted && copy.original.space != 0) {
            deliver_with_retries(copy.buffer.array(), copy.original);
        } else if (copy.written_as && copy.is_read) {
            deliver(copy.buffer.array(), copy.original);
        }
    }
    borrower_ = nullptr;
}

void Staging::deliver(const par_array& from, const par_array& to) const {
    transport_.copy(from, to);
    if (to.space != 0 && completion_ == Completion::kAwaited) transport_.queue(to.space).wait();
}

// Giving up half way through a permutation would lose elements, which only a lost device may do.
void Staging::deliver_with_retries(const par_array& from, const par_array& to) const {
    constexpr int kAttempts = 3;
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
