// The nodes of argmin and argmax, or with PAR_FINDS_BOTH of minmax. Unlike a rank, a number's place in the order
// tells -0 from +0, and can be decoded. A NaN's is 0 in either direction, so it wins.
#if PAR_FINDS_BOTH
typedef par_keys par_second;
#else
typedef par_i64 par_second;
#endif

typedef struct {
    par_keys least;
    par_second second;  // It is the least's position, or else the least place in the other direction.
} par_node;

PAR_FUNCTION par_keys par_place_of(par_keys key, par_i64 infinity, par_i64 flip) {
    const par_keys magnitude_flip = infinity != 0 && key >= PAR_SIGN ? PAR_SIGN - 1 : 0;
    return par_is_nan(key, infinity) ? 0 : (par_keys)(key ^ magnitude_flip ^ (par_keys)flip);
}

PAR_FUNCTION par_keys par_key_at(par_keys place, par_i64 infinity, par_i64 flip) {
    const par_keys key = (par_keys)(place ^ (par_keys)flip);
    return infinity != 0 && key >= PAR_SIGN ? (par_keys)(key ^ (PAR_SIGN - 1)) : key;
}

PAR_FUNCTION par_node par_node_of(par_keys key, par_i64 i PAR_OPERANDS) {
    par_node node;
    node.least = par_place_of(key, infinity, flip);
    node.second = PAR_FINDS_BOTH ? (par_second)par_place_of(key, infinity, ~flip) : (par_second)i;
    return node;
}

PAR_FUNCTION par_node par_join(par_node a, par_node b) {
    if (PAR_FINDS_BOTH ? b.second < a.second : b.least < a.least) a.second = b.second;
    if (b.least < a.least) a.least = b.least;
    return a;
}

typedef par_keys par_in;
#define par_load_in par_load_keys
#define PAR_JOIN(a, b) par_join(a, b)
#define PAR_NODE_OF(key, i) par_node_of(key, i PAR_OPERAND_NAMES)

PAR_FUNCTION void par_finish_reduce(par_node total PAR_OPERANDS) {
    if (PAR_FINDS_BOTH) {
        par_write_out(0, par_key_at(total.least, infinity, flip) PAR_OPERAND_NAMES);
        par_write_out(1, par_key_at((par_keys)total.second, infinity, ~flip) PAR_OPERAND_NAMES);
    } else {
        par_write_out(0, total.second PAR_OPERAND_NAMES);
    }
}
