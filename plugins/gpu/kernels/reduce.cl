// Writes each tile's total, after `init` if it is to be used.
PAR_KERNEL void par_reduce_tiles(par_i64 first_tile, par_i64 size, PAR_GLOBAL const PAR_RESULT* totals,
                                 PAR_GLOBAL PAR_RESULT* out, par_i64 has_init, PAR_RESULT init PAR_OPERANDS) {
    PAR_SHARED PAR_RESULT slots[PAR_SLOT(PAR_TILE)];
    PAR_SHARED PAR_RESULT nodes[PAR_GROUP_SIZE];
    PAR_RESULT own[PAR_ITEMS];
    const par_i64 tile = first_tile + PAR_GROUP;
    const int count = par_tile_size(tile, size);
    par_load_tile(tile * PAR_TILE, count, totals, slots, own PAR_OPERAND_NAMES);
    par_build_tree(count, own, nodes PAR_OPERAND_NAMES);

    if (PAR_THREAD == 0) {
        const PAR_RESULT total = nodes[PAR_GROUP_SIZE - 1];
        out[tile] = has_init ? PAR_COMBINE(init, total) : total;
    }
}
