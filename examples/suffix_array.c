/* Builds a file's suffix array by prefix doubling, and prints its longest repeated passage.
 *
 *     suffix_array FILE [OUTPUT]
 *
 * OUTPUT gets the suffix array, as 32-bit integers in the machine's byte order. */
#include <errno.h>
#include <par/par.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { FIRST_PREFIX = 7, MOST_BYTES_SHOWN = 400 };

typedef struct {
    size_t length;
    size_t first;
    size_t second;
} passage;

static void give_up(const char* what, const char* why) {
    fprintf(stderr, "suffix_array: %s: %s\n", what, why);
    exit(1);
}

static void check(par_status status) {
    if (status != PAR_OK) give_up(par_status_name(status), par_last_error());
}

static void* resized(void* memory, size_t bytes) {
    void* result = memory != NULL ? realloc(memory, bytes) : calloc(bytes + 1, 1);
    if (result == NULL) give_up("allocating", strerror(errno));
    return result;
}

static par_array allocate(size_t size, par_type type) {
    par_array array;
    check(par_alloc(NULL, size, type, &array));
    return array;
}

/* out = text(in..., value), where the text's last parameter is bound to `value`. */
static void transform(const char* text, const par_array* in, size_t in_count, int64_t value, par_array out) {
    const par_array bound_value = par_host_array(&value, 1, PAR_I64);
    par_op* parsed = NULL;
    par_op* bound = NULL;
    check(par_op_parse(text, &parsed));
    check(par_op_bind(parsed, &bound_value, 1, &bound));
    check(par_transform(NULL, in, in_count, out, bound));
    par_op_destroy(bound);
    par_op_destroy(parsed);
}

/* Each round sorts the suffixes by a prefix twice as long as the last: that is a pair of the last
 * round's ranks. Ranks start at 1, since reading past the end gives 0, which must sort first. */
static void build_suffix_array(par_array text, par_array result) {
    const size_t size = text.size;
    const par_array keys = allocate(size, PAR_U64);
    const par_array order = allocate(size, PAR_U32);
    const par_array ranks = allocate(size, PAR_U32);
    const par_array positions = allocate(size, PAR_U32);

    /* Seven bytes, and how many of them are in the file. */
    transform(
        "(t, size) => u64(t[i]) << 56 | u64(t[i + 1]) << 48 | u64(t[i + 2]) << 40 | u64(t[i + 3]) << 32"
        "           | u64(t[i + 4]) << 24 | t[i + 5] << 16 | t[i + 6] << 8 | min(size - i, 7)",
        &text, 1, (int64_t)size, keys);
    for (int64_t prefix = FIRST_PREFIX;; prefix *= 2) {
        transform("(first) => first + i", NULL, 0, 0, order);
        check(par_sort_by_key(NULL, keys, order, PAR_ASCENDING));
        transform("(keys, first) => i == first || keys[i] != keys[i - 1]", &keys, 1, 0, ranks);
        check(par_inclusive_scan(NULL, ranks, ranks, PAR_SUM, NULL));

        uint32_t distinct = 0;
        check(par_copy(NULL, par_slice(ranks, size - 1, 1), par_host_array(&distinct, 1, PAR_U32)));
        if (distinct == size) break;

        /* Back into the order of the text. */
        check(par_copy(NULL, order, positions));
        check(par_sort_by_key(NULL, positions, ranks, PAR_ASCENDING));
        transform("(rank, prefix) => u64(rank) << 32 | rank[i + prefix]", &ranks, 1, prefix, keys);
    }
    check(par_copy(NULL, order, result));

    check(par_free(NULL, positions));
    check(par_free(NULL, ranks));
    check(par_free(NULL, order));
    check(par_free(NULL, keys));
}

/* The longest repeat is the common prefix of two neighbours in the suffix array. In the order of the
 * text, each such prefix is at most one byte shorter than the last, so this takes linear time. */
static passage find_longest_repeat(const unsigned char* text, const uint32_t* suffixes, size_t size) {
    uint32_t* places = resized(NULL, size * sizeof *places);
    check(par_argsort(NULL, par_host_array(suffixes, size, PAR_U32), par_host_array(places, size, PAR_U32),
                      PAR_ASCENDING));
    passage longest = {0, 0, 0};
    size_t length = 0;
    for (size_t start = 0; start < size; ++start) {
        const size_t other = places[start] != 0 ? suffixes[places[start] - 1] : size;
        const size_t later = start > other ? start : other;
        if (other == size) length = 0;
        while (later + length < size && text[start + length] == text[other + length]) ++length;
        if (length > longest.length) longest = (passage){length, start + other - later, later};
        if (length != 0) --length;
    }
    free(places);
    return longest;
}

static unsigned char* read_file(const char* path, size_t* size) {
    FILE* file = fopen(path, "rb");
    if (file == NULL) give_up(path, strerror(errno));
    unsigned char* bytes = NULL;
    *size = 0;
    for (size_t capacity = (size_t)1 << 20; !feof(file); capacity *= 2) {
        bytes = resized(bytes, capacity);
        *size += fread(bytes + *size, 1, capacity - *size, file);
        if (ferror(file)) give_up(path, strerror(errno));
        if (*size >= UINT32_MAX) give_up(path, "it has 4 GiB or more, too many for 32-bit positions");
    }
    fclose(file);
    return bytes;
}

static void write_file(const char* path, const uint32_t* suffixes, size_t size) {
    FILE* file = fopen(path, "wb");
    if (file == NULL || fwrite(suffixes, sizeof *suffixes, size, file) != size || fclose(file) != 0)
        give_up(path, strerror(errno));
}

static void print_passage(const unsigned char* text, passage found) {
    if (found.length == 0) {
        puts("nothing is repeated");
        return;
    }
    printf("longest repeated passage: %zu bytes, at %zu and %zu\n", found.length, found.first, found.second);
    for (size_t j = 0; j < found.length && j < MOST_BYTES_SHOWN; ++j) {
        const unsigned char byte = text[found.first + j];
        printf((byte >= ' ' && byte <= '~') || byte == '\n' || byte == '\t' ? "%c" : "\\x%02x", byte);
    }
    puts(found.length > MOST_BYTES_SHOWN ? "..." : "");
}

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

int main(int argc, char** argv) {
    if (argc < 2 || argc > 3) {
        fputs("usage: suffix_array FILE [OUTPUT]\n", stderr);
        return 2;
    }
    size_t size = 0;
    unsigned char* text = read_file(argv[1], &size);
    uint32_t* suffixes = resized(NULL, size * sizeof *suffixes);

    const double start = seconds();
    if (size != 0)
        build_suffix_array(par_host_array(text, size, PAR_U8), par_host_array(suffixes, size, PAR_U32));
    const passage longest = find_longest_repeat(text, suffixes, size);
    printf("%zu bytes on %s in %.3f s\n", size, par_last_backend(), seconds() - start);
    print_passage(text, longest);

    if (argc == 3) write_file(argv[2], suffixes, size);
    free(suffixes);
    free(text);
    return 0;
}
