// Stream compaction. The last tile writes the count. A partition needs that first, and so takes two passes, of which
// the first leaves the count on the board.
PAR_KERNEL void par_select(par_i64 first_tile, par_i64 pass, PAR_GLOBAL par_u64* board, par_i64 size, par_i64 room,
                           par_i64 keeps_rejects, PAR_GLOBAL par_u64* count PAR_OPERANDS) {
    PAR_SHARED par_node nodes[PAR_SLOT(PAR_LEAVES)];
    PAR_SHARED par_node blocks[PAR_LEVELS];
    PAR_SHARED par_node all_blocks[PAR_LEVELS];
    PAR_SHARED par_i64 ticket;
    const par_i64 tile = par_take_tile(board, pass, first_tile, &ticket);
    const par_i64 tiles = (size + PAR_TILE - 1) / PAR_TILE;
    const int marks = par_load_marks(tile * PAR_TILE, size PAR_OPERAND_NAMES);
    PAR_UNROLL for (int row = 0; row < PAR_ROWS; ++row)
        nodes[PAR_SLOT(row * PAR_GROUP_SIZE + PAR_THREAD)] = PAR_POPCOUNT((par_u64)(marks >> row * PAR_QUAD & 15));
    // The elements arrive while the look-back waits.
    const int only_counts = pass == PAR_FIRST_PASS || (keeps_rejects && pass == PAR_ONLY_PASS);
    par_in items[PAR_ITEMS];
    PAR_UNROLL for (int k = 0; k < PAR_ITEMS; ++k) {
        const par_i64 i = tile * PAR_TILE + PAR_PLACE(k);
        if (!only_counts && (keeps_rejects ? i < size : marks >> k & 1)) items[k] = par_read_in(i PAR_OPERAND_NAMES);
    }
    const par_i64 counted = keeps_rejects && !only_counts && tiles > 1 ? tiles : 0;
    par_look_back(board, pass, counted, counted, all_blocks);
    par_share_tile(board, pass, tile, nodes, blocks PAR_OPERAND_NAMES);
    if (only_counts) return;

    const par_prefix none = par_prefix_from(0, 1);
    const par_prefix before = par_append_blocks(none, blocks, tile PAR_OPERAND_NAMES);
    const par_i64 so_far = before.value + nodes[PAR_SLOT(PAR_LEAVES - 1)];
    const par_i64 selected = counted != 0 ? par_append_blocks(none, all_blocks, counted PAR_OPERAND_NAMES).value : so_far;
    if (tile == tiles - 1 && PAR_THREAD == 0) *count = so_far;
    PAR_UNROLL for (int row = 0; row < PAR_ROWS; ++row) {
        par_i64 place = par_append_leaves(before, nodes, 0, row * PAR_GROUP_SIZE + PAR_THREAD PAR_OPERAND_NAMES).value;
        PAR_UNROLL for (int k = row * PAR_QUAD; k < (row + 1) * PAR_QUAD; ++k) {
            const par_i64 i = tile * PAR_TILE + PAR_PLACE(k);
            const int is_selected = marks >> k & 1;
            const par_i64 to = is_selected ? place : selected + i - place;
            if ((is_selected || (keeps_rejects && i < size)) && to < room)
                par_put_in(to, i, items[k] PAR_OPERAND_NAMES);
            place += is_selected;
        }
    }
}
