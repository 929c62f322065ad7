PAR_KERNEL void par_transform_tiles(par_i64 first_tile, par_i64 size PAR_OPERANDS) {
    const par_i64 first = (first_tile + PAR_GROUP) * PAR_TILE;
    par_in items[PAR_ITEMS];
#ifdef PAR_CONSTANT
    PAR_UNROLL for (int k = 0; k < PAR_ITEMS; ++k) items[k] = PAR_CONSTANT;
#else
    par_load_in(first, size, items PAR_OPERAND_NAMES);
#endif
    par_store_out(first, size, items PAR_OPERAND_NAMES);
}
