// A group-by, by atomics on a table of u64 words, in which word w of a slot is at w * slots + slot. Each value is
// encoded so that 0 is the identity. A work-group has copies of a small table in local memory.
//
// PAR_COLUMNS(X) calls X(column, its first word, built-in, form, bytes of the output, bits of the value) for each column.
#define PAR_SUM 1
#define PAR_PRODUCT 2
#define PAR_MIN 3
#define PAR_MAX 4
#define PAR_BIT_AND 5
#define PAR_BIT_OR 6
#define PAR_BIT_XOR 7

#define PAR_UNSIGNED 0
#define PAR_SIGNED 1
#define PAR_FLOAT 2
#define PAR_TOP_BIT ((par_u64)1 << 63)

// A float sum is core/request/binned_sum.h's. A first pass finds the unit of each slot's top bin.
#define PAR_UNIT_WORD 0
#define PAR_NON_FINITE_WORD 1
#define PAR_SLICE_WORDS 2
#define PAR_SLICES 4
#define PAR_SLICE_BITS 24
#define PAR_LOWEST_UNIT 21
#define PAR_IS_BINNED(builtin, form) ((builtin) == PAR_SUM && (form) == PAR_FLOAT)

#define PAR_BIT_CAST(name, From, To)     \
    PAR_FUNCTION To name(From x) {       \
        union { From from; To to; } both; \
        both.from = x;                   \
        return both.to;                  \
    }
PAR_BIT_CAST(par_bits_of_f32, par_f32, par_u32)
#if PAR_HAS_F64
PAR_BIT_CAST(par_bits_of_f64, par_f64, par_u64)
#endif

PAR_FUNCTION par_u64 par_encode(par_u64 bits, int builtin, int form, int bytes) {
    if (builtin != PAR_MIN && builtin != PAR_MAX) return builtin == PAR_PRODUCT ? bits - 1 : builtin == PAR_BIT_AND ? ~bits : bits;
    const par_u64 top = bits << (64 - 8 * bytes);
    if (form == PAR_FLOAT && (top & ~PAR_TOP_BIT) > (bytes == 4 ? (par_u64)0xff << 55 : (par_u64)0x7ff << 52)) return ~(par_u64)0;
    const par_u64 place = form == PAR_FLOAT && top >= PAR_TOP_BIT ? ~top : form != PAR_UNSIGNED ? top ^ PAR_TOP_BIT : top;
    return builtin == PAR_MIN ? ~place : place;
}

PAR_FUNCTION par_u64 par_decode(par_u64 word, int builtin, int form, int bytes) {
    if (builtin != PAR_MIN && builtin != PAR_MAX) return builtin == PAR_PRODUCT ? word + 1 : builtin == PAR_BIT_AND ? ~word : word;
    const par_u64 place = builtin == PAR_MIN ? ~word : word;
    const par_u64 top = form == PAR_FLOAT && place < PAR_TOP_BIT ? ~place : form != PAR_UNSIGNED ? place ^ PAR_TOP_BIT : place;
    return top >> (64 - 8 * bytes);
}

PAR_FUNCTION par_u64 par_merge_words(par_u64 a, par_u64 b, int builtin) {
    if (builtin == PAR_MIN || builtin == PAR_MAX) return a < b ? b : a;
    if (builtin == PAR_BIT_AND || builtin == PAR_BIT_OR) return a | b;
    return builtin == PAR_SUM ? a + b : builtin == PAR_BIT_XOR ? a ^ b : (a + 1) * (b + 1) - 1;
}

// Most words of a min or max change nothing, and then cost only a read. A stale one is safe, since those only grow.
#define PAR_DEFINE_UPDATE(name, SPACE)                                                          \
    PAR_FUNCTION void name(SPACE par_u64* place, par_u64 word, int builtin) {                   \
        if (builtin == PAR_SUM) PAR_ATOMIC_ADD_WIDE((SPACE par_u32*)place, word)                \
        if (builtin == PAR_SUM) return;                                                         \
        for (par_u64 seen = word != 0 ? *(volatile SPACE par_u64*)place : 0;;) {                \
            const par_u64 merged = par_merge_words(seen, word, builtin);                        \
            if (merged == seen) return;                                                         \
            const par_u64 found = PAR_COMPARE_EXCHANGE_64(place, seen, merged);                 \
            if (found == seen) return;                                                          \
            seen = found;                                                                       \
        }                                                                                       \
    }
