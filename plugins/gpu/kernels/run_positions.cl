// Stands in for the values of a fold by key, so that it gives each run's length or, unless `counts`, its start.
#define PAR_INIT ((par_in)0)

PAR_FUNCTION void par_load_in(par_i64 first, par_i64 size, par_in* items PAR_OPERANDS) {
    PAR_UNROLL for (int k = 0; k < PAR_ITEMS; ++k) items[k] = counts ? 1 : (par_in)(first + PAR_PLACE(k));
}

PAR_FUNCTION par_in par_combine_in(par_in a, par_in b PAR_OPERANDS) { return counts ? a + b : a; }
