// The nodes of a plain reduce or scan are its elements.
typedef par_in par_node;
#define PAR_JOIN(a, b) par_combine_in(a, b PAR_OPERAND_NAMES)
#define PAR_NODE_OF(element, i) (element)

PAR_FUNCTION void par_finish_reduce(par_node total PAR_OPERANDS) {
    par_write_out(0, has_init ? PAR_JOIN(PAR_INIT, total) : total PAR_OPERAND_NAMES);
}
