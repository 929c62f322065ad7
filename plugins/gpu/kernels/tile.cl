// A work-group's tile of a scan or reduce, as a binary tree of neighbouring pairs. Any power of two for a
// tile gives the same tree over the whole array, and so the same bits.
#define PAR_TILE (PAR_GROUP_SIZE * PAR_ITEMS)  // NOLINT(bugprone-implicit-widening-*): it is small
// Padding after each thread's elements avoids bank conflicts in shared memory.
#define PAR_SLOT(j) ((j) + (j) / PAR_ITEMS)

PAR_FUNCTION int par_tile_size(par_i64 tile, par_i64 size) {
    return size - tile * PAR_TILE < PAR_TILE ? (int)(size - tile * PAR_TILE) : PAR_TILE;
}

// Loads a blocked arrangement, with consecutive elements for each thread: from `totals`, or from the map
// if that is null.
PAR_FUNCTION void par_load_tile(par_i64 first, int count, PAR_GLOBAL const PAR_RESULT* totals,
                                PAR_LOCAL PAR_RESULT* slots, PAR_RESULT* own PAR_OPERANDS) {
    const int thread = PAR_THREAD;
    if (totals) {
        PAR_UNROLL for (int k = 0; k < PAR_ITEMS; ++k) {
            const int j = k * PAR_GROUP_SIZE + thread;
            own[k] = totals[first + (j < count ? j : 0)];
        }
    } else {
        PAR_UNROLL for (int k = 0; k < PAR_ITEMS; ++k) {
            const int j = k * PAR_GROUP_SIZE + thread;
            const par_i64 i = first + (j < count ? j : 0);
            own[k] = PAR_MAP(i);
        }
    }
    PAR_UNROLL for (int k = 0; k < PAR_ITEMS; ++k) slots[PAR_SLOT(k * PAR_GROUP_SIZE + thread)] = own[k];
    PAR_BARRIER();
    PAR_UNROLL for (int k = 0; k < PAR_ITEMS; ++k) own[k] = slots[PAR_SLOT(thread * PAR_ITEMS + k)];
}

// This is the up-sweep. Afterwards own[n - 1] is the total of the b elements that end there, where b is the lowest bit of n.
// nodes[n - 1] is the same for whole threads. Elements from `count` on are left out.
PAR_FUNCTION void par_build_tree(int count, PAR_RESULT* own, PAR_LOCAL PAR_RESULT* nodes PAR_OPERANDS) {
    const int thread = PAR_THREAD;
    PAR_UNROLL for (int width = 1; width < PAR_ITEMS; width *= 2) {
        PAR_UNROLL for (int k = 0; k < PAR_ITEMS; ++k) {
            if ((k + 1) % (2 * width) != 0) continue;
            const int has_right = thread * PAR_ITEMS + k - width + 1 < count;
            own[k] = has_right ? PAR_COMBINE(own[k - width], own[k]) : own[k - width];
        }
    }
    nodes[thread] = own[PAR_ITEMS - 1];
    PAR_BARRIER();
    for (int width = 1; width < PAR_GROUP_SIZE; width *= 2) {
        // The work is packed into the first threads, so that most wavefronts idle instead of diverging.
        const int n = (thread + 1) * 2 * width;
        if (n <= PAR_GROUP_SIZE) {
            const PAR_RESULT left = nodes[n - 1 - width];
            nodes[n - 1] = (n - width) * PAR_ITEMS < count ? PAR_COMBINE(left, nodes[n - 1]) : left;
        }
        PAR_BARRIER();
    }
}
