// Sklansky's scan, for sums and products of floats. An element gets the total of one node for each set bit of its
// position, from the lowest bit up, so each result is the pairwise total of the elements so far.

// Replaces each tile of `totals` with its up-sweep, and writes the tiles' own totals unless `out` is null.
PAR_KERNEL void par_sweep_tiles(par_i64 first_tile, par_i64 size, PAR_GLOBAL PAR_RESULT* totals,
                                PAR_GLOBAL PAR_RESULT* out PAR_OPERANDS) {
    PAR_SHARED PAR_RESULT slots[PAR_SLOT(PAR_TILE)];
    PAR_SHARED PAR_RESULT nodes[PAR_GROUP_SIZE];
    PAR_RESULT own[PAR_ITEMS];
    const int thread = PAR_THREAD;
    const par_i64 tile = first_tile + PAR_GROUP;
    const int count = par_tile_size(tile, size);
    par_load_tile(tile * PAR_TILE, count, totals, slots, own PAR_OPERAND_NAMES);
    par_build_tree(count, own, nodes PAR_OPERAND_NAMES);

    own[PAR_ITEMS - 1] = nodes[thread];
    PAR_UNROLL for (int k = 0; k < PAR_ITEMS; ++k) {
        const int j = thread * PAR_ITEMS + k;
        if (j < count) totals[tile * PAR_TILE + j] = own[k];
    }
    if (thread == 0 && out) out[tile] = nodes[PAR_GROUP_SIZE - 1];
}

PAR_FUNCTION void par_prepend(PAR_RESULT total, PAR_RESULT* own PAR_OPERANDS) {
    PAR_UNROLL for (int k = 0; k < PAR_ITEMS; ++k) own[k] = PAR_COMBINE(total, own[k]);
}

// `sweeps` has the up-swept totals of the tiles, and then each level above them. Without an init, pass `neutral`.
PAR_KERNEL void par_scan_totals(par_i64 first_tile, par_i64 size, PAR_GLOBAL const PAR_RESULT* sweeps,
                                PAR_GLOBAL char* out, par_i64 out_stride, par_i64 is_inclusive,
                                PAR_RESULT neutral, PAR_RESULT init PAR_OPERANDS) {
    PAR_SHARED PAR_RESULT slots[PAR_SLOT(PAR_TILE)];
    PAR_SHARED PAR_RESULT nodes[PAR_GROUP_SIZE];
    PAR_RESULT tree[PAR_ITEMS];
    PAR_RESULT own[PAR_ITEMS];
    const int thread = PAR_THREAD;
    const par_i64 tile = first_tile + PAR_GROUP;
    const int count = par_tile_size(tile, size);
    par_load_tile(tile * PAR_TILE, count, 0, slots, tree PAR_OPERAND_NAMES);  // NOLINT(*-use-nullptr): this is C
    PAR_UNROLL for (int k = 0; k < PAR_ITEMS; ++k) own[k] = is_inclusive ? tree[k] : neutral;
    par_build_tree(count, tree, nodes PAR_OPERAND_NAMES);

    PAR_UNROLL for (int k = 1; k < PAR_ITEMS; ++k) {
        PAR_UNROLL for (int bit = 1; bit < PAR_ITEMS; bit *= 2) {
            if ((k & bit) != 0) own[k] = PAR_COMBINE(tree[(k & -bit) - 1], own[k]);
        }
    }
    for (int bits = thread; bits != 0; bits &= bits - 1) par_prepend(nodes[bits - 1], own PAR_OPERAND_NAMES);
    par_i64 level_size = size;
    for (par_i64 place = tile; place != 0; place /= PAR_TILE) {
        const par_i64 first = place - place % PAR_TILE;
        for (int bits = (int)(place - first); bits != 0; bits &= bits - 1)
            par_prepend(sweeps[first + bits - 1], own PAR_OPERAND_NAMES);
        level_size = (level_size + PAR_TILE - 1) / PAR_TILE;
        sweeps += level_size;
    }
    par_prepend(init, own PAR_OPERAND_NAMES);

    PAR_UNROLL for (int k = 0; k < PAR_ITEMS; ++k) slots[PAR_SLOT(thread * PAR_ITEMS + k)] = own[k];
    PAR_BARRIER();
    PAR_UNROLL for (int k = 0; k < PAR_ITEMS; ++k) {
        const int j = k * PAR_GROUP_SIZE + thread;
        if (j < count) *(PAR_GLOBAL PAR_RESULT*)(out + (tile * PAR_TILE + j) * out_stride) = slots[PAR_SLOT(j)];
    }
}
