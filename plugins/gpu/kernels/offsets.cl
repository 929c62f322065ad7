// Finds segments by their offsets. A first kernel checks those and leaves a verdict, and after any but 0 the second
// takes no elements. A work-group's tile has PAR_CHUNK elements.
#define PAR_CHUNK (PAR_ROWS * PAR_GROUP_SIZE)
#define PAR_BAD_OFFSETS 1

// The segments of a fold by key are its runs, whose number is on the device. They have no last offset.
#define PAR_OFFSETS , PAR_GLOBAL const char* offsets, par_i64 offset_stride, par_i64 offset_bytes, par_i64 segments, \
    PAR_GLOBAL const par_u64* runs, par_i64 size
#define PAR_OFFSET_NAMES , offsets, offset_stride, offset_bytes, segments, runs, size

PAR_FUNCTION par_u64 par_given_offset(par_i64 k PAR_OFFSETS) {
    return runs && k == segments ? (par_u64)size : par_load_word(offsets + k * offset_stride, offset_bytes);
}

PAR_FUNCTION par_i64 par_offset(par_i64 k PAR_OFFSETS) {
    return par_clamp((par_i64)par_given_offset(k PAR_OFFSET_NAMES), 0, size);
}

// Gives -1 for a segment whose offsets are bad.
PAR_FUNCTION par_i64 par_checked_length(par_i64 k PAR_OFFSETS) {
    const par_u64 start = par_given_offset(k PAR_OFFSET_NAMES);
    const par_u64 end = par_given_offset(k + 1 PAR_OFFSET_NAMES);
    return start > end || end > (par_u64)size ? -1 : (par_i64)(end - start);
}

// Gives the last segment from `low` to `high` that starts at or before element i.
PAR_FUNCTION par_i64 par_find_segment(par_i64 i, par_i64 low, par_i64 high PAR_OFFSETS) {
    while (low < high) {
        const par_i64 middle = high - (high - low) / 2;
        const int is_before = par_offset(middle PAR_OFFSET_NAMES) <= i;
        low = is_before ? middle : low;
        high = is_before ? high : middle - 1;
    }
    return low;
}

// Finds the segment at the start of each tile, and at the end of the last.
PAR_FUNCTION void par_find_firsts(par_i64 tiles, PAR_GLOBAL par_i64* firsts PAR_OFFSETS) {
    for (par_i64 tile = PAR_GROUP * PAR_GROUP_SIZE + PAR_THREAD; tile <= tiles; tile += PAR_GROUPS * PAR_GROUP_SIZE)
        firsts[tile] = par_find_segment(tile * PAR_CHUNK, 0, segments - 1 PAR_OFFSET_NAMES);
}

// A segment is cut into chunks of PAR_CHUNK, counted from its start. This gives the first start of one from
// element i on, given par_find_segment's answer for i.
PAR_FUNCTION par_i64 par_next_chunk(par_i64 i, par_i64 segment PAR_OFFSETS) {
    const par_i64 start = par_offset(segment PAR_OFFSET_NAMES);
    return i <= start ? start : par_least(i + ((start - i) & (PAR_CHUNK - 1)), par_offset(segment + 1 PAR_OFFSET_NAMES));
}
