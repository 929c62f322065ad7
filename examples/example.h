/* What the worked examples share. Any failure ends the program with status 1. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <par/par.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline void fail(const char* why) {
    fprintf(stderr, "%s\n", why);
    exit(1);
}

static inline void check(par_status status) {
    if (status != PAR_OK) fail(par_last_error());
}

static inline size_t size_argument(int argc, char** argv, size_t usual, size_t most) {
    if (argc < 2) return usual;
    char* end = NULL;
    const unsigned long long size = strtoull(argv[1], &end, 10);
    if (argc > 2 || *end != '\0' || size < 1 || size > most) {
        fprintf(stderr, "usage: %s [SIZE], with a size from 1 to %zu\n", argv[0], most);
        exit(2);
    }
    return (size_t)size;
}

/* The same numbers in every run. */
static inline uint32_t random_below(size_t limit) {
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((state >> 32) % limit);
}

/* All that the functions below make lasts until free_everything(). */
enum { MOST_OWNED = 64 };
static struct {
    par_array array;
    void* memory;
    par_op* op;
} owned[MOST_OWNED];
static size_t owned_count;

static inline size_t next_owned(void) {
    if (owned_count == MOST_OWNED) fail("too many allocations");
    return owned_count++;
}

static inline void free_everything(void) {
    for (size_t j = 0; j < owned_count; ++j) {
        check(par_free(NULL, owned[j].array));
        free(owned[j].memory);
        par_op_destroy(owned[j].op);
    }
    memset(owned, 0, sizeof owned);
    owned_count = 0;
}

static inline void* host_zeros(size_t size, size_t element_bytes) {
    void* memory = calloc(size + 1, element_bytes);
    if (memory == NULL) fail("out of memory");
    owned[next_owned()].memory = memory;
    return memory;
}

/* On the device if there is one, and else on the host. */
static inline par_array allocate(size_t size, par_type type) {
    par_array* array = &owned[next_owned()].array;
    check(par_alloc(NULL, size, type, array));
    return *array;
}

static inline par_array upload(const void* data, size_t size, par_type type) {
    const par_array array = allocate(size, type);
    check(par_copy(NULL, par_host_array(data, size, type), array));
    return array;
}

static inline void* download(par_array array) {
    void* data = host_zeros(array.size, par_type_size(array.type));
    check(par_copy(NULL, array, par_host_array(data, array.size, array.type)));
    return data;
}

static inline const par_op* expression(const char* text) {
    par_op** op = &owned[next_owned()].op;
    check(par_op_parse(text, op));
    return *op;
}

/* `op` with its last free argument fixed to this value. */
static inline const par_op* with_value(const par_op* op, const void* value, par_type type) {
    const par_array values = par_host_array(value, 1, type);
    par_op** bound = &owned[next_owned()].op;
    check(par_op_bind(op, &values, 1, bound));
    return *bound;
}

/* Downloads a result and returns it, if it has the same bits as the serial version's. */
static inline const void* expect(const char* name, par_array result, const void* serial, size_t serial_size) {
    if (result.size != serial_size) {
        fprintf(stderr, "%s has %zu elements, but the serial version has %zu\n", name, result.size,
                serial_size);
        exit(1);
    }
    const char* found = download(result);
    const size_t bytes = par_type_size(result.type);
    for (size_t j = 0; j < result.size; ++j) {
        if (memcmp(found + j * bytes, (const char*)serial + j * bytes, bytes) != 0) {
            fprintf(stderr, "%s[%zu] differs from the serial version's\n", name, j);
            exit(1);
        }
    }
    return found;
}

static inline void print_list(const char* before, const uint32_t* numbers, size_t size) {
    printf("%s[", before);
    for (size_t j = 0; j < size; ++j) printf("%s%lu", j == 0 ? "" : ", ", (unsigned long)numbers[j]);
    printf("]");
}

#endif
