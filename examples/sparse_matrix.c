/* Turns a square matrix's unordered entries (COO) into compressed rows (CSR), adding duplicates, and
 * multiplies a vector by it.
 *
 *     sparse_matrix [ENTRIES] */
#include "example.h"

typedef struct {
    uint32_t row, column;
    double value;
} entry;

/* Row r has the columns and values from rows[r] up to rows[r + 1]. */
typedef struct {
    par_array rows, columns, values;
} csr_matrix;

static csr_matrix compress(par_array entries, size_t row_count) {
    /* One key orders the entries by row and then by column, and brings duplicates together. */
    const par_array place[] = {par_field(entries, offsetof(entry, row), PAR_U32),
                               par_field(entries, offsetof(entry, column), PAR_U32)};
    const par_array keys = allocate(entries.size, PAR_U64);
    const par_array values = allocate(entries.size, PAR_F64);
    check(par_transform(NULL, place, 2, keys, expression("(row, column) => u64(row) << 32 | column")));
    check(par_copy(NULL, par_field(entries, offsetof(entry, value), PAR_F64), values));
    check(par_sort_by_key(NULL, keys, values, PAR_ASCENDING));

    par_array distinct = allocate(entries.size, PAR_U64);
    const par_array sums = allocate(entries.size, PAR_F64);
    size_t count = 0;
    check(par_reduce_by_key(NULL, keys, values, distinct, sums, PAR_SUM, &count));
    distinct = par_slice(distinct, 0, count);

    const csr_matrix matrix = {.rows = allocate(row_count + 1, PAR_U32),
                               .columns = allocate(count, PAR_U32),
                               .values = par_slice(sums, 0, count)};
    check(par_transform(NULL, &distinct, 1, matrix.columns, expression("(key) => u32(key)")));

    /* A row starts where its column 0 would be, whether or not it is empty. */
    const par_array first_keys = allocate(row_count + 1, PAR_U64);
    const uint64_t one_row = (uint64_t)1 << 32;
    check(par_sequence(NULL, first_keys, NULL, &one_row));
    check(par_lower_bound(NULL, distinct, first_keys, matrix.rows, PAR_ASCENDING));
    return matrix;
}

static par_array multiply(csr_matrix matrix, par_array x) {
    const par_array in[] = {matrix.values, matrix.columns, x};
    const par_array products = allocate(matrix.values.size, PAR_F64);
    const par_array y = allocate(matrix.rows.size - 1, PAR_F64);
    check(par_transform(NULL, in, 3, products, expression("(value, column, x) => value * x[column]")));
    check(par_segmented_reduce(NULL, products, matrix.rows, y, PAR_SUM, NULL));
    return y;
}

typedef struct {
    size_t count;
    const uint32_t *rows, *columns;
    const double *values, *y;
} results;

static int compare_places(const void* left, const void* right) {
    const entry *a = left, *b = right;
    if (a->row != b->row) return a->row < b->row ? -1 : 1;
    return (a->column > b->column) - (a->column < b->column);
}

/* Compares libpar's matrix and product with a serial version's, which sorts `entries`. All numbers are
 * whole, so any order of adding them gives the same sum. */
static results run(entry* entries, size_t size, size_t row_count) {
    double* x = host_zeros(row_count, sizeof *x);
    for (size_t j = 0; j < row_count; ++j) x[j] = (double)(1 + j % 10);
    const csr_matrix matrix = compress(upload(entries, size, PAR_RECORD(sizeof(entry))), row_count);
    const par_array product = multiply(matrix, upload(x, row_count, PAR_F64));

    uint32_t* rows = host_zeros(row_count + 1, sizeof *rows);
    uint32_t* columns = host_zeros(size, sizeof *columns);
    double* values = host_zeros(size, sizeof *values);
    double* y = host_zeros(row_count, sizeof *y);
    size_t count = 0;
    qsort(entries, size, sizeof *entries, compare_places);
    for (size_t j = 0; j < size; ++j) {
        if (j == 0 || compare_places(&entries[j - 1], &entries[j]) != 0) {
            ++rows[entries[j].row + 1];
            columns[count++] = entries[j].column;
        }
        values[count - 1] += entries[j].value;
        y[entries[j].row] += entries[j].value * x[entries[j].column];
    }
    for (size_t row = 0; row < row_count; ++row) rows[row + 1] += rows[row];
    return (results){count, expect("rows", matrix.rows, rows, row_count + 1),
                     expect("columns", matrix.columns, columns, count),
                     expect("values", matrix.values, values, count), expect("y", product, y, row_count)};
}

int main(int argc, char** argv) {
    const size_t size = size_argument(argc, argv, 1000000, 1000000000);

    entry few[] = {{2, 1, 1}, {0, 0, 2}, {2, 1, 3}, {0, 2, 4}, {3, 0, 5}};
    const results small = run(few, 5, 4);
    print_list("5 entries in 4 rows: rows ", small.rows, 5);
    print_list(", columns ", small.columns, small.count);
    for (size_t j = 0; j < small.count; ++j) printf("%s%g", j == 0 ? ", values [" : ", ", small.values[j]);
    puts("]");

    /* A narrow band, so that many entries are duplicates. */
    const size_t row_count = size / 5 + 1;
    entry* entries = host_zeros(size, sizeof *entries);
    for (size_t j = 0; j < size; ++j) {
        entries[j].row = random_below(row_count);
        entries[j].column = (uint32_t)((entries[j].row + random_below(16)) % row_count);
        entries[j].value = 1 + random_below(9);
    }
    const results large = run(entries, size, row_count);
    printf("%zu entries in %zu rows, %zu of them distinct, y[0] = %g: right on %s\n", size, row_count,
           large.count, large.y[0], par_last_backend());
    free_everything();
    return 0;
}
