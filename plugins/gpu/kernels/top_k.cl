// Radix select. Each round counts one digit of the ranks in a range, and narrows the range to the digit that has the
// k-th. Once the ranks up to the range's end fit in `room`, or it holds one rank, a scan gathers the candidates in
// their order, for a stable sort.
typedef struct {
    par_u64 low;
    par_u64 high;
    par_u64 below;  // This many ranks are below `low`.
    par_u64 is_narrow_enough;
} par_range;

PAR_KERNEL void par_count_digit(par_i64 size, PAR_GLOBAL const par_range* range, par_i64 shift, par_i64 digits,
                                PAR_GLOBAL par_u32* counts PAR_OPERANDS) {
    PAR_SHARED par_u32 own[PAR_DIGITS];
    if (range->is_narrow_enough) size = 0;
    const par_keys low = (par_keys)range->low;
    for (int digit = PAR_THREAD; digit < digits; digit += PAR_GROUP_SIZE) own[digit] = 0;
    PAR_BARRIER();
    for (par_i64 first = PAR_GROUP * PAR_TILE; first < size; first += PAR_GROUPS * PAR_TILE) {
        par_keys keys[PAR_ITEMS];
        par_load_keys(first, size, keys PAR_OPERAND_NAMES);
        PAR_UNROLL for (int k = 0; k < PAR_ITEMS; ++k) {
            const par_keys digit = (par_keys)((par_rank(keys[k], infinity, flip) ^ low) >> shift);
            if (first + PAR_PLACE(k) < size && digit < (par_u64)digits) PAR_ATOMIC_ADD_32(&own[digit], 1U);
        }
    }
    PAR_BARRIER();
    for (int digit = PAR_THREAD; digit < digits; digit += PAR_GROUP_SIZE) {
        if (own[digit] != 0) PAR_ATOMIC_ADD_32(&counts[digit], own[digit]);
    }
}

// One work-group runs this.
PAR_KERNEL void par_pick_digit(PAR_GLOBAL par_range* range, par_i64 shift, PAR_GLOBAL const par_u32* counts, par_i64 k,
                               par_i64 room PAR_OPERANDS) {
    PAR_SHARED par_u32 sums[PAR_GROUP_SIZE];
    const int share = PAR_DIGITS / PAR_GROUP_SIZE;
    par_u32 sum = 0;
    for (int j = 0; j < share; ++j) sum += counts[PAR_THREAD * share + j];
    sums[PAR_THREAD] = sum;
    PAR_BARRIER();
    if (PAR_THREAD != 0 || range->is_narrow_enough) return;
    par_i64 below = (par_i64)range->below;
    int digit = 0;
    for (; digit + share < PAR_DIGITS && below + sums[digit / share] < k; digit += share) below += sums[digit / share];
    for (; digit + 1 < PAR_DIGITS && below + counts[digit] < k; ++digit) below += counts[digit];
    range->low += (par_u64)digit << shift;
    range->high = range->low + (((par_u64)1 << shift) - 1);
    range->below = below;
    range->is_narrow_enough = below + counts[digit] <= room;
}

// A node counts the ranks below the range in its high half, and those within it in its low half.
PAR_FUNCTION par_node par_classify(par_keys rank, par_keys low, par_keys high) {
    return rank < low ? (par_node)1 << 32 : rank <= high ? 1 : 0;
}

PAR_FUNCTION par_i64 par_candidates_in(par_node node, par_i64 room_within) {
    return (par_i64)(node >> 32) + par_least((par_u32)node, room_within);
}

// What is left of `room` gets the highest rank, which the stable sort leaves behind all the candidates.
PAR_KERNEL void par_gather_candidates(par_i64 first_tile, par_i64 pass, PAR_GLOBAL par_u64* board, par_i64 size,
                                      PAR_GLOBAL const par_range* range, par_i64 room, PAR_GLOBAL par_candidate* ranks,
                                      PAR_GLOBAL par_u32* positions PAR_OPERANDS) {
    PAR_SHARED par_node nodes[PAR_SLOT(PAR_LEAVES)];
    PAR_SHARED par_node blocks[PAR_LEVELS];
    PAR_SHARED par_i64 ticket;
    const par_i64 tile = par_take_tile(board, pass, first_tile, &ticket);
    const par_i64 first = tile * PAR_TILE;
    const par_keys low = (par_keys)range->low;
    const par_keys high = (par_keys)range->high;
    const par_i64 room_within = room - (par_i64)range->below;
    par_keys own[PAR_ITEMS];
    par_load_keys(first, size, own PAR_OPERAND_NAMES);
    PAR_UNROLL for (int row = 0; row < PAR_ROWS; ++row) {
        par_node leaf = 0;
        PAR_UNROLL for (int k = row * PAR_QUAD; k < (row + 1) * PAR_QUAD; ++k) {
            own[k] = par_rank(own[k], infinity, flip);
            if (first + PAR_PLACE(k) < size) leaf += par_classify(own[k], low, high);
        }
        nodes[PAR_SLOT(row * PAR_GROUP_SIZE + PAR_THREAD)] = leaf;
    }
    par_share_tile(board, pass, tile, nodes, blocks PAR_OPERAND_NAMES);
    if (pass == PAR_FIRST_PASS) return;

    const par_prefix before = par_append_blocks(par_prefix_from(0, 1), blocks, tile PAR_OPERAND_NAMES);
    const par_node total = nodes[PAR_SLOT(PAR_LEAVES - 1)];
    PAR_UNROLL for (int row = 0; row < PAR_ROWS; ++row) {
        if (total == 0) continue;
        par_node prefix = par_append_leaves(before, nodes, 0, row * PAR_GROUP_SIZE + PAR_THREAD PAR_OPERAND_NAMES).value;
        PAR_UNROLL for (int k = row * PAR_QUAD; k < (row + 1) * PAR_QUAD; ++k) {
            const par_i64 place = par_candidates_in(prefix, room_within);
            if (first + PAR_PLACE(k) < size) prefix += par_classify(own[k], low, high);
            if (par_candidates_in(prefix, room_within) == place) continue;
            ranks[place] = own[k];
            positions[place] = (par_u32)(first + PAR_PLACE(k));
        }
    }
    if (first + PAR_TILE < size) return;
    for (par_i64 j = par_candidates_in(before.value + total, room_within) + PAR_THREAD; j < room; j += PAR_GROUP_SIZE) {
        ranks[j] = PAR_HIGHEST_RANK;
        positions[j] = 0;
    }
}

// Either output may be null.
PAR_KERNEL void par_deliver_top(par_i64 k, PAR_GLOBAL const par_u32* positions, PAR_GLOBAL char* keys_out,
                                par_i64 keys_out_stride, PAR_GLOBAL char* indices, par_i64 index_stride,
                                par_i64 index_bytes PAR_OPERANDS) {
    for (par_i64 j = PAR_GROUP * PAR_GROUP_SIZE + PAR_THREAD; j < k; j += PAR_GROUPS * PAR_GROUP_SIZE) {
        if (keys_out) *(PAR_GLOBAL par_keys*)(keys_out + j * keys_out_stride) = par_read_keys(positions[j] PAR_OPERAND_NAMES);
        if (indices) par_store_word(indices + j * index_stride, index_bytes, positions[j]);
    }
}
