// One pass of an LSD radix sort, on 8 bits of keys of the unsigned type PAR_KEY. Each work-group has a
// run of tiles. It sorts each tile by digit in local memory, so that neighbouring threads write to
// neighbouring addresses.
#define PAR_DIGITS 256
#define PAR_NIBBLES 16
#define PAR_TILE (PAR_GROUP_SIZE * PAR_ITEMS)
#define PAR_SIGN ((PAR_KEY)1 << (8 * sizeof(PAR_KEY) - 1))

// An entry packs an element's digit and its position in the tile into one integer.
#define PAR_ENTRY(digit, place) ((digit) << 16 | (place))
#define PAR_DIGIT_OF(entry) ((entry) >> 16)
#define PAR_PLACE_OF(entry) ((entry) & 0xffff)

// Gives a digit of the key's rank, which orders keys as libpar does without changing them. `infinity` is
// the bits of a float's infinity, or 0 for integers. `flip` has the bits that sign and direction invert.
PAR_FUNCTION uint par_digit(PAR_KEY key, long infinity, long flip, long shift) {
    PAR_KEY rank = key;
    if (infinity != 0) {
        const PAR_KEY magnitude = key & (PAR_SIGN - 1);
        if (magnitude > (PAR_KEY)infinity) return PAR_DIGITS - 1;
        rank = key == magnitude ? PAR_SIGN + magnitude : PAR_SIGN - magnitude;
    }
    return (uint)((rank ^ (PAR_KEY)flip) >> shift) & (PAR_DIGITS - 1);
}

// Each work-group writes the histogram of its run of tiles to counts[run][digit].
PAR_KERNEL void par_count_digits(long size, long run_size, long infinity, long flip, long shift,
                                 __global const PAR_KEY* keys, __global long* counts) {
    __local uint own[PAR_DIGITS];
    for (int digit = PAR_THREAD; digit < PAR_DIGITS; digit += PAR_GROUP_SIZE) own[digit] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    const long end = min(size, (PAR_GROUP + 1) * run_size);
    for (long j = PAR_GROUP * run_size + PAR_THREAD; j < end; j += PAR_GROUP_SIZE)
        atomic_inc(&own[par_digit(keys[j], infinity, flip, shift)]);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int digit = PAR_THREAD; digit < PAR_DIGITS; digit += PAR_GROUP_SIZE)
        counts[PAR_GROUP * PAR_DIGITS + digit] = own[digit];
}

// One work-group scans the histograms, which gives the output position of each count's first key.
PAR_KERNEL void par_place_digits(long runs, __global long* counts) {
    __local long totals[PAR_DIGITS];
    for (int digit = PAR_THREAD; digit < PAR_DIGITS; digit += PAR_GROUP_SIZE) {
        long total = 0;
        for (long run = 0; run < runs; ++run) total += counts[run * PAR_DIGITS + digit];
        totals[digit] = total;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int digit = PAR_THREAD; digit < PAR_DIGITS; digit += PAR_GROUP_SIZE) {
        long place = 0;
        for (int lower = 0; lower < digit; ++lower) place += totals[lower];
        for (long run = 0; run < runs; ++run) {
            const long count = counts[run * PAR_DIGITS + digit];
            counts[run * PAR_DIGITS + digit] = place;
            place += count;
        }
    }
}

