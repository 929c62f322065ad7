/* Memory that follows the context's backend. */
#ifndef PAR_MEMORY_H
#define PAR_MEMORY_H

#include "par/array.h"
#include "par/context.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A packed, uninitialised array on the context's device, or in host memory if it has none.
 * It outlives the context. After a failure `*array` is zeroed. */
PAR_API par_status par_alloc(par_context* context, size_t size, par_type type, par_array* array);

/* As par_alloc, but always in host memory. If the context's device can, it page-locks the array, which it
 * then copies with no staging. The array stays usable if that device is lost. */
PAR_API par_status par_alloc_pinned(par_context* context, size_t size, par_type type, par_array* array);

/* A temporary in host memory, lent from the context's scratch. Unlike par_alloc's, its pages have often been
 * faulted in already, and par_free leaves them to the next call. Free it before the context is destroyed. */
PAR_API par_status par_alloc_scratch(par_context* context, size_t size, par_type type, par_array* array);

/* Looks only at `data` and `space`. A NULL pointer is ignored; one that none of those gave is an error. */
PAR_API par_status par_free(par_context* context, par_array array);

/* A view of device or managed memory that the caller got from the runtime of the context's device.
 * With no such device, it gives PAR_ERROR_UNAVAILABLE. After a failure `*array` is zeroed. */
PAR_API par_status par_device_array(par_context* context, const void* data, size_t size, par_type type,
                                    par_array* array);

/* Copies between arrays of one size and type, in any spaces and with any strides. They must not overlap. */
PAR_API par_status par_copy(par_context* context, par_array in, par_array out);

#ifdef __cplusplus
}
#endif
#endif
