// A body may be long, and its accesses are its own, so a thread takes one element at a time.
PAR_KERNEL void par_forall_elements(par_i64 size, PAR_GLOBAL par_u64* fault PAR_OPERANDS) {
    for (par_i64 i = PAR_GROUP * PAR_GROUP_SIZE + PAR_THREAD; i < size; i += PAR_GROUPS * PAR_GROUP_SIZE)
        par_run_element(i, fault PAR_OPERAND_NAMES);
}
