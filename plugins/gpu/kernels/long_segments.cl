// Runs before and after the vendor's segmented sort, for the segments that segmented_sort.cl skips. Each is cut into
// pieces, the vendor sorts the pieces' ranks, and rounds of merges join them. Only the last kernel writes an operand.
//
// A buffer has the ranks, and `payloads_at` bytes on, their 32-bit payloads, unless that is 0. With `copies` of the keys
// and values, a payload is a position in those. Without, it is the value, and the rank gives the key back.
#define PAR_RANK_BYTES (sizeof(par_keys) == 8 ? 8 : 4)
#define PAR_RANK_AT(buffer, i) par_load_word((buffer) + (i) * PAR_RANK_BYTES, PAR_RANK_BYTES)
#define PAR_PAYLOAD(buffer, i) (((PAR_GLOBAL par_u32*)((buffer) + payloads_at))[i])
#define PAR_KEY_COPY(i) (((PAR_GLOBAL par_keys*)copies)[i])
#define PAR_VALUE_COPY(i) (copies + (size * (par_i64)sizeof(par_keys) + 7) / 8 * 8 + (i) * value_bytes)
#define PAR_LISTED_PIECES(verdict) ((verdict)[2])

// A grid-stride loop over the elements, which takes none unless the offsets are good and a segment is over that length.
#define PAR_FOR_ELEMENTS_IF_OVER(length)                                                         \
    if (*verdict == 0 && (par_i64)PAR_LONGEST(verdict) > (length))                               \
        for (par_i64 i = PAR_GROUP * PAR_GROUP_SIZE + PAR_THREAD; i < size; i += PAR_GROUPS * PAR_GROUP_SIZE)

typedef struct {
    par_i64 start;
    par_i64 length;
} par_segment;

// The length is 0 for an element outside all segments.
PAR_FUNCTION par_segment par_segment_of(par_i64 i, PAR_GLOBAL const par_i64* firsts PAR_OFFSETS) {
    const par_i64 k = par_find_segment(i, firsts[i / PAR_CHUNK], firsts[i / PAR_CHUNK + 1] PAR_OFFSET_NAMES);
    const par_i64 end = par_offset(k + 1 PAR_OFFSET_NAMES);
    par_segment segment;
    segment.start = par_offset(k PAR_OFFSET_NAMES);
    segment.length = segment.start <= i && i < end ? end - segment.start : 0;
    return segment;
}

// The bounds start as zeros, so the vendor finds only empty segments past the last piece, or after bad offsets.
PAR_KERNEL void par_list_pieces(PAR_GLOBAL par_u32* verdict, par_i64 piece, PAR_GLOBAL par_i32* begins,
                                PAR_GLOBAL par_i32* ends PAR_OFFSETS PAR_OPERANDS) {
    if (*verdict != 0 || PAR_LONGEST(verdict) == 0) return;
    for (par_i64 k = PAR_GROUP * PAR_GROUP_SIZE + PAR_THREAD; k < segments; k += PAR_GROUPS * PAR_GROUP_SIZE) {
        const par_i64 start = par_offset(k PAR_OFFSET_NAMES);
        const par_i64 end = par_offset(k + 1 PAR_OFFSET_NAMES);
        if (end - start <= PAR_CHUNK) continue;
        par_u32 slot = PAR_ATOMIC_ADD_32(&PAR_LISTED_PIECES(verdict), (par_u32)(end - start - 1) / (par_u32)piece + 1);
        for (par_i64 begin = start; begin < end; begin += piece, ++slot) {
            begins[slot] = (par_i32)begin;
            ends[slot] = (par_i32)par_least(begin + piece, end);
        }
    }
}

