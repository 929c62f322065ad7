// Merge path: a binary search along a diagonal finds how many of the first n results come from a. One search splits
// the inputs for each tile, and another splits the tile for each thread. The inputs are `keys` and `b`.
#define PAR_RANK_OF_A(i) par_rank(par_read_keys(i PAR_OPERAND_NAMES), infinity, flip)
#define PAR_RANK_OF_B(i) par_rank(par_read_b(i PAR_OPERAND_NAMES), infinity, flip)
// A thread's elements are consecutive, so this padding avoids bank conflicts.
#define PAR_SLOT(j) ((j) + (j) / PAR_ITEMS)

PAR_KERNEL void par_split_merge(par_i64 tiles, par_i64 a_size, par_i64 b_size, PAR_GLOBAL par_i64* splits,
                                PAR_GLOBAL par_u32* has_bad_data PAR_OPERANDS) {
    const par_i64 thread = PAR_GROUP * PAR_GROUP_SIZE + PAR_THREAD;
    if (thread == 0) *has_bad_data = 0;
    for (par_i64 tile = thread; tile <= tiles; tile += PAR_GROUPS * PAR_GROUP_SIZE) {
        const par_i64 diagonal = par_least(tile * PAR_TILE, a_size + b_size);
        par_i64 low = diagonal - par_least(diagonal, b_size);
        for (par_i64 high = par_least(diagonal, a_size); low < high;) {
            const par_i64 middle = low + (high - low) / 2;
            const int a_is_first = PAR_RANK_OF_A(middle) <= PAR_RANK_OF_B(diagonal - 1 - middle);
            low = a_is_first ? middle + 1 : low;
            high = a_is_first ? high : middle;
        }
        splits[tile] = low;
    }
}

// Gives each of the thread's results the place in `ranks` that it comes from. a's `split` ranks are before b's.
PAR_FUNCTION void par_merge_ranks(PAR_LOCAL const par_keys* ranks, int split, int count, PAR_LOCAL par_u16* origins) {
    const int diagonal = (int)par_least(PAR_THREAD * PAR_ITEMS, count);
    int a = diagonal - (int)par_least(diagonal, count - split);
    for (int high = (int)par_least(diagonal, split); a < high;) {
        const int middle = (a + high) / 2;
        const int a_is_first = ranks[PAR_SLOT(middle)] <= ranks[PAR_SLOT(split + diagonal - 1 - middle)];
        a = a_is_first ? middle + 1 : a;
        high = a_is_first ? high : middle;
    }
    int b = split + diagonal - a;
    PAR_UNROLL for (int k = 0; k < PAR_ITEMS; ++k) {
        if (diagonal + k >= count) continue;
        const int takes_a = a < split && (b == count || ranks[PAR_SLOT(a)] <= ranks[PAR_SLOT(b)]);
        origins[PAR_SLOT(diagonal + k)] = (par_u16)(takes_a ? a++ : b++);
    }
}

PAR_KERNEL void par_merge_tiles(par_i64 first_tile, par_i64 a_size, par_i64 b_size, PAR_GLOBAL const par_i64* splits,
                          PAR_GLOBAL par_u32* has_bad_data PAR_OPERANDS) {
    PAR_SHARED par_keys ranks[PAR_SLOT(PAR_TILE)];
    PAR_SHARED par_u16 origins[PAR_SLOT(PAR_TILE)];
    const par_i64 tile = first_tile + PAR_GROUP;
    const par_i64 first = tile * PAR_TILE;
    const par_i64 a_first = splits[tile];
    const par_i64 b_first = first - a_first;
    // Only keys that are out of order give splits that cross.
    const par_i64 from_a = splits[tile + 1] - a_first;
    const int crosses = from_a < 0 || from_a > par_least(a_size + b_size - first, PAR_TILE);
    const int count = crosses ? 0 : (int)par_least(a_size + b_size - first, PAR_TILE);
    const int split = crosses ? 0 : (int)from_a;
    PAR_UNROLL for (int k = 0; k < PAR_ITEMS; ++k) {
        const int j = k * PAR_GROUP_SIZE + PAR_THREAD;
        if (j < count) ranks[PAR_SLOT(j)] = j < split ? PAR_RANK_OF_A(a_first + j) : PAR_RANK_OF_B(b_first + j - split);
    }
    PAR_BARRIER();
    int is_bad = crosses;
    if (PAR_THREAD == 0 && split != 0 && a_first != 0) is_bad |= ranks[0] < PAR_RANK_OF_A(a_first - 1);
    if (PAR_THREAD == 0 && split != count && b_first != 0) is_bad |= ranks[PAR_SLOT(split)] < PAR_RANK_OF_B(b_first - 1);
    for (int j = PAR_THREAD + 1; j < count; j += PAR_GROUP_SIZE)
        is_bad |= j != split && ranks[PAR_SLOT(j)] < ranks[PAR_SLOT(j - 1)];
    if (is_bad) *has_bad_data = 1;
    par_merge_ranks(ranks, split, count, origins);
    PAR_BARRIER();
    // A rank does not keep a zero's or a NaN's bits, so the keys are read again, from the cache. All are read before
    // any is written, so that the loads overlap.
    par_keys keys[PAR_ITEMS];
#if PAR_HAS_VALUES
    par_a_values values[PAR_ITEMS];
#endif
    PAR_UNROLL for (int k = 0; k < PAR_ITEMS; ++k) {
        const int j = k * PAR_GROUP_SIZE + PAR_THREAD;
        if (j >= count) continue;
        const int origin = origins[PAR_SLOT(j)];
        const par_i64 i = origin < split ? a_first + origin : b_first + origin - split;
        keys[k] = origin < split ? par_read_keys(i PAR_OPERAND_NAMES) : par_read_b(i PAR_OPERAND_NAMES);
#if PAR_HAS_VALUES
        values[k] = origin < split ? par_read_a_values(i PAR_OPERAND_NAMES) : par_read_b_values(i PAR_OPERAND_NAMES);
#endif
    }
    PAR_UNROLL for (int k = 0; k < PAR_ITEMS; ++k) {
        const int j = k * PAR_GROUP_SIZE + PAR_THREAD;
        if (j >= count) continue;
        par_write_out(first + j, keys[k] PAR_OPERAND_NAMES);
#if PAR_HAS_VALUES
        const int origin = origins[PAR_SLOT(j)];
        if (origin < split) par_put_a_values(first + j, a_first + origin, values[k] PAR_OPERAND_NAMES);
        if (origin >= split) par_put_b_values(first + j, b_first + origin - split, values[k] PAR_OPERAND_NAMES);
#endif
    }
}
