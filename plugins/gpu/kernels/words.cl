// Elements whose size is a kernel's argument, so that one program serves all sizes.

PAR_FUNCTION par_u64 par_load_word(PAR_GLOBAL const char* place, par_i64 bytes) {
    return bytes == 4   ? *(PAR_GLOBAL const par_u32*)place
           : bytes == 8 ? *(PAR_GLOBAL const par_u64*)place
           : bytes == 2 ? *(PAR_GLOBAL const par_u16*)place
                        : *(PAR_GLOBAL const par_u8*)place;
}

PAR_FUNCTION void par_store_word(PAR_GLOBAL char* place, par_i64 bytes, par_u64 word) {
    if (bytes == 4) *(PAR_GLOBAL par_u32*)place = (par_u32)word;
    if (bytes == 8) *(PAR_GLOBAL par_u64*)place = word;
    if (bytes == 2) *(PAR_GLOBAL par_u16*)place = (par_u16)word;
    if (bytes == 1) *(PAR_GLOBAL par_u8*)place = (par_u8)word;
}

PAR_FUNCTION void par_copy_record(PAR_GLOBAL char* to, PAR_GLOBAL const char* from, par_i64 bytes, par_i64 word_bytes) {
    for (par_i64 done = 0; done < bytes; done += word_bytes)
        par_store_word(to + done, word_bytes, par_load_word(from + done, word_bytes));
}

// Adds to a little-endian u64 by its halves, since 64-bit atomics are slow in local memory, and optional in OpenCL.
#define PAR_ATOMIC_ADD_WIDE(halves, addend)                                                       \
    {                                                                                             \
        const par_u32 low = (par_u32)(addend);                                                    \
        const par_u32 carry = low != 0 && PAR_ATOMIC_ADD_32(halves, low) > ~low ? 1 : 0;          \
        const par_u32 high = (par_u32)((par_u64)(addend) >> 32) + carry;                          \
        if (high != 0) PAR_ATOMIC_ADD_32((halves) + 1, high);                                     \
    }