PAR_DEFINE_UPDATE(par_update_local, PAR_LOCAL)
PAR_DEFINE_UPDATE(par_update_global, PAR_GLOBAL)

#define PAR_TABLES , PAR_GLOBAL par_u64* table, PAR_LOCAL par_u64* own, par_i64 slots, par_i64 copies
#define PAR_TABLE_NAMES , table, own, slots, copies

PAR_FUNCTION void par_update(int w, par_i64 slot, par_u64 word, int builtin PAR_TABLES) {
    if (copies != 0) par_update_local(own + (int)((w * slots + slot) * copies + (PAR_THREAD & (copies - 1))), word, builtin);
    if (copies == 0) par_update_global(table + w * slots + slot, word, builtin);
}

PAR_FUNCTION void par_flush(int w, int builtin PAR_TABLES) {
    for (int slot = PAR_THREAD; copies != 0 && slot < slots; slot += PAR_GROUP_SIZE) {
        par_u64 word = 0;
        for (int copy = 0; copy < copies; ++copy) word = par_merge_words(word, own[(w * slots + slot) * copies + copy], builtin);
        par_update_global(table + w * slots + slot, word, builtin);
    }
}

#if PAR_HAS_F64
PAR_BIT_CAST(par_f64_of, par_u64, par_f64)

PAR_FUNCTION par_f64 par_scale_of(par_i64 slot, int w, PAR_GLOBAL const par_u64* table, par_i64 slots) {
    return par_f64_of((2046 - PAR_LOWEST_UNIT - table[(w + PAR_UNIT_WORD) * slots + slot]) << 52);
}

// The unit word counts from the lowest unit. The other has a bit for each infinity, and both for a NaN.
PAR_FUNCTION void par_add_term(par_u64 bits, int w, par_i64 slot, par_i64 finds_units PAR_TABLES) {
    const int exponent = (int)(bits >> 52 & 2047);
    if (finds_units && exponent == 2047)
        par_update(w + PAR_NON_FINITE_WORD, slot, bits << 12 != 0 ? 3 : 1 + (bits >> 63), PAR_BIT_OR PAR_TABLE_NAMES);
    if (finds_units && exponent != 2047 && exponent > PAR_LOWEST_UNIT)
        par_update(w + PAR_UNIT_WORD, slot, (exponent - PAR_LOWEST_UNIT) / PAR_SLICE_BITS * PAR_SLICE_BITS, PAR_MAX PAR_TABLE_NAMES);
    if (finds_units || exponent == 2047) return;
    par_f64 rest = par_f64_of(bits) * par_scale_of(slot, w, table, slots);
    for (int k = 0; k < PAR_SLICES; ++k) {
        const int slice = (int)rest;
        par_update(w + PAR_SLICE_WORDS + k, slot, (par_u64)(par_i64)slice, PAR_SUM PAR_TABLE_NAMES);
        rest = (rest - slice) * (1 << PAR_SLICE_BITS);
    }
}

PAR_FUNCTION void par_add_total(PAR_GLOBAL char* out, int bytes, int w, par_i64 slot, PAR_GLOBAL const par_u64* table,
                                par_i64 slots) {
    par_f64 total = 0;
    for (int k = 0; k < PAR_SLICES; ++k)
        total = total * (1 << PAR_SLICE_BITS) + (par_f64)(par_i64)table[(w + PAR_SLICE_WORDS + k) * slots + slot];
    total = total * 0x1p-72 * (1 / par_scale_of(slot, w, table, slots));
    const par_u64 non_finite = table[(w + PAR_NON_FINITE_WORD) * slots + slot];
    if (non_finite != 0) total = par_f64_of((non_finite == 3 ? (par_u64)0xfff << 51 : (par_u64)0x7ff << 52) | (non_finite == 2 ? PAR_TOP_BIT : 0));
    if (total != 0 && bytes == 4) *(PAR_GLOBAL par_f32*)out = (par_f32)(*(PAR_GLOBAL par_f32*)out + total);
    if (total != 0 && bytes == 8) *(PAR_GLOBAL par_f64*)out += total;
}
#else
#define par_add_term(...) (void)0
#define par_add_total(...) (void)0
#endif