// Sorts the entries stably by the 4 bits at `shift`. Each thread counts its own in counters[nibble][thread],
// and an exclusive scan of those gives the positions. That scan is a tree with 16 children to a node.
PAR_FUNCTION void par_sort_tile(int shift, __local uint* entries, __local ushort* counters,
                                __local ushort* row_totals, __local ushort* block_totals) {
    const int thread = PAR_THREAD;
    uint own[PAR_ITEMS];
    for (int nibble = 0; nibble < PAR_NIBBLES; ++nibble) counters[nibble * PAR_GROUP_SIZE + thread] = 0;
    for (int k = 0; k < PAR_ITEMS; ++k) {
        own[k] = entries[thread * PAR_ITEMS + k];
        ++counters[(own[k] >> shift) % PAR_NIBBLES * PAR_GROUP_SIZE + thread];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    ushort total = 0;
    for (int k = 0; k < PAR_NIBBLES; ++k) total += counters[thread * PAR_NIBBLES + k];
    row_totals[thread] = total;
    barrier(CLK_LOCAL_MEM_FENCE);

    if (thread < PAR_GROUP_SIZE / PAR_NIBBLES) {
        ushort before = 0;
        for (int k = thread * PAR_NIBBLES; k < (thread + 1) * PAR_NIBBLES; ++k) {
            const ushort row = row_totals[k];
            row_totals[k] = before;
            before += row;
        }
        block_totals[thread] = before;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    ushort place = row_totals[thread];
    for (int block = 0; block < thread / PAR_NIBBLES; ++block) place += block_totals[block];
    for (int k = 0; k < PAR_NIBBLES; ++k) {
        const ushort count = counters[thread * PAR_NIBBLES + k];
        counters[thread * PAR_NIBBLES + k] = place;
        place += count;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int k = 0; k < PAR_ITEMS; ++k)
        entries[counters[(own[k] >> shift) % PAR_NIBBLES * PAR_GROUP_SIZE + thread]++] = own[k];
    barrier(CLK_LOCAL_MEM_FENCE);
}

PAR_KERNEL void par_scatter_digits(long size, long run_size, long infinity, long flip, long shift,
                                   __global const PAR_KEY* keys, __global const long* first_places,
                                   __global PAR_KEY* sorted_keys, __global const char* values,
                                   __global char* sorted_values, long value_bytes) {
    __local long places[PAR_DIGITS];
    __local ushort starts[PAR_DIGITS];  // Each digit starts here in the sorted tile.
    __local uint entries[PAR_TILE];
    __local ushort counters[PAR_NIBBLES * PAR_GROUP_SIZE];
    __local ushort row_totals[PAR_GROUP_SIZE];
    __local ushort block_totals[PAR_GROUP_SIZE / PAR_NIBBLES];
    for (int digit = PAR_THREAD; digit < PAR_DIGITS; digit += PAR_GROUP_SIZE)
        places[digit] = first_places[PAR_GROUP * PAR_DIGITS + digit];

    const long end = min(size, (PAR_GROUP + 1) * run_size);
    for (long tile = PAR_GROUP * run_size; tile < end; tile += PAR_TILE) {
        const int count = (int)min(end - tile, (long)PAR_TILE);
        // The padding of a partial tile has the highest digit, and so stays at the end.
        for (int j = PAR_THREAD; j < PAR_TILE; j += PAR_GROUP_SIZE)
            entries[j] = PAR_ENTRY(j < count ? par_digit(keys[tile + j], infinity, flip, shift) : PAR_DIGITS - 1, j);
        barrier(CLK_LOCAL_MEM_FENCE);
        par_sort_tile(16, entries, counters, row_totals, block_totals);
        par_sort_tile(20, entries, counters, row_totals, block_totals);

        for (int j = PAR_THREAD; j < count; j += PAR_GROUP_SIZE) {
            const uint digit = PAR_DIGIT_OF(entries[j]);
            if (j == 0 || PAR_DIGIT_OF(entries[j - 1]) != digit) starts[digit] = j;
        }
        barrier(CLK_LOCAL_MEM_FENCE);

        for (int j = PAR_THREAD; j < count; j += PAR_GROUP_SIZE) {
            const uint digit = PAR_DIGIT_OF(entries[j]);
            const long from = tile + PAR_PLACE_OF(entries[j]);
            const long to = places[digit] + j - starts[digit];
            sorted_keys[to] = keys[from];
            if (value_bytes == 4) ((__global uint*)sorted_values)[to] = ((__global const uint*)values)[from];
            if (value_bytes == 8) ((__global ulong*)sorted_values)[to] = ((__global const ulong*)values)[from];
        }
        barrier(CLK_LOCAL_MEM_FENCE);

        for (int j = PAR_THREAD; j < count; j += PAR_GROUP_SIZE) {
            const uint digit = PAR_DIGIT_OF(entries[j]);
            if (j + 1 == count || PAR_DIGIT_OF(entries[j + 1]) != digit) places[digit] += j + 1 - starts[digit];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
