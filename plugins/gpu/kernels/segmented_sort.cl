// Sorts short segments in place, in one pass. A work-group takes the segments that start in its tile. Each element
// counts those of its segment that go before it, which needs no barrier, and whose reads are mostly broadcasts.
#define PAR_SHARE (2 * PAR_ROWS)

// A segment is long if it has over PAR_CHUNK elements. The verdict is followed by the length of the longest such one.
#define PAR_LONGEST(verdict) ((verdict)[1])

PAR_KERNEL void par_measure_segments(par_i64 tiles, PAR_GLOBAL par_i64* firsts,
                                     PAR_GLOBAL par_u32* verdict PAR_OFFSETS PAR_OPERANDS) {
    par_find_firsts(tiles, firsts PAR_OFFSET_NAMES);
    for (par_i64 k = PAR_GROUP * PAR_GROUP_SIZE + PAR_THREAD; k < segments; k += PAR_GROUPS * PAR_GROUP_SIZE) {
        const par_i64 length = par_checked_length(k PAR_OFFSET_NAMES);
        if (length < 0) *verdict = PAR_BAD_OFFSETS;
        if (length > PAR_CHUNK) PAR_ATOMIC_MAX_32(&PAR_LONGEST(verdict), (par_u32)par_least(length, 0x7fffffff));
    }
}

// Each value is one word, or there are none. Long segments are skipped, and if nothing else will sort them, so are all.
PAR_KERNEL void par_sort_segments(par_i64 first_tile, PAR_GLOBAL const par_i64* firsts, PAR_GLOBAL const par_u32* verdict,
                                  par_i64 allows_long, PAR_GLOBAL char* values, par_i64 value_stride,
                                  par_i64 value_bytes PAR_OFFSETS PAR_OPERANDS) {
    PAR_SHARED par_keys ranks[2 * PAR_CHUNK];
    const par_i64 tile = first_tile + PAR_GROUP;
    const par_i64 first_segment = firsts[tile];
    const par_i64 last_segment = firsts[tile + 1];
    const par_i64 first = par_next_chunk(tile * PAR_CHUNK, first_segment PAR_OFFSET_NAMES);
    const par_i64 end = par_next_chunk((tile + 1) * PAR_CHUNK, last_segment PAR_OFFSET_NAMES);
    const int has_no_short = first_segment == last_segment && par_checked_length(first_segment PAR_OFFSET_NAMES) > PAR_CHUNK;
    const int count = *verdict != 0 || (PAR_LONGEST(verdict) != 0 && !allows_long) || has_no_short ? 0 : (int)(end - first);
    par_keys own_keys[PAR_SHARE];
    par_u64 own_values[PAR_SHARE];
    PAR_UNROLL for (int k = 0; k < PAR_SHARE; ++k) {
        const int j = k * PAR_GROUP_SIZE + PAR_THREAD;
        if (j >= count) continue;
        own_keys[k] = par_read_keys(first + j PAR_OPERAND_NAMES);
        own_values[k] = values ? par_load_word(values + (first + j) * value_stride, value_bytes) : 0;
        ranks[j] = par_rank(own_keys[k], infinity, flip);
    }
    PAR_BARRIER();
    PAR_UNROLL for (int k = 0; k < PAR_SHARE; ++k) {
        const int j = k * PAR_GROUP_SIZE + PAR_THREAD;
        if (j >= count) continue;
        const par_i64 segment = par_find_segment(first + j, first_segment, last_segment PAR_OFFSET_NAMES);
        const int start = (int)(par_offset(segment PAR_OFFSET_NAMES) - first);
        const int stop = (int)(par_offset(segment + 1 PAR_OFFSET_NAMES) - first);
        if (stop - start > PAR_CHUNK) continue;
        const par_keys rank = ranks[j];
        int place = start;
        for (int other = start; other < stop; ++other) place += other < j ? ranks[other] <= rank : ranks[other] < rank;
        par_write_out(first + place, own_keys[k] PAR_OPERAND_NAMES);
        if (values) par_store_word(values + (first + place) * value_stride, value_bytes, own_values[k]);
    }
}
