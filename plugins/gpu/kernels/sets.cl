// Set operations: a merge that keeps some of its results. The n-th of one side's equal keys is paired if the other
// side has at least n of them, which one read shows once it is known where their runs start.

// These are PAR_KEEP_* of par/plugin.h.
#define PAR_KEEPS_PAIRED 1
#define PAR_KEEPS_REST_OF_A 2
#define PAR_KEEPS_REST_OF_B 4

// For each tile, `starts` gets the lower bounds of its first key in a and in b. This also zeroes the board, and the
// verdict before it.
PAR_KERNEL void par_split_sets(par_i64 tiles, PAR_GLOBAL par_u64* zeroed, par_i64 zeroed_words, par_i64 a_size,
                               par_i64 b_size, PAR_GLOBAL par_i64* splits, PAR_GLOBAL par_i64* starts PAR_OPERANDS) {
    const par_i64 thread = PAR_GROUP * PAR_GROUP_SIZE + PAR_THREAD;
    for (par_i64 k = thread; k < zeroed_words; k += PAR_GROUPS * PAR_GROUP_SIZE) zeroed[k] = 0;
    for (par_i64 tile = thread; tile <= tiles; tile += PAR_GROUPS * PAR_GROUP_SIZE) {
        const par_i64 diagonal = par_least(tile * PAR_TILE, a_size + b_size);
        const par_i64 a = splits[tile] = par_split_inputs(diagonal, a_size, b_size PAR_OPERAND_NAMES);
        if (tile == tiles) continue;
        const par_keys of_a = a < a_size ? PAR_RANK_OF_A(a) : PAR_HIGHEST_RANK;
        const par_keys of_b = diagonal - a < b_size ? PAR_RANK_OF_B(diagonal - a) : PAR_HIGHEST_RANK;
        const par_keys first = of_a < of_b ? of_a : of_b;
        for (int side = 0; side < 2; ++side) {
            par_i64 low = 0;
            for (par_i64 high = side == 0 ? a : diagonal - a; low < high;) {
                const par_i64 middle = low + (high - low) / 2;
                const int is_below = (side == 0 ? PAR_RANK_OF_A(middle) : PAR_RANK_OF_B(middle)) < first;
                low = is_below ? middle + 1 : low;
                high = is_below ? high : middle;
            }
            starts[2 * tile + side] = low;
        }
    }
}

PAR_FUNCTION int par_lower_bound_in_tile(PAR_LOCAL const par_keys* ranks, int low, int high, par_keys rank) {
    while (low < high) {
        const int middle = (low + high) / 2;
        const int is_below = ranks[PAR_PADDED(middle)] < rank;
        low = is_below ? middle + 1 : low;
        high = is_below ? high : middle;
    }
    return low;
}

// Whether one side's key number `i` has this rank. That key is nearly always in the tile.
PAR_FUNCTION int par_has_rank_at(PAR_LOCAL const par_keys* ranks, par_parts parts, int in_b, par_i64 i, par_i64 size,
                                 par_keys rank PAR_OPERANDS) {
    const par_i64 j = i - (in_b ? parts.b_first : parts.a_first);
    if (j >= 0 && j < (in_b ? parts.count - parts.split : parts.split))
        return ranks[PAR_PADDED((int)j + (in_b ? parts.split : 0))] == rank;
    return i >= 0 && i < size && (in_b ? PAR_RANK_OF_B(i) : PAR_RANK_OF_A(i)) == rank;
}

