// Each work-group counts its tiles in local memory, if the bins fit, and adds its counts to the output.
#define PAR_EDGE(k) par_rank(par_read_edges(k PAR_OPERAND_NAMES), infinity, flip)

// This is only for a first guess, so any rounding or overflow is harmless.
PAR_FUNCTION PAR_REAL par_distance(par_keys key, par_keys from) {
#if PAR_HAS_FLOATS
    union { par_keys bits; PAR_REAL value; } a, b;
    a.bits = key;
    b.bits = from;
    return a.value - b.value;
#else
    return (PAR_REAL)(par_keys)(key - from);
#endif
}

// The rank lies within the edges. Interpolation finds an even bin at once, and a binary search finds any other.
PAR_FUNCTION par_i64 par_find_bin(par_keys rank, PAR_REAL guess, par_i64 bins PAR_OPERANDS) {
    const par_i64 guessed = guess >= 0 && guess < 0x1p30f ? par_least((int)guess, bins - 1) : 0;
    const int is_below = rank < PAR_EDGE(guessed);
    if (!is_below && rank < PAR_EDGE(guessed + 1)) return guessed;
    par_i64 low = is_below ? 0 : guessed;
    for (par_i64 high = is_below ? guessed - 1 : bins - 1; low < high;) {
        const par_i64 middle = high - (high - low) / 2;
        const int is_before = PAR_EDGE(middle) <= rank;
        low = is_before ? middle : low;
        high = is_before ? high : middle - 1;
    }
    return low;
}

PAR_FUNCTION void par_add_count(PAR_GLOBAL char* place, par_i64 bytes, par_u32 count) {
    if (bytes == 4) PAR_ATOMIC_ADD_32((PAR_GLOBAL par_u32*)place, count);
    if (bytes == 8) PAR_ATOMIC_ADD_WIDE((PAR_GLOBAL par_u32*)place, count)
}

PAR_KERNEL void par_clear_counts(par_i64 bins, PAR_GLOBAL char* out, par_i64 out_stride, par_i64 out_bytes,
                                 PAR_GLOBAL par_u32* has_bad_data PAR_OPERANDS) {
    const par_i64 thread = PAR_GROUP * PAR_GROUP_SIZE + PAR_THREAD;
    if (thread == 0) *has_bad_data = 0;
    for (par_i64 bin = thread; bin < bins; bin += PAR_GROUPS * PAR_GROUP_SIZE)
        par_store_word(out + bin * out_stride, out_bytes, 0);
}

// `copies` of the bins fit in local memory, where threads that meet in a bin take different ones. It is a power of
// two, or 0.
PAR_KERNEL void par_count_in_bins(par_i64 bins, PAR_GLOBAL char* out, par_i64 out_stride, par_i64 out_bytes,
                                  PAR_GLOBAL par_u32* has_bad_data, par_i64 size, par_i64 copies PAR_OPERANDS) {
    PAR_SHARED par_u32 counts[PAR_LOCAL_BINS];
    for (int k = PAR_THREAD; k < bins * copies; k += PAR_GROUP_SIZE) counts[k] = 0;
    for (par_i64 k = PAR_GROUP * PAR_GROUP_SIZE + PAR_THREAD; k < bins; k += PAR_GROUPS * PAR_GROUP_SIZE) {
        if (PAR_EDGE(k) > PAR_EDGE(k + 1) || par_is_nan(par_read_edges(k + 1 PAR_OPERAND_NAMES), infinity))
            *has_bad_data = 1;
    }
    PAR_BARRIER();
    const par_keys bottom = par_read_edges(0 PAR_OPERAND_NAMES);
    const PAR_REAL scale = (PAR_REAL)bins / par_distance(par_read_edges(bins PAR_OPERAND_NAMES), bottom);
    const par_keys lowest = PAR_EDGE(0);
    const par_keys highest = PAR_EDGE(bins);
    for (par_i64 first = PAR_GROUP * PAR_TILE; first < size; first += PAR_GROUPS * PAR_TILE) {
        par_keys keys[PAR_ITEMS];
        par_load_keys(first, size, keys PAR_OPERAND_NAMES);
        PAR_UNROLL for (int k = 0; k < PAR_ITEMS; ++k) {
            const par_keys rank = par_rank(keys[k], infinity, flip);
            if (first + PAR_PLACE(k) >= size || rank < lowest || rank > highest) continue;
            const par_i64 bin = par_find_bin(rank, par_distance(keys[k], bottom) * scale, bins PAR_OPERAND_NAMES);
            if (copies != 0) PAR_ATOMIC_ADD_32(&counts[(int)bin * (int)copies + (PAR_THREAD & (int)(copies - 1))], 1U);
            if (copies == 0) par_add_count(out + bin * out_stride, out_bytes, 1);
        }
    }
    PAR_BARRIER();
    for (int bin = PAR_THREAD; copies != 0 && bin < bins; bin += PAR_GROUP_SIZE) {
        par_u32 count = 0;
        for (int copy = 0; copy < copies; ++copy) count += counts[bin * copies + copy];
        if (count != 0) par_add_count(out + bin * out_stride, out_bytes, count);
    }
}
