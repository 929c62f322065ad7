/* What a library that is built on libpar needs to know of its own caller's arguments, before it runs
 * anything. These functions read no element. */
#ifndef PAR_INSPECT_H
#define PAR_INSPECT_H

#include "par/context.h"
#include "par/view.h"

#ifdef __cplusplus
extern "C" {
#endif

/* An algorithm that is given this context checks its arguments as usual, and runs nothing: it calls no
 * callback and writes no array. A count or an answer that it gives means nothing. The context lasts as long
 * as the process. */
PAR_API par_status par_checking_context(par_context** context);

/* An array or view, flattened to its columns. Bit k of a mask is for column k. */
typedef struct par_array_info {
    size_t struct_size; /* set by the caller to sizeof(par_array_info) */
    size_t size;        /* it may be PAR_ANY_SIZE */
    uint32_t count;     /* of the columns */
    uint32_t space;     /* of the device that any of its arrays is on, or else 0 */
    uint64_t computed;
    uint64_t permuted;
    uint64_t descending;
    /* A computed or permuted column has only its type here, and a discarded one is zeroed. */
    par_array columns[PAR_MOST_COLUMNS];
} par_array_info;

/* `name` is what an error calls the array. */
PAR_API par_status par_array_describe(par_array array, const char* name, par_array_info* info);

typedef struct par_op_info {
    size_t struct_size; /* set by the caller to sizeof(par_op_info) */
    /* An expression's text, a built-in's name such as "PAR_SUM", or "" for a callback. It lasts as long as
     * the operator. */
    const char* text;
    uint64_t values_hash; /* of the bound values and their types; the same in every process */
} par_op_info;

PAR_API par_status par_op_describe(const par_op* op, par_op_info* info);

/* How a scan or reduce accumulates each column. */
typedef struct par_fold_info {
    size_t struct_size; /* set by the caller to sizeof(par_fold_info) */
    uint32_t count;     /* of the columns */
    uint32_t has_init;  /* 1 if an init was given, or an exclusive scan starts from the identity */
    /* The PAR_OP_* code that the operator is or spells. All are 0 unless every column has one. */
    int32_t builtins[PAR_MOST_COLUMNS];
    /* Elements are converted to these, and results from them. For a PAR_BOOL output, elements first become 0
     * or 1. */
    par_type accumulators[PAR_MOST_COLUMNS];
    uint64_t init[PAR_MOST_COLUMNS]; /* a C struct of the accumulators; a record's is not copied here */
    /* A leaf of the pairwise tree has this many elements. It is a power of two, and 1 but for a callback. */
    size_t leaf_size;
} par_fold_info;

/* The arguments are those of the fold, whose sizes do not matter. `is_exclusive` is 1 for an exclusive scan.
 */
PAR_API par_status par_fold_describe(par_array in, par_array out, const par_op* op, const void* init,
                                     int32_t is_exclusive, par_fold_info* info);

#ifdef __cplusplus
}
#endif
#endif
