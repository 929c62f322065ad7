#include "routing/host_arrays.h"

#include "plugin/registry.h"
#include "process/readable.h"

namespace libpar {
namespace {

// From this size on, a system call costs little beside the work.
constexpr size_t kLeastProbedElements = size_t{1} << 16;

[[noreturn]] void reject_host_array(const Access& access, std::string_view why) {
    reject(*access.operand->name != '\0' ? access.operand->name : "a column",
           " is a host array, but its data ", why, "; use par_device_array for device memory");
}

}  // namespace

void require_host_memory(const Accesses& accesses) {
    const bool can_ask = Backend::any_knows_addresses();
    accesses.for_each_column([&](const par_array& column, const Access& access) {
        if (column.space != 0 || column.size == 0) return;
        const Device* owner = can_ask ? Registry::instance().owner_of(column.data) : nullptr;
        if (owner != nullptr && !owner->shares_host_memory())
            reject_host_array(access, concat("is on ", owner->label));
        // The program may have started a GPU that libpar has not.
        const bool is_read =
            access.role == Role::kReadInStep || access.role == Role::kRead || access.role == Role::kPermuted;
        if (column.size >= kLeastProbedElements && is_read && !is_readable(column.data))
            reject_host_array(access, "cannot be read by the host");
    });
}

}  // namespace libpar