PAR_KERNEL void par_rank_segments(PAR_GLOBAL const par_i64* firsts, PAR_GLOBAL const par_u32* verdict, par_i64 payloads_at,
                                  PAR_GLOBAL char* to, PAR_GLOBAL char* copies, PAR_GLOBAL const char* values,
                                  par_i64 value_stride, par_i64 value_bytes PAR_OFFSETS PAR_OPERANDS) {
    PAR_FOR_ELEMENTS_IF_OVER(PAR_CHUNK) {
        if (par_segment_of(i, firsts PAR_OFFSET_NAMES).length <= PAR_CHUNK) continue;
        const par_keys key = par_read_keys(i PAR_OPERAND_NAMES);
        const par_u64 value = values ? par_load_word(values + i * value_stride, value_bytes) : 0;
        par_store_word(to + i * PAR_RANK_BYTES, PAR_RANK_BYTES, par_rank(key, infinity, flip));
        if (payloads_at != 0) PAR_PAYLOAD(to, i) = copies ? (par_u32)i : (par_u32)value;
        if (copies) PAR_KEY_COPY(i) = key;
        if (copies && values) par_store_word(PAR_VALUE_COPY(i), value_bytes, value);
    }
}

// Merges neighbouring runs, whose length is a power of two. Each element searches the other run for its place.
PAR_KERNEL void par_merge_pieces(PAR_GLOBAL const par_i64* firsts, PAR_GLOBAL const par_u32* verdict, par_i64 payloads_at,
                                 PAR_GLOBAL char* from, PAR_GLOBAL char* to, par_i64 run PAR_OFFSETS PAR_OPERANDS) {
    PAR_FOR_ELEMENTS_IF_OVER(run) {
        const par_segment segment = par_segment_of(i, firsts PAR_OFFSET_NAMES);
        if (segment.length <= run) continue;
        const par_i64 own = (i - segment.start) & -run;
        const int is_second = (own & run) != 0;
        const par_i64 other = segment.start + par_least(own ^ run, segment.length);
        const par_u64 rank = PAR_RANK_AT(from, i);
        par_i64 low = other;
        par_i64 high = par_least(other + run, segment.start + segment.length);
        while (low < high) {
            const par_i64 middle = (low + high) >> 1;
            const par_u64 probe = PAR_RANK_AT(from, middle);
            const int goes_before = is_second ? probe <= rank : probe < rank;
            low = goes_before ? middle + 1 : low;
            high = goes_before ? high : middle;
        }
        const par_i64 place = i - (own & run) + (low - other);
        par_store_word(to + place * PAR_RANK_BYTES, PAR_RANK_BYTES, rank);
        if (payloads_at != 0) PAR_PAYLOAD(to, place) = PAR_PAYLOAD(from, i);
    }
}

// A segment is in the buffer `even` if it took an even number of merges.
PAR_KERNEL void par_unrank_segments(PAR_GLOBAL const par_i64* firsts, PAR_GLOBAL const par_u32* verdict, par_i64 payloads_at,
                                    PAR_GLOBAL char* even, PAR_GLOBAL char* odd, par_i64 piece, PAR_GLOBAL char* copies,
                                    PAR_GLOBAL char* values, par_i64 value_stride,
                                    par_i64 value_bytes PAR_OFFSETS PAR_OPERANDS) {
    PAR_FOR_ELEMENTS_IF_OVER(PAR_CHUNK) {
        const par_i64 length = par_segment_of(i, firsts PAR_OFFSET_NAMES).length;
        if (length <= PAR_CHUNK) continue;
        int is_odd = 0;
        for (par_i64 run = piece; run < length; run *= 2) is_odd = !is_odd;
        PAR_GLOBAL char* from = is_odd ? odd : even;
        const par_u32 payload = payloads_at != 0 ? PAR_PAYLOAD(from, i) : 0;
        par_write_out(i, copies ? PAR_KEY_COPY(payload) : (par_keys)(PAR_RANK_AT(from, i) ^ flip) PAR_OPERAND_NAMES);
        if (!values) continue;
        par_store_word(values + i * value_stride, value_bytes,
                       copies ? par_load_word(PAR_VALUE_COPY(payload), value_bytes) : payload);
    }
}