#define PAR_ADD_VALUE(column, w, builtin, form, bytes, bits)                                                       \
    if (PAR_IS_BINNED(builtin, form)) par_add_term(bits, w, slot, finds_units PAR_TABLE_NAMES);                    \
    if (!PAR_IS_BINNED(builtin, form) && !finds_units)                                                             \
        par_update(w, slot, par_encode(bits, builtin, form, bytes), builtin PAR_TABLE_NAMES);

// The second pass leaves the local units 0, so it does not write the global ones while others read them.
#define PAR_FLUSH_COLUMN(column, w, builtin, form, bytes, bits)                                                    \
    for (int k = 0; k < (PAR_IS_BINNED(builtin, form) ? PAR_SLICE_WORDS + PAR_SLICES : 1); ++k)                    \
        par_flush(w + k, !PAR_IS_BINNED(builtin, form) || k >= PAR_SLICE_WORDS ? builtin : k == PAR_UNIT_WORD ? PAR_MAX : PAR_BIT_OR \
                             PAR_TABLE_NAMES);

#define PAR_FINISH_COLUMN(column, w, builtin, form, bytes, bits)                                                   \
    {                                                                                                              \
        PAR_GLOBAL char* const out = out_data##column + slot * out_stride##column;                                 \
        const par_u64 word = table[w * slots + slot];                                                              \
        if (PAR_IS_BINNED(builtin, form)) par_add_total(out, bytes, w, slot, table, slots);                        \
        if (!PAR_IS_BINNED(builtin, form) && word != 0) {                                                          \
            const par_u64 old = par_encode(par_load_word(out, bytes), builtin, form, bytes);                       \
            par_store_word(out, bytes, par_decode(par_merge_words(old, word, builtin), builtin, form, bytes));     \
        }                                                                                                          \
    }

PAR_KERNEL void par_add_to_groups(par_i64 size, PAR_GLOBAL par_u64* table, par_i64 slots, par_i64 copies,
                                  par_i64 finds_units, PAR_GLOBAL par_u32* has_bad_data PAR_OPERANDS) {
    PAR_SHARED par_u64 own[PAR_LOCAL_WORDS];
    for (int k = PAR_THREAD; k < PAR_WORDS * slots * copies; k += PAR_GROUP_SIZE) own[k] = 0;
    PAR_BARRIER();
    for (par_i64 first = PAR_GROUP * PAR_TILE; first < size; first += PAR_GROUPS * PAR_TILE) {
        par_in items[PAR_ITEMS];
        par_load_in(first, size, items PAR_OPERAND_NAMES);
        PAR_UNROLL for (int k = 0; k < PAR_ITEMS; ++k) {
            const par_in item = items[k];
            const par_i64 slot = first + PAR_PLACE(k) < size ? item.PAR_SLOT_MEMBER : slots;
            if (slot > slots) *has_bad_data = 1;
            if (slot >= slots) continue;
            PAR_COLUMNS(PAR_ADD_VALUE)
        }
    }
    PAR_BARRIER();
    PAR_COLUMNS(PAR_FLUSH_COLUMN)
}

PAR_KERNEL void par_finish_groups(PAR_GLOBAL const par_u64* table, par_i64 slots,
                                  PAR_GLOBAL const par_u32* has_bad_data PAR_OPERANDS) {
    if (*has_bad_data) return;
    for (par_i64 slot = PAR_GROUP * PAR_GROUP_SIZE + PAR_THREAD; slot < slots; slot += PAR_GROUPS * PAR_GROUP_SIZE) {
        PAR_COLUMNS(PAR_FINISH_COLUMN)
    }
}
