/* Operators: built-ins, expressions and host callbacks. They never change, so threads may share them. */
#ifndef PAR_OP_H
#define PAR_OP_H

#include "par/array.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct par_op par_op;

enum {
    PAR_OP_SUM = 1,
    PAR_OP_PRODUCT = 2,
    PAR_OP_MIN = 3,
    PAR_OP_MAX = 4,
    PAR_OP_BIT_AND = 5,
    PAR_OP_BIT_OR = 6,
    PAR_OP_BIT_XOR = 7
};

/* A built-in takes two operands, converted to the output's type or a fold's accumulator. An unknown `which`
 * gives NULL. */
PAR_API const par_op* par_op_builtin(int32_t which);
#define PAR_SUM par_op_builtin(PAR_OP_SUM)
#define PAR_PRODUCT par_op_builtin(PAR_OP_PRODUCT)
#define PAR_MIN par_op_builtin(PAR_OP_MIN)
#define PAR_MAX par_op_builtin(PAR_OP_MAX)
#define PAR_BIT_AND par_op_builtin(PAR_OP_BIT_AND)
#define PAR_BIT_OR par_op_builtin(PAR_OP_BIT_OR)
#define PAR_BIT_XOR par_op_builtin(PAR_OP_BIT_XOR)

/* An expression such as "(x, y, a) => a * x + y". It gets its types from each call that uses it.
 * Recent texts are remembered, so parsing one again is only a look-up. */
PAR_API par_status par_op_parse(const char* text, par_op** op);

/* A new operator whose last free arguments are fixed to copies of these one-element host arrays.
 * `op` is an expression, and may be destroyed afterwards. New values of the same types compile nothing. */
PAR_API par_status par_op_bind(const par_op* op, const par_array* values, size_t count, par_op** bound);

/* A scan or reduce refuses an expression that is clearly not associative on small numbers. This gives a copy
 * that is never refused, for an operator that is associative on the program's own values. */
PAR_API par_status par_op_assume_associative(const par_op* op, par_op** assumed);

/* Host callbacks are called a block at a time, from several threads at once and in any order.
 * Blocks are packed, never empty, and valid only during the callback. A callback returns 0, or
 * any other value to end the call with PAR_ERROR_CALLBACK. It may call libpar, but must not end its thread.
 */

/* Sets out[j] from in[0][j], in[1][j], ... for j below `count`. `first` is the block's index in the
 * whole array. In a call that works in place, `out` may be one of the inputs. */
typedef int32_t (*par_map_fn)(void* user, const void* const* in, void* out, size_t first, size_t count);

/* For j below `count`, in order: *total = *total OP in[j], and then, unless `out` is NULL, out[j] = *total.
 * OP must be associative. In a scan that works in place, `out` may be `in`. */
typedef int32_t (*par_combine_fn)(void* user, void* total, const void* in, void* out, size_t count);

/* A map for transforms. A call's inputs must have exactly `in_types`, which are copied. A result that
 * is a number is converted from `out_type` to the output's type. */
PAR_API par_status par_op_map_callback(par_map_fn map, void* user, const par_type* in_types, size_t in_count,
                                       par_type out_type, par_op** op);

/* An operator for scans and reduces whose output has this type. */
PAR_API par_status par_op_combine_callback(par_combine_fn combine, void* user, par_type type, par_op** op);

/* NULL and built-ins are ignored. */
PAR_API void par_op_destroy(par_op* op);

#ifdef __cplusplus
}
#endif
#endif
