// A forall with reductions, in one launch. Each work-group reduces `share` tiles, a power of two, and the one that
// finishes last reduces their totals. None waits for another. A tile is PAR_LEAVES elements.
#define PAR_NODE_WORDS ((int)(sizeof(par_node) + 3) / 4)

typedef union {
    par_node node;
    par_u32 words[PAR_NODE_WORDS];
} par_node_words;

// The board starts as zeros. It has a count of the work-groups that have finished, and then their totals. It is
// read and written by atomics, which are all that OpenCL makes visible between work-groups.
#define PAR_WORD_OF(group, k) (board + 1 + (group) * PAR_NODE_WORDS + (k))

// Returns whether this work-group is the last. The count depends on what the exchanges return, so it follows them.
PAR_FUNCTION int par_post_total(PAR_GLOBAL par_u32* board, par_node total) {
    par_node_words own;
    for (int k = 0; k < PAR_NODE_WORDS; ++k) own.words[k] = 0;
    own.node = total;
    par_u32 zero = 0;
    for (int k = 0; k < PAR_NODE_WORDS; ++k) zero |= PAR_ATOMIC_EXCHANGE_32(PAR_WORD_OF(PAR_GROUP, k), own.words[k]);
    PAR_FENCE();
    const par_u32 earlier = PAR_ATOMIC_ADD_32(board, zero + 1);
    PAR_FENCE();
    return (par_i64)earlier + 1 == PAR_GROUPS;
}

PAR_FUNCTION par_node par_posted_total(PAR_GLOBAL par_u32* board, par_i64 group) {
    par_node_words other;
    for (int k = 0; k < PAR_NODE_WORDS; ++k) other.words[k] = PAR_ATOMIC_OR_32(PAR_WORD_OF(group, k), 0U);
    return other.node;
}

PAR_KERNEL void par_forall_totals(par_i64 size, par_i64 share, PAR_GLOBAL par_u32* board,
                                  PAR_GLOBAL par_u64* fault PAR_OPERANDS) {
    PAR_SHARED par_node nodes[PAR_SLOT(PAR_LEAVES)];
    PAR_SHARED par_node pending[64];
    // This counts the work-group's own tiles, and then any tiles of totals, so that all its barriers are in one loop.
    PAR_SHARED par_i64 turns;
    const par_i64 start = PAR_GROUP * share * PAR_LEAVES;
    const par_i64 own_tiles = par_least(share, (size - start + PAR_LEAVES - 1) / PAR_LEAVES);
    if (PAR_THREAD == 0) turns = own_tiles;
    PAR_BARRIER();
    for (par_i64 turn = 0; turn < turns; ++turn) {
        const int is_own = turn < own_tiles;
        const par_i64 tile = is_own ? turn : turn - own_tiles;
        const par_i64 first = (is_own ? start : 0) + tile * PAR_LEAVES;
        const int count = (int)par_least((is_own ? size : PAR_GROUPS) - first, PAR_LEAVES);
        _Pragma("unroll 1") for (int place = PAR_THREAD; place < count; place += PAR_GROUP_SIZE) {
            nodes[PAR_SLOT(place)] = is_own ? par_run_element(first + place, fault PAR_OPERAND_NAMES)
                                            : par_posted_total(board, first + place);
        }
        // The nodes that have leaves past `count` are computed from whatever is there, and never read.
        par_build_tree(nodes PAR_OPERAND_NAMES);
        if (PAR_THREAD == 0) {
            const int is_last = turn + 1 == turns;
            const par_node own = par_total_of(nodes, 0, count PAR_OPERAND_NAMES);
            const par_node total = par_count_tile(pending, own, tile, is_last PAR_OPERAND_NAMES);
            if (is_last && (!is_own || PAR_GROUPS == 1)) {
                par_write_out(0, total PAR_OPERAND_NAMES);
            } else if (is_last && par_post_total(board, total)) {
                turns += (PAR_GROUPS + PAR_LEAVES - 1) / PAR_LEAVES;
            }
        }
        PAR_BARRIER();
    }
}
