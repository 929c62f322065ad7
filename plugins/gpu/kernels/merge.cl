// A stable merge, on merge_path.cl.
PAR_KERNEL void par_split_merge(par_i64 tiles, par_i64 a_size, par_i64 b_size, PAR_GLOBAL par_i64* splits,
                                PAR_GLOBAL par_u32* has_bad_data PAR_OPERANDS) {
    const par_i64 thread = PAR_GROUP * PAR_GROUP_SIZE + PAR_THREAD;
    if (thread == 0) *has_bad_data = 0;
    for (par_i64 tile = thread; tile <= tiles; tile += PAR_GROUPS * PAR_GROUP_SIZE)
        splits[tile] = par_split_inputs(par_least(tile * PAR_TILE, a_size + b_size), a_size, b_size PAR_OPERAND_NAMES);
}

PAR_KERNEL void par_merge_tiles(par_i64 first_tile, par_i64 a_size, par_i64 b_size, PAR_GLOBAL const par_i64* splits,
                                PAR_GLOBAL par_u32* has_bad_data PAR_OPERANDS) {
    PAR_SHARED par_keys ranks[PAR_PADDED(PAR_TILE)];
    // Each result comes from this place in `ranks`.
    PAR_SHARED par_u16 origins[PAR_PADDED(PAR_TILE)];
    const par_i64 tile = first_tile + PAR_GROUP;
    const par_parts parts = par_load_parts(tile, a_size + b_size, splits, ranks, has_bad_data PAR_OPERAND_NAMES);
    const int diagonal = (int)par_least(PAR_THREAD * PAR_ITEMS, parts.count);
    int a = par_split_tile(ranks, parts, diagonal);
    int b = parts.split + diagonal - a;
    PAR_UNROLL for (int k = 0; k < PAR_ITEMS; ++k) {
        if (diagonal + k >= parts.count) continue;
        origins[PAR_PADDED(diagonal + k)] = (par_u16)(par_takes_a(ranks, parts, a, b) ? a++ : b++);
    }
    PAR_BARRIER();
    // All are read before any is written, so that the loads overlap.
    par_keys keys[PAR_ITEMS];
#if PAR_HAS_VALUES
    par_a_values values[PAR_ITEMS];
#endif
    PAR_UNROLL for (int k = 0; k < PAR_ITEMS; ++k) {
        const int j = k * PAR_GROUP_SIZE + PAR_THREAD;
        if (j >= parts.count) continue;
        const int origin = origins[PAR_PADDED(j)];
        keys[k] = par_key_from(parts, origin PAR_OPERAND_NAMES);
#if PAR_HAS_VALUES
        values[k] = origin < parts.split ? par_read_a_values(parts.a_first + origin PAR_OPERAND_NAMES)
                                         : par_read_b_values(parts.b_first + origin - parts.split PAR_OPERAND_NAMES);
#endif
    }
    PAR_UNROLL for (int k = 0; k < PAR_ITEMS; ++k) {
        const int j = k * PAR_GROUP_SIZE + PAR_THREAD;
        if (j >= parts.count) continue;
        const par_i64 to = tile * PAR_TILE + j;
        par_write_out(to, keys[k] PAR_OPERAND_NAMES);
#if PAR_HAS_VALUES
        const int origin = origins[PAR_PADDED(j)];
        if (origin < parts.split) par_put_a_values(to, parts.a_first + origin, values[k] PAR_OPERAND_NAMES);
        if (origin >= parts.split)
            par_put_b_values(to, parts.b_first + origin - parts.split, values[k] PAR_OPERAND_NAMES);
#endif
    }
}
