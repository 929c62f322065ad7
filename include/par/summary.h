/* Extremes and histograms of numbers. Extremes are those of PAR_MIN and PAR_MAX: a NaN beats any number,
 * and -0 is below +0. An output overlaps no input. */
#ifndef PAR_SUMMARY_H
#define PAR_SUMMARY_H

#include "par/array.h"
#include "par/context.h"

#ifdef __cplusplus
extern "C" {
#endif

/* out[0] = the position of the first extreme. `in` is not empty. `out` has one element, of any 32- or
 * 64-bit integer type that can hold any position. */
PAR_API par_status par_argmin(par_context* context, par_array in, par_array out);
PAR_API par_status par_argmax(par_context* context, par_array in, par_array out);

/* out[0] = the least, and out[1] = the greatest. `out` has in's type. With no elements they are the
 * identities of PAR_MIN and PAR_MAX. */
PAR_API par_status par_minmax(par_context* context, par_array in, par_array out);

/* The histograms overwrite `counts`, which has an element for each of at least one bin, of any 32- or
 * 64-bit integer type that can hold in's size. As in NumPy, a bin holds its lower edge, and the last its
 * upper edge too. NaNs, and numbers outside all bins, are not counted. */

/* Bins of one width. An integer x goes to bin (x - low) * bins / (high - low), computed exactly and rounded
 * down. Floats fall as in NumPy, between the edges b * ((high - low) / bins) + low and finally `high`, each
 * computed in f64 and rounded to in's type. `low` is below `high`, and (high - low) * bins is finite. */
PAR_API par_status par_histogram_even(par_context* context, par_array in, double low, double high,
                                      par_array counts);

/* Bin b is from edges[b] to edges[b + 1]. The edges have in's type. One that is a NaN, or below the one
 * before it, gives PAR_ERROR_INDEX. */
PAR_API par_status par_histogram_edges(par_context* context, par_array in, par_array edges, par_array counts);

/* These overwrite `sums` with the weights of each bin's numbers, added up as par_scatter_reduce does. */
PAR_API par_status par_weighted_histogram_even(par_context* context, par_array in, par_array weights,
                                               double low, double high, par_array sums);
PAR_API par_status par_weighted_histogram_edges(par_context* context, par_array in, par_array weights,
                                                par_array edges, par_array sums);

#ifdef __cplusplus
}
#endif
#endif
