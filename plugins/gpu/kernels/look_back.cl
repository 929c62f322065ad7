// A decoupled look-back that keeps the order of floats. The board is a Fenwick tree over the tiles. Each tile
// publishes the node that ends with it, and reads one earlier node for each set bit of its place. No tile waits for
// another's prefix, so a chain of waits is only as long as the tree is high.
//
// Where work-groups must not wait for each other, a kernel runs twice. The first pass publishes each tile's own
// total, par_sweep builds the tree, and the second pass finds every node ready.
#define PAR_ONLY_PASS 0
#define PAR_FIRST_PASS 1
#define PAR_SECOND_PASS 2

// There are fewer than 2^31 tiles.
#define PAR_LEVELS 31

// Each 32-bit word of a node shares a slot with its ready flag, so one relaxed access carries both, and no fence is
// needed. The board starts as zeros, and its first slot hands out the tiles.
#define PAR_NODE_WORDS ((int)(sizeof(par_node) + 3) / 4)

typedef union {
    par_node node;
    par_u32 words[PAR_NODE_WORDS];
} par_node_words;

PAR_FUNCTION void par_publish(PAR_GLOBAL par_u64* board, par_i64 tile, par_node node) {
    par_node_words both;
    both.words[PAR_NODE_WORDS - 1] = 0;
    both.node = node;
    PAR_UNROLL for (int k = 0; k < PAR_NODE_WORDS; ++k)
        PAR_STORE_RELAXED(board + 1 + tile * PAR_NODE_WORDS + k, (par_u64)1 << 32 | both.words[k]);
}

PAR_FUNCTION par_node par_await(PAR_GLOBAL par_u64* board, par_i64 tile) {
    par_node_words both;
    for (;;) {
        par_u32 is_ready = 1;
        PAR_UNROLL for (int k = 0; k < PAR_NODE_WORDS; ++k) {
            const par_u64 slot = PAR_LOAD_RELAXED(board + 1 + tile * PAR_NODE_WORDS + k);
            both.words[k] = (par_u32)slot;
            is_ready &= (par_u32)(slot >> 32);
        }
        if (is_ready || !PAR_CAN_WAIT) return both.node;
        PAR_SLEEP();
    }
}

// A GPU may start work-groups in any order. With tickets, every tile that one waits for has already started.
PAR_FUNCTION par_i64 par_take_tile(PAR_GLOBAL par_u64* board, par_i64 pass, par_i64 first_tile,
                                   PAR_LOCAL par_i64* ticket) {
    if (PAR_THREAD == 0)
        *ticket = pass == PAR_ONLY_PASS ? PAR_ATOMIC_ADD_32((PAR_GLOBAL par_u32*)board, 1U) : first_tile + PAR_GROUP;
    PAR_BARRIER();
    return *ticket;
}

// `place` counts the tiles before this one in its tree. The thread is of another wavefront than those that read the
// board, so that their waits cannot hold it up.
PAR_FUNCTION void par_close_tile(PAR_GLOBAL par_u64* board, par_i64 pass, par_i64 tile, par_i64 place,
                                 par_node total PAR_OPERANDS) {
    if (PAR_THREAD != PAR_GROUP_SIZE - 1 || pass == PAR_SECOND_PASS) return;
    for (par_i64 width = 1; pass == PAR_ONLY_PASS && (place & width) != 0; width *= 2)
        total = PAR_JOIN(par_await(board, tile - width), total);
    par_publish(board, tile, total);
}

// For each set bit of `place`, that element of `blocks` gets the total of the tiles that the bit stands for.
PAR_FUNCTION void par_look_back(PAR_GLOBAL par_u64* board, par_i64 pass, par_i64 tile, par_i64 place,
                                PAR_LOCAL par_node* blocks) {
    for (int bit = PAR_THREAD; bit < PAR_LEVELS && pass != PAR_FIRST_PASS; bit += PAR_GROUP_SIZE) {
        if ((place >> bit & 1) != 0) blocks[bit] = par_await(board, tile - place + (place >> bit << bit) - 1);
    }
    PAR_BARRIER();
}

// Takes the tile's leaves in `nodes`, and leaves its tree there.
PAR_FUNCTION void par_share_tile(PAR_GLOBAL par_u64* board, par_i64 pass, par_i64 tile, PAR_LOCAL par_node* nodes,
                                 PAR_LOCAL par_node* blocks PAR_OPERANDS) {
    par_build_tree(nodes PAR_OPERAND_NAMES);
    par_close_tile(board, pass, tile, tile, nodes[PAR_SLOT(PAR_LEAVES - 1)] PAR_OPERAND_NAMES);
    par_look_back(board, pass, tile, tile, blocks);
}

// Appends the tiles before `place` in Brent-Kung order.
PAR_FUNCTION par_prefix par_append_blocks(par_prefix prefix, PAR_LOCAL const par_node* blocks,
                                          par_i64 place PAR_OPERANDS) {
    for (int bits = (int)place; bits != 0;) {
        const int bit = 31 - PAR_CLZ32(bits);
        prefix = par_append(prefix, blocks[bit] PAR_OPERAND_NAMES);
        bits ^= 1 << bit;
    }
    return prefix;
}

// Puts the tiles before `place` in front of a total in pairwise order, which is from the smallest node up.
PAR_FUNCTION par_node par_prepend_blocks(PAR_LOCAL const par_node* blocks, par_i64 place, par_node total PAR_OPERANDS) {
    for (int bits = (int)place; bits != 0; bits &= bits - 1)
        total = PAR_JOIN(blocks[31 - PAR_CLZ32(bits & -bits)], total);
    return total;
}

// Appends the tile at `place` too, whose total merges with the blocks that it completes.
PAR_FUNCTION par_prefix par_append_whole_tile(par_prefix prefix, PAR_LOCAL const par_node* blocks, par_i64 place,
                                              par_node total PAR_OPERANDS) {
    const par_i64 incomplete = place & (place + 1);
    return par_append(par_append_blocks(prefix, blocks, incomplete PAR_OPERAND_NAMES),
                      par_prepend_blocks(blocks, place - incomplete, total PAR_OPERAND_NAMES) PAR_OPERAND_NAMES);
}

// One work-group builds the tree on the board. With `places`, there is a tree for each segment. Nodes of one width
// never overlap, so each stretch of that width ends at most one: the one that covers its first tile.
PAR_KERNEL void par_sweep(par_i64 tiles, PAR_GLOBAL par_u64* board, PAR_GLOBAL const int* places PAR_OPERANDS) {
    for (par_i64 width = 2; width <= tiles; width *= 2) {
        for (par_i64 first = PAR_THREAD * width; first < tiles; first += PAR_GROUP_SIZE * width) {
            const par_i64 place = places ? places[first] : first;
            const par_i64 last = first + (~place & (width - 1));
            if (last < tiles && (!places || places[last] == (place | (width - 1))))
                par_publish(board, last, PAR_JOIN(par_await(board, last - width / 2), par_await(board, last)));
        }
        PAR_BARRIER();
    }
}
