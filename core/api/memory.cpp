#include "par/memory.h"

#include "api/boundary.h"
#include "devices/allocations.h"
#include "plugin/registry.h"
#include "routing/context.h"
#include "routing/device_memory.h"
#include "support/arrays.h"

using namespace libpar;

namespace {

// It zeroes the array, as after a failure, and gives the bytes that it is to have.
size_t check_new_array(size_t size, par_type type, par_array* array) {
    require_pointer("array", array);
    *array = {};
    check_type("the array", type);
    ptrdiff_t bytes = 0;
    if (__builtin_mul_overflow(size, size_of(type), &bytes))
        fail(PAR_ERROR_MEMORY, size, " elements of ", type_name(type), " overflow an address");
    return bytes;
}

par_status allocate(std::string_view call, par_context* context, Memory kind, size_t size, par_type type,
                    par_array* array) {
    return guarded(call, [&] {
        const size_t bytes = check_new_array(size, type, array);
        const std::optional<par_array> placed =
            allocate_with_device(call, par_context::or_default(context), kind, size, type);
        *array =
            placed ? *placed : packed_array(size == 0 ? nullptr : allocate_on(nullptr, bytes), size, type);
    });
}

}  // namespace

par_status par_alloc(par_context* context, size_t size, par_type type, par_array* array) {
    return allocate(__func__, context, Memory::kDevice, size, type, array);
}

par_status par_alloc_pinned(par_context* context, size_t size, par_type type, par_array* array) {
    return allocate(__func__, context, Memory::kPinned, size, type, array);
}

par_status par_alloc_scratch(par_context* context, size_t size, par_type type, par_array* array) {
    return guarded(__func__, [&] {
        const size_t bytes = check_new_array(size, type, array);
        host::ScratchPool& pool = par_context::or_default(context).scratch();
        *array = packed_array(size == 0 ? nullptr : borrow_scratch(pool, bytes), size, type);
    });
}

par_status par_free(par_context* context, par_array array) {
    return guarded(__func__, [&] {
        if (array.data == nullptr) return;
        Device* device = array.space != 0 ? Registry::instance().find_device(array.space) : nullptr;
        // This may be a static destructor, and the memory has gone with its runtime.
        if (device != nullptr && device->backend.has_shut_down()) return;
        check_space("array", array.space);
        std::optional<Queue> queue;
        if (device != nullptr)
            queue = par_context::or_default(context).stream().queue_on(*device, Capture::kNotAsked);
        // Unpinning waits for the device.
        if (Device* pinner = device == nullptr ? pinner_of(array.data) : nullptr;
            pinner != nullptr && pinner->backend.can_be_entered())
            par_context::or_default(context).stream().queue_on(*pinner).refuse_in_capture(
                "free a pinned array");
        if (!deallocate_on(queue ? &*queue : nullptr, array.data))
            reject("array's data did not come from par_alloc, or was freed already");
    });
}

par_status par_device_array(par_context* context, const void* data, size_t size, par_type type,
                            par_array* array) {
    return guarded(__func__, [&] {
        require_pointer("array", array);
        *array = {};
        par_array wrapped = packed_array(data, size, type);
        check_input("the array", wrapped);
        Device* device = par_context::or_default(context).route().device();
        if (device == nullptr) fail(PAR_ERROR_UNAVAILABLE, "the context has no device");
        check_space("the array", device->space);
        wrapped.space = Queue(*device, nullptr).space_of(wrapped);
        *array = wrapped;
    });
}
