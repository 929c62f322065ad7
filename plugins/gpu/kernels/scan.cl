// The prefix of n elements is that of n - b, combined with the tree's total of the last b, where b is
// the lowest bit of n. `tile_prefixes` is the inclusive scan of the tiles' totals, or null for one tile.
PAR_KERNEL void par_scan_tiles(par_i64 first_tile, par_i64 size, PAR_GLOBAL const PAR_RESULT* totals,
                               PAR_GLOBAL const PAR_RESULT* tile_prefixes, PAR_GLOBAL char* out,
                               par_i64 out_stride, par_i64 is_inclusive, par_i64 has_init,
                               PAR_RESULT init PAR_OPERANDS) {
    PAR_SHARED PAR_RESULT slots[PAR_SLOT(PAR_TILE) + 1];
    PAR_SHARED PAR_RESULT nodes[PAR_GROUP_SIZE];
    PAR_RESULT own[PAR_ITEMS];
    const int thread = PAR_THREAD;
    const par_i64 tile = first_tile + PAR_GROUP;
    const int count = par_tile_size(tile, size);
    par_load_tile(tile * PAR_TILE, count, totals, slots, own PAR_OPERAND_NAMES);
    par_build_tree(count, own, nodes PAR_OPERAND_NAMES);

    // prefixes[k] is the exclusive prefix of the thread's element k.
    PAR_RESULT prefixes[PAR_ITEMS];
    prefixes[0] = tile != 0 ? tile_prefixes[tile - 1] : init;
    int has_prefix = tile != 0 || has_init;
    if (thread == 0) {
        const PAR_RESULT total = nodes[PAR_GROUP_SIZE - 1];
        slots[PAR_SLOT(PAR_TILE)] = tile_prefixes ? tile_prefixes[tile]
                                    : has_prefix  ? PAR_COMBINE(prefixes[0], total)
                                                  : total;
    }
    for (int bit = PAR_GROUP_SIZE / 2; bit != 0; bit /= 2) {
        if ((thread & bit) == 0) continue;
        const PAR_RESULT total = nodes[(thread & -bit) - 1];
        prefixes[0] = has_prefix ? PAR_COMBINE(prefixes[0], total) : total;
        has_prefix = 1;
    }
    PAR_UNROLL for (int k = 1; k < PAR_ITEMS; ++k) {
        const int before = k & (k - 1);
        prefixes[k] = before != 0 || has_prefix ? PAR_COMBINE(prefixes[before], own[k - 1]) : own[k - 1];
    }

    PAR_UNROLL for (int k = 0; k < PAR_ITEMS; ++k) slots[PAR_SLOT(thread * PAR_ITEMS + k)] = prefixes[k];
    PAR_BARRIER();
    PAR_UNROLL for (int k = 0; k < PAR_ITEMS; ++k) {
        const int j = k * PAR_GROUP_SIZE + thread;
        if (j < count) {
            *(PAR_GLOBAL PAR_RESULT*)(out + (tile * PAR_TILE + j) * out_stride) =
                slots[PAR_SLOT(j + (int)is_inclusive)];
        }
    }
}
