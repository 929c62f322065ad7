PAR_KERNEL void par_transform_tiles(par_i64 first_tile, par_i64 size, PAR_GLOBAL char* out,
                                    par_i64 out_stride PAR_OPERANDS) {
    const par_i64 first = (first_tile + PAR_GROUP) * (PAR_GROUP_SIZE * PAR_ITEMS) + PAR_THREAD;
    if (first >= size) return;

    // No store and no branch comes between the loads, so they are all in flight at once.
    PAR_RESULT results[PAR_ITEMS];
    PAR_UNROLL for (int k = 0; k < PAR_ITEMS; ++k) {
        const par_i64 i = first + k * PAR_GROUP_SIZE < size ? first + k * PAR_GROUP_SIZE : first;
        results[k] = PAR_MAP(i);
    }
    PAR_UNROLL for (int k = 0; k < PAR_ITEMS; ++k) {
        const par_i64 i = first + k * PAR_GROUP_SIZE;
        if (i < size) *(PAR_GLOBAL PAR_RESULT*)(out + i * out_stride) = results[k];
    }
}
