// One pass of an LSD radix sort, on 8 bits of keys of the unsigned type par_keys. Each work-group has a
// run of tiles. It sorts each tile by digit in local memory, so that neighbouring threads write to
// neighbouring addresses.
#define PAR_DIGITS 256
#define PAR_NIBBLES 16

// An entry packs an element's digit and its position in the tile into one integer.
#define PAR_ENTRY(digit, place) ((digit) << 16 | (place))
#define PAR_DIGIT_OF(entry) ((entry) >> 16)
#define PAR_PLACE_OF(entry) ((entry) & 0xffff)

PAR_FUNCTION par_u32 par_digit(par_keys key, par_i64 infinity, par_i64 flip, par_i64 shift) {
    return (par_u32)(par_rank(key, infinity, flip) >> shift) & (PAR_DIGITS - 1);
}

// Each work-group writes the histogram of its run of tiles to counts[run][digit].
PAR_KERNEL void par_count_digits(par_i64 size, par_i64 run_size, par_i64 infinity, par_i64 flip, par_i64 shift,
                                 PAR_GLOBAL const par_keys* keys, PAR_GLOBAL par_i64* counts) {
    PAR_SHARED par_u32 own[PAR_DIGITS];
    for (int digit = PAR_THREAD; digit < PAR_DIGITS; digit += PAR_GROUP_SIZE) own[digit] = 0;
    PAR_BARRIER();
    const par_i64 end = par_least(size, (PAR_GROUP + 1) * run_size);
    for (par_i64 j = PAR_GROUP * run_size + PAR_THREAD; j < end; j += PAR_GROUP_SIZE)
        PAR_ATOMIC_ADD_32(&own[par_digit(keys[j], infinity, flip, shift)], 1U);
    PAR_BARRIER();
    for (int digit = PAR_THREAD; digit < PAR_DIGITS; digit += PAR_GROUP_SIZE)
        counts[PAR_GROUP * PAR_DIGITS + digit] = own[digit];
}

// One work-group scans the histograms, which gives the output position of each count's first key.
PAR_KERNEL void par_place_digits(par_i64 runs, PAR_GLOBAL par_i64* counts) {
    PAR_SHARED par_i64 totals[PAR_DIGITS];
    for (int digit = PAR_THREAD; digit < PAR_DIGITS; digit += PAR_GROUP_SIZE) {
        par_i64 total = 0;
        for (par_i64 run = 0; run < runs; ++run) total += counts[run * PAR_DIGITS + digit];
        totals[digit] = total;
    }
    PAR_BARRIER();
    for (int digit = PAR_THREAD; digit < PAR_DIGITS; digit += PAR_GROUP_SIZE) {
        par_i64 place = 0;
        for (int lower = 0; lower < digit; ++lower) place += totals[lower];
        for (par_i64 run = 0; run < runs; ++run) {
            const par_i64 count = counts[run * PAR_DIGITS + digit];
            counts[run * PAR_DIGITS + digit] = place;
            place += count;
        }
    }
}

// Sorts the entries stably by the 4 bits at `shift`. Each thread counts its own in counters[nibble][thread],
// and an exclusive scan of those gives the positions. That scan is a tree with 16 children to a node.
PAR_FUNCTION void par_sort_tile(int shift, PAR_LOCAL par_u32* entries, PAR_LOCAL par_u16* counters,
                                PAR_LOCAL par_u16* row_totals, PAR_LOCAL par_u16* block_totals) {
    const int thread = PAR_THREAD;
    par_u32 own[PAR_ITEMS];
    for (int nibble = 0; nibble < PAR_NIBBLES; ++nibble) counters[nibble * PAR_GROUP_SIZE + thread] = 0;
    for (int k = 0; k < PAR_ITEMS; ++k) {
        own[k] = entries[thread * PAR_ITEMS + k];
        ++counters[(own[k] >> shift) % PAR_NIBBLES * PAR_GROUP_SIZE + thread];
    }
    PAR_BARRIER();

    par_u16 total = 0;
    for (int k = 0; k < PAR_NIBBLES; ++k) total += counters[thread * PAR_NIBBLES + k];
    row_totals[thread] = total;
    PAR_BARRIER();

    if (thread < PAR_GROUP_SIZE / PAR_NIBBLES) {
        par_u16 before = 0;
        for (int k = thread * PAR_NIBBLES; k < (thread + 1) * PAR_NIBBLES; ++k) {
            const par_u16 row = row_totals[k];
            row_totals[k] = before;
            before += row;
        }
        block_totals[thread] = before;
    }
    PAR_BARRIER();

    par_u16 place = row_totals[thread];
    for (int block = 0; block < thread / PAR_NIBBLES; ++block) place += block_totals[block];
    for (int k = 0; k < PAR_NIBBLES; ++k) {
        const par_u16 count = counters[thread * PAR_NIBBLES + k];
        counters[thread * PAR_NIBBLES + k] = place;
        place += count;
    }
    PAR_BARRIER();

    for (int k = 0; k < PAR_ITEMS; ++k)
        entries[counters[(own[k] >> shift) % PAR_NIBBLES * PAR_GROUP_SIZE + thread]++] = own[k];
    PAR_BARRIER();
}

