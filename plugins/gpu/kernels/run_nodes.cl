// The nodes of a fold by key whose grouping is free: how many runs start in it, and the total since the last did.
typedef struct {
    par_in value;
    PAR_COUNT runs;
} par_node;

PAR_FUNCTION par_node par_node_of(par_in value, int starts_run) {
    par_node node;
    node.value = value;
    node.runs = starts_run;
    return node;
}

PAR_FUNCTION par_node par_join(par_node a, par_node b PAR_OPERANDS) {
    if (b.runs == 0) b.value = par_combine_in(a.value, b.value PAR_OPERAND_NAMES);
    b.runs += a.runs;
    return b;
}

#define PAR_JOIN(a, b) par_join(a, b PAR_OPERAND_NAMES)
