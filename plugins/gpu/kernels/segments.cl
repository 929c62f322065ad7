// Folds by segment, in which each segment has a tree of its own and so the bits that it would give alone.
//
// A work-group takes the chunks that start in its tile, so it has less than two tiles' elements, whatever the
// segments' lengths. A long segment's chunks belong to consecutive tiles, which look back as a scan's do.
#define PAR_SHARE (2 * PAR_ROWS)

// It also gives the empty segments their totals.
PAR_KERNEL void par_find_segments(par_i64 tiles, PAR_GLOBAL par_i64* firsts, PAR_GLOBAL par_u32* verdict,
                                  par_i64 may_be_empty, par_i64 is_scan PAR_OFFSETS PAR_OPERANDS) {
    if (runs) segments = (par_i64)*runs;
    par_find_firsts(tiles, firsts PAR_OFFSET_NAMES);
    for (par_i64 k = PAR_GROUP * PAR_GROUP_SIZE + PAR_THREAD; !runs && k < segments; k += PAR_GROUPS * PAR_GROUP_SIZE) {
        const par_i64 length = par_checked_length(k PAR_OFFSET_NAMES);
        if (length < 0 || (length == 0 && !may_be_empty)) *verdict = PAR_BAD_OFFSETS;
        if (length == 0 && may_be_empty && !is_scan) par_write_out(k, PAR_EMPTY_TOTAL PAR_OPERAND_NAMES);
    }
}

// The up-sweep of all chunks at once, as in par_sweep.
PAR_FUNCTION void par_build_chunks(PAR_LOCAL par_node* nodes, PAR_LOCAL const par_u16* places, int count PAR_OPERANDS) {
    for (int width = 2; width <= PAR_CHUNK; width *= 2) {
        PAR_BARRIER();
        for (int first = PAR_THREAD * width; first < count; first += PAR_GROUP_SIZE * width) {
            const int place = places[first];
            const int last = first + (~place & (width - 1));
            if (last < count && places[last] == (place | (width - 1)))
                nodes[PAR_SLOT(last)] = PAR_JOIN(nodes[PAR_SLOT(last - width / 2)], nodes[PAR_SLOT(last)]);
        }
    }
    PAR_BARRIER();
}

// Gives init and the pairwise total of `chunks` whole chunks, and of `count` elements from `root` on.
PAR_FUNCTION par_node par_pairwise_total(PAR_LOCAL const par_node* blocks, par_i64 chunks,
                                         PAR_LOCAL const par_node* nodes, int root, int count PAR_OPERANDS) {
    if (count == 0 && chunks == 0) return PAR_INIT;
    const par_node last = count != 0 ? par_total_of(nodes, root, count PAR_OPERAND_NAMES)
                                     : blocks[31 - PAR_CLZ32((int)(chunks & -chunks))];
    const par_node total = par_prepend_blocks(blocks, count != 0 ? chunks : chunks & (chunks - 1), last PAR_OPERAND_NAMES);
    return has_init ? PAR_JOIN(PAR_INIT, total) : total;
}

PAR_FUNCTION par_node par_scan_result(PAR_LOCAL const par_node* blocks, par_i64 chunks,
                                      PAR_LOCAL const par_node* nodes, int root, int count PAR_OPERANDS) {
#if PAR_ROUNDS
    return par_pairwise_total(blocks, chunks, nodes, root, count PAR_OPERAND_NAMES);
#else
    const par_prefix start = par_prefix_from(PAR_INIT, has_init != 0);
    if (count == PAR_CHUNK)
        return par_append_whole_tile(start, blocks, chunks, nodes[PAR_SLOT(root + count - 1)] PAR_OPERAND_NAMES).value;
    return par_append_leaves(par_append_blocks(start, blocks, chunks PAR_OPERAND_NAMES), nodes, root,
                             count PAR_OPERAND_NAMES).value;
#endif
}

