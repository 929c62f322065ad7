// A scatter that keeps the last value for each slot, in three passes: the slots that are named are cleared, each gets
// the highest position that names it, and those elements move. A slot above `limit` is bad data.
#define PAR_CLEARS 0
#define PAR_CLAIMS 1

PAR_KERNEL void par_keep_last(par_i64 pass, par_i64 size, par_i64 slots, par_u64 limit, PAR_GLOBAL par_u32* winners,
                              PAR_GLOBAL par_u32* has_bad_data PAR_OPERANDS) {
    const par_i64 thread = PAR_GROUP * PAR_GROUP_SIZE + PAR_THREAD;
    if (pass == PAR_CLEARS && thread == 0) *has_bad_data = 0;
    if (pass > PAR_CLAIMS && *has_bad_data) return;
    for (par_i64 i = thread; i < size; i += PAR_GROUPS * PAR_GROUP_SIZE) {
        const par_u64 slot = (par_u64)(par_i64)PAR_SLOT_OF(i);
        if (pass == PAR_CLAIMS && slot > limit) *has_bad_data = 1;
        if (slot >= (par_u64)slots) continue;
        if (pass == PAR_CLEARS) winners[slot] = 0;
        if (pass == PAR_CLAIMS) PAR_ATOMIC_MAX_32(&winners[slot], (par_u32)i);
        if (pass > PAR_CLAIMS && winners[slot] == i)
            par_put_in((par_i64)slot, i, par_read_in(i PAR_OPERAND_NAMES) PAR_OPERAND_NAMES);
    }
}
