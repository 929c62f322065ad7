// The nodes of a prefix sum of counts.
typedef PAR_COUNT par_node;
#define PAR_JOIN(a, b) ((a) + (b))
