// Keys are read as the unsigned type par_keys. A key's rank orders it as libpar does. `infinity` has the bits of a
// float's infinity, or is 0 for integers, and `flip` has the bits that sign and direction invert.
#define PAR_SIGN ((par_keys)((par_keys)1 << (8 * sizeof(par_keys) - 1)))
#define PAR_HIGHEST_RANK ((par_keys)~(par_keys)0)

PAR_FUNCTION int par_is_nan(par_keys key, par_i64 infinity) {
    return infinity != 0 && (par_keys)(key & (PAR_SIGN - 1)) > (par_keys)infinity;
}

PAR_FUNCTION par_keys par_rank(par_keys key, par_i64 infinity, par_i64 flip) {
    const par_keys as_integer = infinity != 0 && key >= PAR_SIGN ? (par_keys)(PAR_SIGN - key) : key;
    return par_is_nan(key, infinity) ? PAR_HIGHEST_RANK : (par_keys)(as_integer ^ (par_keys)flip);
}
