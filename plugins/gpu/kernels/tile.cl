// A work-group's tile is PAR_ROWS rows, and each thread has a quad of consecutive elements in each row. So a quad
// is one vector access, neighbouring threads' accesses coalesce, and nothing is transposed.
#define PAR_QUAD 4
#define PAR_ITEMS (PAR_ROWS * PAR_QUAD)
#define PAR_TILE ((par_i64)PAR_ITEMS * PAR_GROUP_SIZE)
// This is the place in the tile of the thread's item k.
#define PAR_PLACE(k) ((k) / PAR_QUAD * PAR_QUAD * PAR_GROUP_SIZE + PAR_THREAD * PAR_QUAD + (k) % PAR_QUAD)

PAR_FUNCTION par_i64 par_least(par_i64 a, par_i64 b) { return a < b ? a : b; }
PAR_FUNCTION par_i64 par_clamp(par_i64 x, par_i64 low, par_i64 high) { return x < low ? low : par_least(x, high); }

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define PAR_QUAD_ALIGNMENT(T) (sizeof(T) < 4 ? PAR_QUAD * sizeof(T) : 16)
#define PAR_DECLARE_QUAD(T) \
    typedef struct PAR_ALIGNED(PAR_QUAD_ALIGNMENT(T)) { T at[PAR_QUAD]; } par_quad
#define PAR_HAS_QUADS(T, data, stride, first, size) \
    ((first) + PAR_TILE <= (size) && (stride) == (par_i64)sizeof(T) && (par_u64)(data) % PAR_QUAD_ALIGNMENT(T) == 0)

// No use of a value comes between the loads, so they are all in flight at once. The last element stands in for
// those beyond it.
#define PAR_LOAD_COLUMN(T, items, data, stride, first, size)                                               \
    if (PAR_HAS_QUADS(T, data, stride, first, size)) {                                                     \
        PAR_DECLARE_QUAD(T);                                                                               \
        PAR_UNROLL for (int row = 0; row < PAR_ROWS; ++row) {                                              \
            const par_quad quad =                                                                          \
                ((PAR_GLOBAL const par_quad*)(data))[(first) / PAR_QUAD + (row * PAR_GROUP_SIZE + PAR_THREAD)]; \
            PAR_UNROLL for (int k = 0; k < PAR_QUAD; ++k) items[row * PAR_QUAD + k] = quad.at[k];          \
        }                                                                                                  \
    } else {                                                                                               \
        PAR_UNROLL for (int k = 0; k < PAR_ITEMS; ++k)                                                     \
            items[k] = *(PAR_GLOBAL const T*)((data) + par_least((first) + PAR_PLACE(k), (size) - 1) * (stride)); \
    }

// `member` is empty, or picks one of a tuple's.
#define PAR_STORE_EACH(T, items, member, data, stride, first, size)                                        \
    PAR_UNROLL for (int k = 0; k < PAR_ITEMS; ++k) {                                                       \
        const par_i64 i = (first) + PAR_PLACE(k);                                                          \
        if (i < (size)) *(PAR_GLOBAL T*)((data) + i * (stride)) = items[k] member;                         \
    }

#define PAR_STORE_COLUMN(T, items, member, data, stride, first, size)                                      \
    if (PAR_HAS_QUADS(T, data, stride, first, size)) {                                                     \
        PAR_DECLARE_QUAD(T);                                                                               \
        PAR_UNROLL for (int row = 0; row < PAR_ROWS; ++row) {                                              \
            par_quad quad;                                                                                 \
            PAR_UNROLL for (int k = 0; k < PAR_QUAD; ++k) quad.at[k] = items[row * PAR_QUAD + k] member;   \
            ((PAR_GLOBAL par_quad*)(data))[(first) / PAR_QUAD + (row * PAR_GROUP_SIZE + PAR_THREAD)] = quad; \
        }                                                                                                  \
    } else {                                                                                               \
        PAR_STORE_EACH(T, items, member, data, stride, first, size)                                        \
    }
// NOLINTEND(bugprone-macro-parentheses)
