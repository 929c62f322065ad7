/* Arrays are plain views, passed by value. They own nothing. */
#ifndef PAR_ARRAY_H
#define PAR_ARRAY_H

#include "par/status.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef uint32_t par_type; /* 0 and the unlisted codes are reserved */
enum {
    PAR_I8 = 1,
    PAR_U8 = 2,
    PAR_I16 = 3,
    PAR_U16 = 4,
    PAR_I32 = 5,
    PAR_U32 = 6,
    PAR_I64 = 7,
    PAR_U64 = 8,
    PAR_F32 = 9,
    PAR_F64 = 10,
    PAR_F16 = 11,  /* IEEE binary16; computed in f32, and rounded to nearest when it is stored */
    PAR_BF16 = 12, /* the upper half of an f32; likewise */
    PAR_BOOL = 13, /* a byte that is 0 or 1; a result that is not 0 is stored as 1 */
    PAR_VIEW = 14  /* only from par_view_array */
};
/* 1 to 2^24 - 1 opaque bytes, which libpar moves but never interprets. Any other size gives a type that every
 * call rejects. `bytes` is evaluated twice. */
#define PAR_RECORD(bytes) ((par_type)(0x80000000u | (((bytes) + 0ull) >> 24 ? 0x7fffffffu : (bytes) + 0ull)))

/* For a number type, `data` and `stride` are multiples of its size; records need no alignment.
 * An empty array may have a NULL pointer. This struct never grows. */
typedef struct par_array {
    void* data;       /* the first element; an address on every backend, so it may be offset */
    size_t size;      /* elements */
    ptrdiff_t stride; /* bytes from one element to the next, negative too; 0 means packed */
    par_type type;
    uint32_t space; /* 0 is host memory; any other value names one device of one backend */
} par_array;

/* The bytes in one element, or 0 if `type` is not a type. */
PAR_API size_t par_type_size(par_type type);

/* A packed array in host memory. libpar writes to it only where it is passed as an output. */
PAR_API par_array par_host_array(const void* data, size_t size, par_type type);

/* Out of range, or of a view, these three give an array that every call rejects. */

/* `size` elements from `first` on. */
PAR_API par_array par_slice(par_array array, size_t first, size_t size);

/* The member at byte `offset` of each element. */
PAR_API par_array par_field(par_array records, size_t offset, par_type type);

/* Elements 0, step, 2 * step and so on. `step` is not 0. */
PAR_API par_array par_strided(par_array array, size_t step);

#ifdef __cplusplus
}
#endif
#endif
