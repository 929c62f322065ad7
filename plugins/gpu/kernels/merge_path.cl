// Merge path: a binary search along a diagonal finds how many of the first n results come from a. One search splits
// the inputs for each tile, and another splits the tile for each thread. The inputs are `keys` and `b`.
#define PAR_RANK_OF_A(i) par_rank(par_read_keys(i PAR_OPERAND_NAMES), infinity, flip)
#define PAR_RANK_OF_B(i) par_rank(par_read_b(i PAR_OPERAND_NAMES), infinity, flip)
// A thread's elements are consecutive, so this padding avoids bank conflicts.
#define PAR_PADDED(j) ((j) + (j) / PAR_ITEMS)

PAR_FUNCTION par_i64 par_split_inputs(par_i64 diagonal, par_i64 a_size, par_i64 b_size PAR_OPERANDS) {
    par_i64 low = diagonal - par_least(diagonal, b_size);
    for (par_i64 high = par_least(diagonal, a_size); low < high;) {
        const par_i64 middle = low + (high - low) / 2;
        const int a_is_first = PAR_RANK_OF_A(middle) <= PAR_RANK_OF_B(diagonal - 1 - middle);
        low = a_is_first ? middle + 1 : low;
        high = a_is_first ? high : middle;
    }
    return low;
}

// A tile's `count` ranks are in local memory, and the first `split` of them are a's.
typedef struct {
    par_i64 a_first;
    par_i64 b_first;
    int split;
    int count;
} par_parts;

// Loads the tile's ranks, and checks their order.
PAR_FUNCTION par_parts par_load_parts(par_i64 tile, par_i64 size, PAR_GLOBAL const par_i64* splits,
                                      PAR_LOCAL par_keys* ranks, PAR_GLOBAL par_u32* has_bad_data PAR_OPERANDS) {
    const par_i64 count = par_least(size - tile * PAR_TILE, PAR_TILE);
    const par_i64 from_a = splits[tile + 1] - splits[tile];
    // Only keys that are out of order give splits that cross.
    int is_bad = from_a < 0 || from_a > count;
    par_parts parts;
    parts.a_first = splits[tile];
    parts.b_first = tile * PAR_TILE - parts.a_first;
    parts.split = is_bad ? 0 : (int)from_a;
    parts.count = is_bad ? 0 : (int)count;
    PAR_UNROLL for (int k = 0; k < PAR_ITEMS; ++k) {
        const int j = k * PAR_GROUP_SIZE + PAR_THREAD;
        if (j >= parts.count) continue;
        ranks[PAR_PADDED(j)] =
            j < parts.split ? PAR_RANK_OF_A(parts.a_first + j) : PAR_RANK_OF_B(parts.b_first + j - parts.split);
    }
    PAR_BARRIER();
    if (PAR_THREAD == 0 && parts.split != 0 && parts.a_first != 0)
        is_bad |= ranks[0] < PAR_RANK_OF_A(parts.a_first - 1);
    if (PAR_THREAD == 0 && parts.split != parts.count && parts.b_first != 0)
        is_bad |= ranks[PAR_PADDED(parts.split)] < PAR_RANK_OF_B(parts.b_first - 1);
    for (int j = PAR_THREAD + 1; j < parts.count; j += PAR_GROUP_SIZE)
        is_bad |= j != parts.split && ranks[PAR_PADDED(j)] < ranks[PAR_PADDED(j - 1)];
    if (is_bad) *has_bad_data = 1;
    return parts;
}

// Gives how many of the tile's first `diagonal` results are a's.
PAR_FUNCTION int par_split_tile(PAR_LOCAL const par_keys* ranks, par_parts parts, int diagonal) {
    int low = diagonal - (int)par_least(diagonal, parts.count - parts.split);
    for (int high = (int)par_least(diagonal, parts.split); low < high;) {
        const int middle = (low + high) / 2;
        const int a_is_first = ranks[PAR_PADDED(middle)] <= ranks[PAR_PADDED(parts.split + diagonal - 1 - middle)];
        low = a_is_first ? middle + 1 : low;
        high = a_is_first ? high : middle;
    }
    return low;
}

// `a` and `b` are the places in `ranks` of each side's next key.
PAR_FUNCTION int par_takes_a(PAR_LOCAL const par_keys* ranks, par_parts parts, int a, int b) {
    return a < parts.split && (b == parts.count || ranks[PAR_PADDED(a)] <= ranks[PAR_PADDED(b)]);
}

// A rank does not keep a zero's or a NaN's bits, so a key is read again, from the cache.
PAR_FUNCTION par_keys par_key_from(par_parts parts, int origin PAR_OPERANDS) {
    return origin < parts.split ? par_read_keys(parts.a_first + origin PAR_OPERAND_NAMES)
                                : par_read_b(parts.b_first + origin - parts.split PAR_OPERAND_NAMES);
}
