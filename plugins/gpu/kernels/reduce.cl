// Each work-group reduces `share` tiles, a power of two, of the elements or else of `earlier` totals. Its total goes
// to `totals`, unless it is the only one.
PAR_KERNEL void par_reduce_tiles(par_i64 size, par_i64 share, PAR_GLOBAL const par_node* earlier,
                           PAR_GLOBAL par_node* totals PAR_OPERANDS) {
    PAR_SHARED par_node nodes[PAR_SLOT(PAR_LEAVES)];
    PAR_SHARED par_node pending[64];
    const par_i64 start = PAR_GROUP * share * PAR_TILE;
    const par_i64 tiles = par_least(share, (size - start + PAR_TILE - 1) / PAR_TILE);
    for (par_i64 tile = 0; tile < tiles; ++tile) {
        const par_i64 first = start + tile * PAR_TILE;
        const int count = (int)par_least(size - first, PAR_TILE);
        par_in items[PAR_ITEMS];
        if (!earlier) par_load_in(first, size, items PAR_OPERAND_NAMES);
        PAR_UNROLL for (int row = 0; row < PAR_ROWS; ++row) {
            const int place = PAR_PLACE(row * PAR_QUAD);
            par_node quad[PAR_QUAD];
            PAR_UNROLL for (int k = 0; k < PAR_QUAD; ++k) {
                const par_i64 i = first + (place + k);
                quad[k] = earlier ? earlier[par_least(i, size - 1)] : PAR_NODE_OF(items[row * PAR_QUAD + k], i);
            }
            if (place + 1 < count) quad[0] = PAR_JOIN(quad[0], quad[1]);
            if (place + 3 < count) quad[2] = PAR_JOIN(quad[2], quad[3]);
            nodes[PAR_SLOT(place / PAR_QUAD)] = place + 2 < count ? PAR_JOIN(quad[0], quad[2]) : quad[0];
        }
        par_build_tree(nodes PAR_OPERAND_NAMES);
        if (PAR_THREAD == 0) {
            const int is_last = tile + 1 == tiles;
            const par_node own = par_total_of(nodes, 0, (count + PAR_QUAD - 1) / PAR_QUAD PAR_OPERAND_NAMES);
            const par_node total = par_count_tile(pending, own, tile, is_last PAR_OPERAND_NAMES);
            if (is_last && totals) totals[PAR_GROUP] = total;
            if (is_last && !totals) par_finish_reduce(total PAR_OPERAND_NAMES);
        }
        PAR_BARRIER();
    }
}
