/* Built with the first headers, as a program that shipped with them was. It never changes. */
#include <par/par.h>
#include <stdio.h>
#include <stdlib.h>

#define REQUIRE(condition) require(condition, #condition)

enum { SIZE = 100000 };

static void require(int holds, const char* condition) {
    if (holds) return;
    printf("not true: %s (%s)\n", condition, par_last_error());
    exit(1);
}

static int32_t add(void* user, void* total, const void* in, void* out, size_t count) {
    for (size_t j = 0; j < count; ++j) {
        *(uint64_t*)total += ((const uint64_t*)in)[j];
        if (out != NULL) ((uint64_t*)out)[j] = *(uint64_t*)total;
    }
    return user != NULL;
}

/* Each struct has a guard behind it, which a newer library must not take for a field. */
static par_context* open_context(const char* backend) {
    struct {
        par_options known;
        int64_t guard;
    } options = {{.struct_size = sizeof(par_options), .backend = backend, .threads = 3, .strict = PAR_ON},
                 -1};
    struct {
        par_context_info known;
        int64_t guard;
    } context_info = {{sizeof(par_context_info)}, -1};
    struct {
        par_device_info known;
        int64_t guard;
    } device_info = {{sizeof(par_device_info)}, -1};
    struct {
        par_backend_info known;
        int64_t guard;
    } backend_info = {{sizeof(par_backend_info)}, -1};
    par_context* context = NULL;
    REQUIRE(par_context_create(&options.known, &context) == PAR_OK);
    REQUIRE(par_context_describe(context, &context_info.known) == PAR_OK);
    REQUIRE(context_info.known.strict == PAR_ON && context_info.guard == -1);
    REQUIRE(par_context_device(context, &device_info.known) == PAR_OK && device_info.guard == -1);
    REQUIRE(par_backend_describe(backend, &backend_info.known) == PAR_OK);
    REQUIRE(backend_info.known.reason == NULL && backend_info.guard == -1);
    printf("parts=%u devices=%u\n", backend_info.known.parts, backend_info.known.device_count);
    return context;
}

int main(int argc, char** argv) {
    static struct item {
        uint32_t key;
        float value;
    } items[SIZE];
    const uint32_t size = SIZE;
    const par_array bound_size = par_host_array(&size, 1, PAR_U32);
    const par_array records = par_host_array(items, SIZE, PAR_RECORD(sizeof(struct item)));
    const par_array keys = par_field(records, offsetof(struct item, key), PAR_U32);
    const par_array values = par_field(records, offsetof(struct item, value), PAR_F32);
    REQUIRE(argc == 2);
    par_context* context = open_context(argv[1]);

    par_op* parsed = NULL;
    par_op* shuffle = NULL;
    par_array owned;
    REQUIRE(par_op_parse("(n) => i * 7919 % n", &parsed) == PAR_OK);
    REQUIRE(par_op_bind(parsed, &bound_size, 1, &shuffle) == PAR_OK);
    REQUIRE(par_alloc(context, SIZE, PAR_U32, &owned) == PAR_OK);
    REQUIRE(par_transform(context, NULL, 0, owned, shuffle) == PAR_OK);
    printf("transform on %s\n", par_last_backend());
    REQUIRE(par_copy(context, owned, keys) == PAR_OK && par_free(context, owned) == PAR_OK);
    REQUIRE(par_transform(context, NULL, 0, values, shuffle) == PAR_OK);
    REQUIRE(par_sort_by_key(context, keys, values, PAR_DESCENDING) == PAR_OK);
    printf("sort on %s\n", par_last_backend());
    for (uint32_t j = 0; j < SIZE; ++j)
        REQUIRE(items[j].key == SIZE - 1 - j && items[j].value == (float)items[j].key);

    par_op* sum = NULL;
    uint64_t total = 0;
    const uint64_t init = 5;
    REQUIRE(par_op_combine_callback(add, NULL, PAR_U64, &sum) == PAR_OK);
    REQUIRE(par_reduce(context, keys, par_host_array(&total, 1, PAR_U64), sum, &init) == PAR_OK);
    REQUIRE(total == init + (uint64_t)SIZE * (SIZE - 1) / 2);
    REQUIRE(par_inclusive_scan(context, keys, keys, PAR_MAX, NULL) == PAR_OK &&
            items[SIZE - 1].key == SIZE - 1);
    REQUIRE(par_sort(context, records, PAR_ASCENDING) == PAR_ERROR_ARGUMENT);

    par_op_destroy(sum);
    par_op_destroy(shuffle);
    par_op_destroy(parsed);
    par_context_destroy(context);
    return 0;
}
