// Each thread searches for a quad of needles in step, so that their loads overlap.
PAR_KERNEL void par_search(par_i64 first_tile, par_i64 size, par_i64 sorted_size, par_i64 is_upper, PAR_GLOBAL char* out,
                           par_i64 out_stride, par_i64 out_bytes PAR_OPERANDS) {
    const par_i64 first = (first_tile + PAR_GROUP) * PAR_TILE;
    par_keys wanted[PAR_ITEMS];
    par_i64 passed[PAR_ITEMS];
    par_load_needles(first, size, wanted PAR_OPERAND_NAMES);
    PAR_UNROLL for (int k = 0; k < PAR_ITEMS; ++k) {
        wanted[k] = par_rank(wanted[k], infinity, flip);
        passed[k] = 0;
    }
    for (par_i64 left = sorted_size; left != 0; left /= 2) {
        PAR_UNROLL for (int k = 0; k < PAR_ITEMS; ++k) {
            const par_i64 next = passed[k] + (left + 1) / 2;
            const par_keys rank = par_rank(par_read_keys(next - 1 PAR_OPERAND_NAMES), infinity, flip);
            if (rank < wanted[k] || (is_upper && rank == wanted[k])) passed[k] = next;
        }
    }
    PAR_UNROLL for (int k = 0; k < PAR_ITEMS; ++k) {
        const par_i64 i = first + PAR_PLACE(k);
        if (i < size) par_store_word(out + i * out_stride, out_bytes, passed[k]);
    }
}