PAR_KERNEL void par_scatter_digits(par_i64 size, par_i64 run_size, par_i64 infinity, par_i64 flip, par_i64 shift,
                                   PAR_GLOBAL const par_keys* keys, PAR_GLOBAL const par_i64* first_places,
                                   PAR_GLOBAL par_keys* sorted_keys, PAR_GLOBAL const char* values,
                                   PAR_GLOBAL char* sorted_values, par_i64 value_bytes) {
    PAR_SHARED par_i64 places[PAR_DIGITS];
    PAR_SHARED par_u16 starts[PAR_DIGITS];  // Each digit starts here in the sorted tile.
    PAR_SHARED par_u32 entries[PAR_TILE];
    PAR_SHARED par_u16 counters[PAR_NIBBLES * PAR_GROUP_SIZE];
    PAR_SHARED par_u16 row_totals[PAR_GROUP_SIZE];
    PAR_SHARED par_u16 block_totals[PAR_GROUP_SIZE / PAR_NIBBLES];
    for (int digit = PAR_THREAD; digit < PAR_DIGITS; digit += PAR_GROUP_SIZE)
        places[digit] = first_places[PAR_GROUP * PAR_DIGITS + digit];

    const par_i64 end = par_least(size, (PAR_GROUP + 1) * run_size);
    for (par_i64 tile = PAR_GROUP * run_size; tile < end; tile += PAR_TILE) {
        const int count = (int)par_least(end - tile, PAR_TILE);
        // The padding of a partial tile has the highest digit, and so stays at the end.
        for (int j = PAR_THREAD; j < PAR_TILE; j += PAR_GROUP_SIZE)
            entries[j] = PAR_ENTRY(j < count ? par_digit(keys[tile + j], infinity, flip, shift) : PAR_DIGITS - 1, j);
        PAR_BARRIER();
        par_sort_tile(16, entries, counters, row_totals, block_totals);
        par_sort_tile(20, entries, counters, row_totals, block_totals);

        for (int j = PAR_THREAD; j < count; j += PAR_GROUP_SIZE) {
            const par_u32 digit = PAR_DIGIT_OF(entries[j]);
            if (j == 0 || PAR_DIGIT_OF(entries[j - 1]) != digit) starts[digit] = j;
        }
        PAR_BARRIER();

        for (int j = PAR_THREAD; j < count; j += PAR_GROUP_SIZE) {
            const par_u32 digit = PAR_DIGIT_OF(entries[j]);
            const par_i64 from = tile + PAR_PLACE_OF(entries[j]);
            const par_i64 to = places[digit] + j - starts[digit];
            sorted_keys[to] = keys[from];
            if (value_bytes == 4) ((PAR_GLOBAL par_u32*)sorted_values)[to] = ((PAR_GLOBAL const par_u32*)values)[from];
            if (value_bytes == 8) ((PAR_GLOBAL par_u64*)sorted_values)[to] = ((PAR_GLOBAL const par_u64*)values)[from];
        }
        PAR_BARRIER();

        for (int j = PAR_THREAD; j < count; j += PAR_GROUP_SIZE) {
            const par_u32 digit = PAR_DIGIT_OF(entries[j]);
            if (j + 1 == count || PAR_DIGIT_OF(entries[j + 1]) != digit) places[digit] += j + 1 - starts[digit];
        }
        PAR_BARRIER();
    }
}
