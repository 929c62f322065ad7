// A scan in one pass over memory. With PAR_ROUNDS it is Sklansky's, in which an element gets one node for each set
// bit of its position, from the lowest up, so that each result is a pairwise total. Otherwise it is Brent and Kung's.

#if PAR_ROUNDS
// `items` come as each quad's inclusive scan. PAR_INIT is the identity if the call has none.
PAR_FUNCTION void par_add_prefixes(par_in* items, par_i64 is_inclusive, PAR_LOCAL const par_node* nodes,
                                   PAR_LOCAL const par_node* blocks, par_i64 tile PAR_OPERANDS) {
    PAR_UNROLL for (int row = 0; row < PAR_ROWS; ++row) {
        par_in* const quad = &items[(par_i64)row * PAR_QUAD];
        par_in moved = PAR_IDENTITY;
        PAR_UNROLL for (int k = 0; k < PAR_QUAD; ++k) {
            const par_in own = quad[k];
            quad[k] = is_inclusive ? own : moved;
            moved = own;
        }
        for (int bits = row * PAR_GROUP_SIZE + PAR_THREAD; bits != 0; bits &= bits - 1) {
            const par_node node = nodes[PAR_SLOT(bits - 1)];
            PAR_UNROLL for (int k = 0; k < PAR_QUAD; ++k) quad[k] = PAR_JOIN(node, quad[k]);
        }
    }
    for (int bits = (int)tile; bits != 0; bits &= bits - 1) {
        const par_node block = blocks[31 - PAR_CLZ32(bits & -bits)];
        PAR_UNROLL for (int k = 0; k < PAR_ITEMS; ++k) items[k] = PAR_JOIN(block, items[k]);
    }
    PAR_UNROLL for (int k = 0; k < PAR_ITEMS; ++k) items[k] = PAR_JOIN(PAR_INIT, items[k]);
}
#else
// `items` come as each quad's up-sweep.
PAR_FUNCTION void par_add_prefixes(par_in* items, par_i64 is_inclusive, PAR_LOCAL const par_node* nodes,
                                   PAR_LOCAL const par_node* blocks, par_i64 tile PAR_OPERANDS) {
    const par_prefix start = par_prefix_from(PAR_INIT, has_init != 0);
    const par_prefix before = par_append_blocks(start, blocks, tile PAR_OPERAND_NAMES);
    PAR_UNROLL for (int row = 0; row < PAR_ROWS; ++row) {
        par_in* const quad = &items[(par_i64)row * PAR_QUAD];
        const int leaf = row * PAR_GROUP_SIZE + PAR_THREAD;
        // The prefixes before and after the quad share the nodes of the bits that adding 1 leaves alone.
        const int shared = leaf & (leaf + 1);
        const par_prefix common = par_append_leaves(before, nodes, 0, shared PAR_OPERAND_NAMES);
        const par_prefix own = par_append_leaves(common, nodes, shared, leaf - shared PAR_OPERAND_NAMES);
        par_in prefixes[PAR_QUAD + 1];
        prefixes[0] = own.value;
        prefixes[1] = par_append(own, quad[0] PAR_OPERAND_NAMES).value;
        prefixes[2] = par_append(own, quad[1] PAR_OPERAND_NAMES).value;
        prefixes[3] = PAR_JOIN(prefixes[2], quad[2]);
        prefixes[4] = row == PAR_ROWS - 1 && PAR_THREAD == PAR_GROUP_SIZE - 1
                          ? par_append_whole_tile(start, blocks, tile, nodes[PAR_SLOT(leaf)] PAR_OPERAND_NAMES).value
                          : par_append(common, nodes[PAR_SLOT(leaf)] PAR_OPERAND_NAMES).value;
        PAR_UNROLL for (int k = 0; k < PAR_QUAD; ++k) quad[k] = is_inclusive ? prefixes[k + 1] : prefixes[k];
    }
}
#endif

PAR_KERNEL void par_scan_tiles(par_i64 first_tile, par_i64 pass, PAR_GLOBAL par_u64* board, par_i64 size,
                         par_i64 is_inclusive PAR_OPERANDS) {
    PAR_SHARED par_node nodes[PAR_SLOT(PAR_LEAVES)];
    PAR_SHARED par_node blocks[PAR_LEVELS];
    PAR_SHARED par_i64 ticket;
    const par_i64 tile = par_take_tile(board, pass, first_tile, &ticket);
    par_in items[PAR_ITEMS];
    par_load_in(tile * PAR_TILE, size, items PAR_OPERAND_NAMES);
    PAR_UNROLL for (int row = 0; row < PAR_ROWS; ++row) {
        par_in* const quad = &items[(par_i64)row * PAR_QUAD];
        quad[1] = PAR_JOIN(quad[0], quad[1]);
        quad[3] = PAR_JOIN(quad[1], PAR_JOIN(quad[2], quad[3]));
        if (PAR_ROUNDS) quad[2] = PAR_JOIN(quad[1], quad[2]);
        nodes[PAR_SLOT(row * PAR_GROUP_SIZE + PAR_THREAD)] = quad[3];
    }
    par_share_tile(board, pass, tile, nodes, blocks PAR_OPERAND_NAMES);
    if (pass == PAR_FIRST_PASS) return;
    par_add_prefixes(items, is_inclusive, nodes, blocks, tile PAR_OPERAND_NAMES);
    par_store_out(tile * PAR_TILE, size, items PAR_OPERAND_NAMES);
}