// A reduce has `room` for that many totals. `chunk_places` is for par_sweep, and may be null.
PAR_KERNEL void par_fold_segments(par_i64 first_tile, par_i64 pass, PAR_GLOBAL par_u64* board,
                                  PAR_GLOBAL int* chunk_places, PAR_GLOBAL const par_i64* firsts, par_i64 is_scan,
                                  par_i64 is_inclusive, par_i64 room,
                                  PAR_GLOBAL const par_u32* verdict PAR_OFFSETS PAR_OPERANDS) {
    PAR_SHARED par_node nodes[PAR_SLOT(2 * PAR_CHUNK)];
    PAR_SHARED par_u16 places[2 * PAR_CHUNK];  // Each element's place in its chunk.
    PAR_SHARED par_node blocks[PAR_LEVELS];
    PAR_SHARED par_i64 ticket;
    if (runs) segments = (par_i64)*runs;
    const par_i64 tile = par_take_tile(board, pass, first_tile, &ticket);
    const par_i64 first_segment = firsts[tile];
    const par_i64 last_segment = firsts[tile + 1];
    const par_i64 first = par_next_chunk(tile * PAR_CHUNK, first_segment PAR_OFFSET_NAMES);
    const par_i64 end = par_next_chunk((tile + 1) * PAR_CHUNK, last_segment PAR_OFFSET_NAMES);
    const int count = *verdict != 0 ? 0 : (int)par_clamp(end - first, 0, 2 * PAR_CHUNK);
    PAR_UNROLL for (int k = 0; k < PAR_SHARE; ++k) {
        const int j = k * PAR_GROUP_SIZE + PAR_THREAD;
        if (j < count) nodes[PAR_SLOT(j)] = par_read_in(first + j PAR_OPERAND_NAMES);
    }

    // The first `continued` elements have that many chunks of their segment before them.
    par_i64 segment_end = par_offset(first_segment + 1 PAR_OFFSET_NAMES);
    const int continued = (int)par_clamp(segment_end - first, 0, count);
    par_i64 segment_start = par_offset(first_segment PAR_OFFSET_NAMES);
    const par_i64 chunks = continued != 0 ? (first - segment_start) / PAR_CHUNK : 0;
    par_i64 segment = first_segment;
    par_i64 ended[PAR_SHARE];  // The segment that each of the thread's elements ends, or -1.
    PAR_UNROLL for (int k = 0; k < PAR_SHARE; ++k) {
        const int j = PAR_THREAD * PAR_SHARE + k;
        if (j < count && first + j >= segment_end) {
            const int is_next = par_offset(segment + 2 PAR_OFFSET_NAMES) > first + j;
            segment = is_next ? segment + 1 : par_find_segment(first + j, segment, last_segment PAR_OFFSET_NAMES);
            segment_start = par_offset(segment PAR_OFFSET_NAMES);
            segment_end = par_offset(segment + 1 PAR_OFFSET_NAMES);
        }
        places[j] = (par_u16)((first + j - segment_start) & (PAR_CHUNK - 1));
        ended[k] = j < count && first + j + 1 == segment_end ? segment : -1;
    }
    par_build_chunks(nodes, places, count PAR_OPERAND_NAMES);

    // Only the last chunk can be whole.
    const par_i64 own_place = continued == PAR_CHUNK ? chunks : 0;
    if (chunk_places && PAR_THREAD == 0) chunk_places[tile] = (int)own_place;
    par_close_tile(board, pass, tile, own_place, count != 0 ? nodes[PAR_SLOT(count - 1)] : PAR_INIT PAR_OPERAND_NAMES);
    par_look_back(board, pass, tile, chunks, blocks);
    if (pass == PAR_FIRST_PASS) return;

    for (int j = PAR_THREAD; is_scan && j < count; j += PAR_GROUP_SIZE) {
        const par_node result = par_scan_result(blocks, j < continued ? chunks : 0, nodes, j - places[j],
                                                places[j] + (int)is_inclusive PAR_OPERAND_NAMES);
        par_write_out(first + j, result PAR_OPERAND_NAMES);
    }
    PAR_UNROLL for (int k = 0; k < PAR_SHARE; ++k) {
        const int j = PAR_THREAD * PAR_SHARE + k;
        if (is_scan || ended[k] < 0 || ended[k] >= room) continue;
        const par_node total = par_pairwise_total(blocks, j < continued ? chunks : 0, nodes, j - places[j],
                                                  places[j] + 1 PAR_OPERAND_NAMES);
        par_write_out(ended[k], total PAR_OPERAND_NAMES);
    }
}
