// to[j] = from[indices[j]], or from[j] if `indices` is null. An element is `words` words.
PAR_KERNEL void par_move(par_i64 size, PAR_GLOBAL char* to, par_i64 to_stride, PAR_GLOBAL const char* from,
                         par_i64 from_stride, par_i64 words, par_i64 word_bytes,
                         PAR_GLOBAL const char* indices, par_i64 index_bytes) {
    const par_i64 threads = PAR_GROUPS * PAR_GROUP_SIZE;
    for (par_i64 word = PAR_GROUP * PAR_GROUP_SIZE + PAR_THREAD; word < size * words; word += threads) {
        const par_i64 j = words == 1 ? word : word / words;
        const par_i64 offset = (word - j * words) * word_bytes;
        const par_i64 origin = !indices           ? j
                               : index_bytes == 4 ? (par_i64)((PAR_GLOBAL const par_u32*)indices)[j]
                                                  : ((PAR_GLOBAL const par_i64*)indices)[j];
        PAR_GLOBAL char* target = to + j * to_stride + offset;
        PAR_GLOBAL const char* source = from + origin * from_stride + offset;
        switch (word_bytes) {
            case 8: *(PAR_GLOBAL par_u64*)target = *(PAR_GLOBAL const par_u64*)source; break;
            case 4: *(PAR_GLOBAL par_u32*)target = *(PAR_GLOBAL const par_u32*)source; break;
            case 2: *(PAR_GLOBAL par_u16*)target = *(PAR_GLOBAL const par_u16*)source; break;
            default: *target = *source;
        }
    }
}

// indices[j] = j
PAR_KERNEL void par_count_up(par_i64 size, PAR_GLOBAL char* indices, par_i64 index_bytes) {
    const par_i64 threads = PAR_GROUPS * PAR_GROUP_SIZE;
    for (par_i64 j = PAR_GROUP * PAR_GROUP_SIZE + PAR_THREAD; j < size; j += threads) {
        if (index_bytes == 4) {
            ((PAR_GLOBAL par_u32*)indices)[j] = (par_u32)j;
        } else {
            ((PAR_GLOBAL par_i64*)indices)[j] = j;
        }
    }
}
