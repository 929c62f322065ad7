// A fold by key in one pass. With `count` it gives each run's total, and otherwise it is a scan, for which PAR_INIT is
// the identity if the call has none. `keys_out` may be null.
PAR_KERNEL void par_fold_runs(par_i64 first_tile, par_i64 pass, PAR_GLOBAL par_u64* board, par_i64 size,
                              par_i64 is_inclusive, PAR_GLOBAL par_u64* count, par_i64 room, PAR_GLOBAL char* keys_out,
                              par_i64 keys_out_stride, par_i64 keys_room PAR_OPERANDS) {
    PAR_SHARED par_node nodes[PAR_SLOT(PAR_LEAVES)];
    PAR_SHARED par_node blocks[PAR_LEVELS];
    PAR_SHARED par_i64 ticket;
    const par_i64 tile = par_take_tile(board, pass, first_tile, &ticket);
    const par_i64 first = tile * PAR_TILE;
    par_in items[PAR_ITEMS];
    par_load_in(first, size, items PAR_OPERAND_NAMES);
    const int marks = par_load_marks(first, size PAR_OPERAND_NAMES);
    PAR_UNROLL for (int row = 0; row < PAR_ROWS; ++row) {
        par_node leaf = par_node_of(items[row * PAR_QUAD], marks >> row * PAR_QUAD & 1);
        PAR_UNROLL for (int k = row * PAR_QUAD + 1; k < (row + 1) * PAR_QUAD; ++k)
            leaf = PAR_JOIN(leaf, par_node_of(items[k], marks >> k & 1));
        nodes[PAR_SLOT(row * PAR_GROUP_SIZE + PAR_THREAD)] = leaf;
    }
    par_share_tile(board, pass, tile, nodes, blocks PAR_OPERAND_NAMES);
    if (pass == PAR_FIRST_PASS) return;

    // The first element starts a run, so the value before it is never used.
    const par_prefix before =
        par_append_blocks(par_prefix_from(par_node_of(PAR_INIT, 0), 1), blocks, tile PAR_OPERAND_NAMES);
    PAR_UNROLL for (int row = 0; row < PAR_ROWS; ++row) {
        par_node prefix = par_append_leaves(before, nodes, 0, row * PAR_GROUP_SIZE + PAR_THREAD PAR_OPERAND_NAMES).value;
        PAR_UNROLL for (int k = row * PAR_QUAD; k < (row + 1) * PAR_QUAD; ++k) {
            const par_i64 i = first + PAR_PLACE(k);
            const int starts_run = marks >> k & 1;
            const par_node next = PAR_JOIN(prefix, par_node_of(items[k], starts_run));
            const par_i64 run = (par_i64)next.runs - 1;
            if (!count) {
                items[k] = starts_run && !is_inclusive
                               ? PAR_INIT
                               : par_combine_in(PAR_INIT, is_inclusive ? next.value : prefix.value PAR_OPERAND_NAMES);
            } else {
                if (starts_run && run != 0 && run <= room) par_write_out(run - 1, prefix.value PAR_OPERAND_NAMES);
                if (starts_run && run < keys_room)
                    *(PAR_GLOBAL par_keys*)(keys_out + run * keys_out_stride) = par_read_keys(i PAR_OPERAND_NAMES);
                if (i == size - 1) {
                    if (run < room) par_write_out(run, next.value PAR_OPERAND_NAMES);
                    *count = next.runs;
                }
            }
            prefix = next;
        }
    }
    if (!count) par_store_out(first, size, items PAR_OPERAND_NAMES);
}
