#include "par/memory.h"

#include "api/checks.h"
#include "host/allocations.h"
#include "routing/context.h"
#include "routing/submit.h"
#include "support/arrays.h"

using namespace libpar;

par_status par_alloc(par_context* context, size_t size, par_type type, par_array* array) {
    return guarded(__func__, [&] {
        require_pointer("array", array);
        *array = {};
        check_type("the array", type);
        if (size > PTRDIFF_MAX / size_of(type))
            fail(PAR_ERROR_MEMORY, size, " elements of ", type_name(type), " overflow an address");
        par_context::or_default(context).route();
        *array = packed_array(size == 0 ? nullptr : host::allocate(size * size_of(type)), size, type);
    });
}

par_status par_free(par_context* /*context*/, par_array array) {
    return guarded(__func__, [&] {
        if (array.data == nullptr) return;
        if (array.space != 0) reject("array is in space ", array.space, ", which names no device");
        if (!host::deallocate(array.data))
            reject("array's data did not come from par_alloc, or was freed already");
    });
}

par_status par_copy(par_context* context, par_array in, par_array out) {
    const std::string_view call = __func__;
    return guarded(call, [&] {
        check_input("in", in);
        check_output("out", out);
        require_size("out", out, "in", in.size);
        if (in.type != out.type)
            reject("in is ", type_name(in.type), ", but out is ", type_name(out.type),
                   "; par_transform converts");
        require_disjoint_or_same("in", in, out);
        submit(context, {.algorithm = Algorithm::kCopy,
                         .call = call,
                         .size = in.size,
                         .inputs = {&in, 1},
                         .outputs = {&out, 1}});
    });
}