// `verdicts` has the count, and then the flag for bad data.
PAR_KERNEL void par_merge_sets(par_i64 first_tile, par_i64 pass, PAR_GLOBAL par_u64* board, par_i64 keeps, par_i64 room,
                               PAR_GLOBAL par_u64* verdicts, par_i64 a_size, par_i64 b_size,
                               PAR_GLOBAL const par_i64* splits, PAR_GLOBAL const par_i64* starts PAR_OPERANDS) {
    PAR_SHARED par_keys ranks[PAR_PADDED(PAR_TILE)];
    PAR_SHARED par_u16 origins[PAR_TILE];
    PAR_SHARED par_node nodes[PAR_SLOT(PAR_LEAVES)];
    PAR_SHARED par_node blocks[PAR_LEVELS];
    PAR_SHARED par_i64 ticket;
    const par_i64 tile = par_take_tile(board, pass, first_tile, &ticket);
    const par_parts parts = par_load_parts(tile, a_size + b_size, splits, ranks,
                                           (PAR_GLOBAL par_u32*)(verdicts + 1) PAR_OPERAND_NAMES);
    const int diagonal = (int)par_least(PAR_THREAD * PAR_ITEMS, parts.count);
    const int first_a = par_split_tile(ranks, parts, diagonal);
    int a = first_a;
    int b = parts.split + diagonal - a;

    // A key's partner is this much further on in b than it is in a.
    par_i64 shift = 0;
    par_keys run = 0;
    if (diagonal < parts.count) {
        run = ranks[PAR_PADDED(par_takes_a(ranks, parts, a, b) ? a : b)];
        const int a_start = par_lower_bound_in_tile(ranks, 0, a, run);
        const int b_start = par_lower_bound_in_tile(ranks, parts.split, b, run) - parts.split;
        shift = a_start + b_start == 0 ? starts[2 * tile + 1] - starts[2 * tile]
                                       : parts.b_first + b_start - parts.a_first - a_start;
    }
    int from_a = 0;
    int marks = 0;
    PAR_UNROLL for (int k = 0; k < PAR_ITEMS; ++k) {
        if (diagonal + k >= parts.count) continue;
        const par_i64 in_a = parts.a_first + a;
        const par_i64 in_b = parts.b_first + b - parts.split;
        const int takes_a = par_takes_a(ranks, parts, a, b);
        const par_keys rank = ranks[PAR_PADDED(takes_a ? a : b)];
        shift = rank != run ? in_b - in_a : shift;
        run = rank;
        const int is_paired = par_has_rank_at(ranks, parts, takes_a, takes_a ? in_a + shift : in_b - shift,
                                              takes_a ? b_size : a_size, rank PAR_OPERAND_NAMES);
        const int kind = is_paired ? takes_a * PAR_KEEPS_PAIRED : takes_a ? PAR_KEEPS_REST_OF_A : PAR_KEEPS_REST_OF_B;
        marks |= ((kind & (int)keeps) != 0) << k;
        from_a |= takes_a << k;
        a += takes_a;
        b += !takes_a;
    }
    PAR_UNROLL for (int row = 0; row < PAR_ROWS; ++row)
        nodes[PAR_SLOT(PAR_THREAD * PAR_ROWS + row)] = PAR_POPCOUNT((par_u64)(marks >> row * PAR_QUAD & 15));
    par_share_tile(board, pass, tile, nodes, blocks PAR_OPERAND_NAMES);
    if (pass == PAR_FIRST_PASS) return;

    // The kept keys' origins are packed in local memory, so that the stores coalesce.
    const par_prefix none = par_prefix_from(0, 1);
    int place = (int)par_append_leaves(none, nodes, 0, PAR_THREAD * PAR_ROWS PAR_OPERAND_NAMES).value;
    a = first_a;
    b = parts.split + diagonal - a;
    PAR_UNROLL for (int k = 0; k < PAR_ITEMS; ++k) {
        const int origin = from_a >> k & 1 ? a++ : b++;
        if (marks >> k & 1) origins[place++] = (par_u16)origin;
    }
    PAR_BARRIER();
    const par_i64 before = par_append_blocks(none, blocks, tile PAR_OPERAND_NAMES).value;
    const int kept = (int)nodes[PAR_SLOT(PAR_LEAVES - 1)];
    if ((tile + 1) * PAR_TILE >= a_size + b_size && PAR_THREAD == 0) verdicts[0] = before + kept;
    for (int j = PAR_THREAD; j < kept && before + j < room; j += PAR_GROUP_SIZE)
        par_write_out(before + j, par_key_from(parts, origins[j] PAR_OPERAND_NAMES) PAR_OPERAND_NAMES);
}
