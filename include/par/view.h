/* Views: tuples of columns, and columns that are computed as they are read. Any algorithm takes one in place
 * of an array. docs/views.md has the rules. */
#ifndef PAR_VIEW_H
#define PAR_VIEW_H

#include "par/op.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The size of a view that takes its size from the columns or operands beside it. */
#define PAR_ANY_SIZE SIZE_MAX

enum { PAR_MOST_COLUMNS = 64, PAR_DEEPEST_VIEW = 32 };

/* Zero the fields that you do not use. A view is one of these:
 *   a zip       `columns` side by side. In an output, a zeroed par_array among them is a discarded column.
 *   a map       map(columns...), with a column for each result. It is read-only.
 *   indices     neither columns nor a map: first, first + 1, ..., as i64 or else as types[0].
 *   a constant  `constant` in every element.
 * With `indices`, element j is then element indices[j] of that. */
typedef struct par_view {
    size_t struct_size;
    const par_array* columns; /* those that are views themselves stand for all their columns */
    size_t count;
    const par_op* map;
    const par_type* types; /* of the computed columns; with none, those that the expression gives */
    size_t type_count;
    size_t first;         /* what `i` starts at */
    size_t size;          /* where no column gives it; it may be PAR_ANY_SIZE */
    uint64_t descending;  /* as keys: bit k turns column k's order round */
    const void* constant; /* a host pointer to a C struct of numbers, whose members have `types` */
    par_array indices;    /* integers of any type; one that is out of range gives PAR_ERROR_INDEX */
} par_view;

/* The view and all that it points to need only last until the call that takes this array returns. */
PAR_API par_array par_view_array(const par_view* view);

#ifdef __cplusplus
}
#endif
#endif
