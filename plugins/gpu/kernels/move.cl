// Moves `size` elements of `words` words each. `indices` may be null. Otherwise this is a gather, or if
// `scatters` a scatter, and an index that is not below `limit` moves nothing.
PAR_KERNEL void par_move(par_i64 size, PAR_GLOBAL char* to, par_i64 to_stride, PAR_GLOBAL const char* from,
                         par_i64 from_stride, par_i64 words, par_i64 word_bytes,
                         PAR_GLOBAL const char* indices, par_i64 index_stride, par_i64 index_bytes,
                         par_i64 limit, par_i64 scatters) {
    const par_i64 threads = PAR_GROUPS * PAR_GROUP_SIZE;
    for (par_i64 word = PAR_GROUP * PAR_GROUP_SIZE + PAR_THREAD; word < size * words; word += threads) {
        const par_i64 j = words == 1 ? word : word / words;
        const par_i64 offset = (word - j * words) * word_bytes;
        const par_i64 index = !indices           ? j
                              : index_bytes == 4 ? (par_i64)*(PAR_GLOBAL const par_u32*)(indices + j * index_stride)
                                                 : *(PAR_GLOBAL const par_i64*)(indices + j * index_stride);
        if ((par_u64)index >= (par_u64)limit) continue;
        PAR_GLOBAL char* target = to + (scatters ? index : j) * to_stride + offset;
        PAR_GLOBAL const char* source = from + (scatters ? j : index) * from_stride + offset;
        par_store_word(target, word_bytes, par_load_word(source, word_bytes));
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
