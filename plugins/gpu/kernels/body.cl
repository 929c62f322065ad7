// Runs a forall's body for one element, and keeps the least of the faults.
PAR_FUNCTION par_in par_run_element(par_i64 i, PAR_GLOBAL par_u64* fault PAR_OPERANDS) {
    par_in results;
    const par_i64 code = par_run_in(i, &results PAR_OPERAND_NAMES);
    if (code != 0) {
        for (par_u64 seen = *(volatile PAR_GLOBAL par_u64*)fault; code < (par_i64)seen;) {
            const par_u64 found = PAR_COMPARE_EXCHANGE_64(fault, seen, (par_u64)code);
            seen = found == seen ? (par_u64)code : found;
        }
    }
    return results;
}
