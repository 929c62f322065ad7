// Gives a bit for each of the thread's items. It is set where a run of equal keys starts or, with PAR_HAS_FLAGS,
// where `keys` is not 0.
PAR_FUNCTION int par_load_marks(par_i64 first, par_i64 size PAR_OPERANDS) {
    par_keys keys[PAR_ITEMS];
    par_load_keys(first, size, keys PAR_OPERAND_NAMES);
    int marks = 0;
    PAR_UNROLL for (int k = 0; k < PAR_ITEMS; ++k) {
        const par_i64 i = first + PAR_PLACE(k);
#if PAR_HAS_FLAGS
        const int is_marked = keys[k] != 0;
#else
        const par_keys before =
            k % PAR_QUAD != 0 ? keys[k - 1] : par_read_keys(par_clamp(i - 1, 0, size - 1) PAR_OPERAND_NAMES);
        const int is_marked = i == 0 || par_rank(before, infinity, flip) != par_rank(keys[k], infinity, flip);
#endif
        marks |= (is_marked && i < size) << k;
    }
    return marks;
}
