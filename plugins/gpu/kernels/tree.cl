// The binary tree of neighbouring pairs, over nodes of the type par_node. Any power of two for a tile gives the same
// tree over the whole array, and so the same bits. It is kept as a Fenwick tree: node n - 1 is the total of the b
// leaves that end there, where b is the lowest set bit of n.
#define PAR_LEAVES (PAR_ROWS * PAR_GROUP_SIZE)
// The padding avoids bank conflicts between nodes that are a power of two apart.
#define PAR_SLOT(j) ((j) + (j) / 32)

// A total that may be of nothing, since an operator need not have an identity.
typedef struct {
    par_node value;
    int is_set;
} par_prefix;

PAR_FUNCTION par_prefix par_prefix_from(par_node value, int is_set) {
    par_prefix prefix;
    prefix.value = value;
    prefix.is_set = is_set;
    return prefix;
}

PAR_FUNCTION par_prefix par_append(par_prefix left, par_node right PAR_OPERANDS) {
    return par_prefix_from(left.is_set ? PAR_JOIN(left.value, right) : right, 1);
}

// The up-sweep, two levels at a time. It waits for the leaves, which are one for each quad of the tile.
PAR_FUNCTION void par_build_tree(PAR_LOCAL par_node* nodes PAR_OPERANDS) {
    for (int step = 1; step < PAR_LEAVES; step *= 4) {
        PAR_BARRIER();
        const int j = (4 * PAR_THREAD + 1) * step - 1;
        if (j + step < PAR_LEAVES) {
            const par_node left = PAR_JOIN(nodes[PAR_SLOT(j)], nodes[PAR_SLOT(j + step)]);
            nodes[PAR_SLOT(j + step)] = left;
            if (j + 3 * step < PAR_LEAVES) {
                const par_node right = PAR_JOIN(nodes[PAR_SLOT(j + 2 * step)], nodes[PAR_SLOT(j + 3 * step)]);
                nodes[PAR_SLOT(j + 3 * step)] = PAR_JOIN(left, right);
            }
        }
    }
    PAR_BARRIER();
}

// Gives the pairwise total of `count` leaves, at least one, of the tree that starts at `root`.
PAR_FUNCTION par_node par_total_of(PAR_LOCAL const par_node* nodes, int root, int count PAR_OPERANDS) {
    par_node total = nodes[PAR_SLOT(root + count - 1)];
    for (int bits = count & (count - 1); bits != 0; bits &= bits - 1)
        total = PAR_JOIN(nodes[PAR_SLOT(root + bits - 1)], total);
    return total;
}

// As in a binary counter, `pending` has a total for each set bit of the number of tiles so far. This adds a tile's,
// and after the last gives that of all.
PAR_FUNCTION par_node par_count_tile(PAR_LOCAL par_node* pending, par_node total, par_i64 tile, int is_last PAR_OPERANDS) {
    int bit = 0;
    for (; tile >> bit != 0 && (is_last || (tile >> bit & 1) != 0); ++bit) {
        if ((tile >> bit & 1) != 0) total = PAR_JOIN(pending[bit], total);
    }
    pending[bit] = total;
    return total;
}

// Appends `count` leaves in Brent-Kung order, which is from the largest node down.
PAR_FUNCTION par_prefix par_append_leaves(par_prefix prefix, PAR_LOCAL const par_node* nodes, int root,
                                          int count PAR_OPERANDS) {
    for (int done = 0; done != count;) {
        done += 1 << (31 - PAR_CLZ32(count - done));
        prefix = par_append(prefix, nodes[PAR_SLOT(root + done - 1)] PAR_OPERAND_NAMES);
    }
    return prefix;
}
