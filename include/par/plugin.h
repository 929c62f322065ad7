/* The plugin ABI, in C99. A plugin is NAME.so with one exported function, par_plugin_entry. It includes
 * only this header and does not link libpar. It is never unloaded. docs/plugins.md is the guide.
 *
 * Unless a comment says otherwise:
 *  - Owner and lifetime. A pointer that a function is given, and all that it leads to, is the caller's,
 *    and valid until the function returns. A table or string that one side hands to the other is its own,
 *    never changes, and lasts as long as the process.
 *  - Threads. Any function may be called from any thread, by several at once.
 *  - Failure. A function lets no exception out. To fail, it returns what the core's `fail` returns.
 *  - Versions. A struct that starts with its size grows only at the end. The core reads what a plugin's
 *    table lacks as zero. It sends a type, operation or flag of a later release only to a plugin that asks
 *    for it in its capabilities or flags, so rebuilding a plugin changes nothing. A plugin asks PAR_HAS
 *    before it reads a field that an older core may lack. */
#ifndef PAR_PLUGIN_H
#define PAR_PLUGIN_H

#include "par/context.h"
#include "par/log.h"
#include "par/op.h"
#include "par/sort.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Additions show in a table's size, so this changes only if the ABI is replaced. */
#define PAR_PLUGIN_ABI 1

/* Whether the struct of this type at `pointer` is new enough to have the field. */
#define PAR_HAS(type, pointer, field) ((pointer)->struct_size > offsetof(type, field))

/* ---- The executor part: it supplies threads, and gets every tuned host algorithm on them. ---- */

typedef void (*par_task_fn)(void* data, uint32_t index);

typedef struct par_executor {
    size_t struct_size;
    /* Calls task(data, index) once for each index below `count`, and returns when all have returned.
     * `count` is the number of threads wanted, but the tasks may run in any order, even one after
     * another. A task may call `run` again. If it fails, it leaves no task running, and the core does
     * what is left. */
    par_status (*run)(uint32_t count, par_task_fn task, void* data);
    /* How many threads to use when the program does not say. It starts none, and minds the affinity
     * mask; the core minds the cgroup quota. NULL: one for each CPU in the calling thread's mask. */
    uint32_t (*default_threads)(void);
    /* The most threads that it can use, whatever the program asks for. NULL: no limit. */
    uint32_t (*max_threads)(void);
} par_executor;

/* ---- The memory part: it supplies devices, and gets device arrays and the staging of host arrays. ---- */

/* Work on one queue happens in order. */
typedef struct par_queue {
    size_t struct_size;
    void* stream;    /* the program's, which outlives its work; NULL for the device's default one */
    uint32_t device; /* below device_count() */
    uint32_t flags;  /* PAR_QUEUE_* */
    /* The context's, or NULL. Only a plugin with PAR_MEMORY_USES_ALLOCATOR gets one, and copies it to keep
     * it. */
    const par_allocator* allocator;
} par_queue;

enum {
    /* `is_capturing` has said so. The work is recorded, to be run any number of times, so it needs scratch
     * that lasts as long as the record. The core asks for nothing that waits, and allocates no array. The
     * release of one never has this flag, and may have a stream that is gone. */
    PAR_QUEUE_CAPTURING = 1
};

enum {
    PAR_MEMORY_USES_ALLOCATOR = 1, /* `allocate` and the algorithms take memory from the queue's allocator */
    /* A failure of queued work loses the device. No fallback could then follow, so a blocking call of several
     * requests waits only at its end. */
    PAR_MEMORY_FAILS_FOR_GOOD = 2
};

typedef int32_t par_direction;
enum { PAR_TO_DEVICE = 1, PAR_TO_HOST = 2, PAR_ON_DEVICE = 3 };

typedef int32_t par_purpose;
enum {
    PAR_FOR_ARRAY = 1,  /* par_alloc's, which any of the device's queues may use */
    PAR_FOR_STAGING = 2 /* for one call on this queue, and so worth keeping in a pool */
};

/* Device addresses are offset, but never read, by the core. No size is 0. Running out of memory is
 * PAR_ERROR_MEMORY. After any other failure the core calls `wait` twice; if the second fails too, the
 * device is lost, and gets no call again but `release`. So is one that fails three times over to take a
 * sort's results. */
typedef struct par_memory {
    size_t struct_size;
    /* Asked once, after `probe`. With 0 the plugin is unusable. */
    uint32_t (*device_count)(void);
    /* Aligned to at least 16 bytes, and the core's until `release`. */
    par_status (*allocate)(const par_queue* queue, par_purpose purpose, size_t bytes, void** data);
    /* Queued work that uses `data` must still be able to finish. */
    par_status (*release)(const par_queue* queue, par_purpose purpose, void* data);
    /* The two do not overlap. It may be only queued, but is done with host memory when it returns. */
    par_status (*copy)(const par_queue* queue, par_direction direction, void* to, const void* from,
                       size_t bytes);
    /* Returns when the queue is empty. It reports a failure of queued work once, even if another function
     * has failed because of it. NULL: nothing is queued, and no failure is for good. */
    par_status (*wait)(const par_queue* queue);

    /* The rest may be NULL. */

    /* As `copy`, between arrays on the device, of one size and element size. Neither stride is 0.
     * Without it, the core moves strided device arrays one element at a time, which is slow. */
    par_status (*copy_strided)(const par_queue* queue, const par_array* to, const par_array* from);
    const char* (*device_name)(uint32_t device);
    /* What the backend's name means without a number. NULL: device 0. */
    uint32_t (*current_device)(void);
    /* For par_device_array: the device that can use these bytes, or PAR_ERROR_ARGUMENT if none can.
     * `*device` starts as the context's. NULL: the program is believed. */
    par_status (*locate)(const void* data, size_t bytes, uint32_t* device);
    /* For par_trim: gives pooled memory back. */
    par_status (*trim)(const par_queue* queue);
    /* Between the host and the device, for choosing by cost. NULL: 1e10, or see `copy_threads`. */
    double (*bytes_per_second)(uint32_t device);
    /* The device that `auto` takes. NULL: `current_device`. */
    uint32_t (*best_device)(void);
    /* Nonzero if every function, and every algorithm, takes ordinary host memory for the device's own, and
     * at its speed. Host arrays are then passed as they are. Such a device still gets `wait` when it is lost.
     * NULL: they are copied. */
    int32_t (*shares_host_memory)(uint32_t device);
    uint64_t flags; /* PAR_MEMORY_* */
    /* Nonzero if this address is in memory that only a device can touch, and then it sets `*device`. It is
     * asked about every host array and count, so it must be quick. */
    int32_t (*owns)(const void* address, uint32_t* device);
    /* Page-locks whole pages of the core's, and gives the address by which the device's algorithms reach
     * them. */
    par_status (*pin)(const par_queue* queue, void* data, size_t bytes, void** on_device);
    par_status (*unpin)(const par_queue* queue, void* data);
    /* How many threads should share a large `copy` of this host memory, each with a part. The core times
     * those that are worth sharing, and caches the rate for use where there is no `bytes_per_second`. */
    uint32_t (*copy_threads)(const par_queue* queue, const void* host);
    /* Nonzero if the program is capturing the queue's work into a graph. */
    int32_t (*is_capturing)(const par_queue* queue);
} par_memory;

/* ---- The algorithms part: any subset. The rest run elsewhere. ---- */

enum {
    PAR_OPERATION_BUILTIN = 1,    /* two operands, first converted to the result's type */
    PAR_OPERATION_CONVERSION = 2, /* one input, converted to the result's type */
    PAR_OPERATION_EXPRESSION = 3
};

enum {
    PAR_READ_BY_VALUE = 1,
    PAR_READ_BY_INDEX = 2,
    PAR_READ_AND_WRITE = 4 /* a forall's body may store to it; it comes with PAR_READ_BY_INDEX */
};

/* What an operation computes with, of the things that some devices lack. */
enum {
    PAR_USES_F32 = 1, /* with denormals, infinities and rounding to nearest */
    PAR_USES_F64 = 2,
    PAR_USES_F32_DIVISION = 4 /* or square roots, correctly rounded */
};

/* One number. This struct never grows. */
typedef struct par_value {
    uint64_t bits; /* the number is in the first bytes */
    par_type type;
} par_value;

/* An operator with the types of one request. Host callbacks never reach a plugin. */
typedef struct par_operation {
    size_t struct_size;
    int32_t kind;    /* PAR_OPERATION_* */
    int32_t builtin; /* PAR_OP_* for a built-in, else 0 */
    /* Within a process, operations with one id have the same source, whatever their bound values. */
    uint64_t id;
    const uint8_t* input_reads; /* PAR_READ_* flags for each input; a combine has two inputs */
    size_t input_count;
    const par_value* values; /* the bound ones */
    size_t value_count;
    const void* core_data;   /* for the core's services */
    uint64_t uses;           /* PAR_USES_* */
    const par_type* results; /* the type of each; one, but with PAR_CAN_VIEWS or PAR_CAN_FORALL */
    size_t result_count;
} par_operation;

/* What a plugin understands. A request needs its family, the type of each array, and all that its operators
 * compute with. What a later release adds to a family, or to the types or operations, gets a new bit. */
#define PAR_CAN_MAP (UINT64_C(1) << 0)
#define PAR_CAN_FOLD (UINT64_C(1) << 1)
#define PAR_CAN_SORT (UINT64_C(1) << 2)
#define PAR_CAN_SELECT (UINT64_C(1) << 3)
#define PAR_CAN_SCATTER (UINT64_C(1) << 4)
#define PAR_CAN_SEARCH (UINT64_C(1) << 5)
#define PAR_CAN_MERGE (UINT64_C(1) << 6)
#define PAR_CAN_GROUP (UINT64_C(1) << 7) /* it needs PAR_CAN_VIEWS too */
#define PAR_CAN_FORALL (UINT64_C(1) << 8)

#define PAR_CAN_INTEGERS (UINT64_C(1) << 16) /* of 8 to 64 bits; indices, offsets and counts too */
#define PAR_CAN_F32 (UINT64_C(1) << 17)
#define PAR_CAN_F64 (UINT64_C(1) << 18) /* a histogram with even bins needs it too */
#define PAR_CAN_RECORDS (UINT64_C(1) << 19)

/* Built-ins and conversions need only their types. */
#define PAR_CAN_EXPRESSIONS (UINT64_C(1) << 32)
#define PAR_CAN_INDEXED_READS (UINT64_C(1) << 33)
#define PAR_CAN_MATH_FUNCTIONS (UINT64_C(1) << 34) /* exp, sin and the rest, which need a fused fma */

/* A scatter keeps the last value for an index that repeats. Without this it gets only par_scatter_unique. */
#define PAR_CAN_REPEATED_INDICES (UINT64_C(1) << 48)
/* The `in` of a map, fold or selection, and the `keys` of a fold, may have any map.
 *  - A map's or selection's `in` may give a tuple, and `out` then has a column for each member.
 *  - A fold's `in` may give a tuple. Its combine then takes the left tuple's members and the right one's,
 *    and `out`, init and empty_total are C structs of them.
 *  - A map on `keys` gives an integer that is 1 where a run starts, and else 0.
 *  - An output that is written up to a count may be too short. The count is then still the whole one. */
#define PAR_CAN_VIEWS (UINT64_C(1) << 49)
/* A merge may be a set operation. Without this the core lowers those to searches and selections. */
#define PAR_CAN_SETS (UINT64_C(1) << 50)

/* One operand of a family. Where a call lacks it, the pointer to it is NULL. It may have no elements. */
typedef struct par_operand {
    size_t struct_size;
    const par_array* columns; /* among the request's inputs or outputs; one, but for a map or a tuple */
    size_t column_count;
    size_t size; /* elements; a column that the map only indexes may have another */
    /* NULL: the columns as they are. Without PAR_CAN_VIEWS, only `in` of a map or fold, and `test`, have one.
     */
    const par_operation* map;
} par_operand;

/* The families follow the rules of the C API's calls that are named, but bad data is the core's to report.
 * Any request may have indices that are out of range: those are no error, and move nothing. A queued one may
 * have bad offsets, edges or keys that are not sorted: whatever they hold, touch nothing out of range. A
 * `count` is on the host, and is set before `run` returns. */

/* out[j] = in[j]: par_transform and par_sequence. */
typedef struct par_map_operands {
    size_t struct_size;
    const par_operand* in;
    const par_operand* out;
    const par_operand* indices; /* par_gather: out[j] = in[indices[j]] */
    const void* constant;       /* par_fill, in place of `in`: one element on the host, perhaps unaligned */
} par_map_operands;

typedef int32_t par_fold_results;
enum {
    PAR_FOLD_TOTALS = 1,     /* a reduce */
    PAR_FOLD_INCLUSIVE = 2,  /* a scan */
    PAR_FOLD_EXCLUSIVE = 3,  /* the same; init is never NULL */
    PAR_FOLD_LENGTHS = 4,    /* par_run_length_encode, which has no `in` and no combine */
    PAR_FOLD_POSITION = 5,   /* par_argmin or par_argmax, as the combine is PAR_OP_MIN or PAR_OP_MAX */
    PAR_FOLD_MIN_AND_MAX = 6 /* par_minmax, which has no combine */
};

/* The request's combine and init over all of `in`, over each segment, or over each run of equal keys. */
typedef struct par_fold_operands {
    size_t struct_size;
    par_fold_results results;
    const par_operand* in;
    const par_operand* out;
    const par_operand* offsets;
    const par_operand* keys;
    const par_operand* keys_out;
    const void* empty_total; /* what a segment gives if it is empty, on the host; NULL only if none is */
    size_t* count;           /* gets the number of runs, if there is a result for each; else NULL */
    const int32_t* builtins; /* a PAR_OP_* for each member of a tuple, in place of the combine; or NULL */
} par_fold_operands;

/* A stable sort in the request's order. Without `in`, it sorts `keys` and `values` in place, whole or by
 * segment. With `in`, `keys` and `indices` get as many results as they hold: par_argsort and par_top_k. */
typedef struct par_sort_operands {
    size_t struct_size;
    const par_operand* in;
    const par_operand* keys;
    const par_operand* values;
    const par_operand* indices;
    const par_operand* offsets;
} par_sort_operands;

typedef struct par_select_operands {
    size_t struct_size;
    int32_t keeps_rejects; /* 1 for par_partition, else 0 */
    const par_operand* in;
    const par_operand* out;
    const par_operand* test; /* par_copy_if and par_partition: its map gives an i32, which is 1 or 0 */
    const par_operand* keys; /* par_unique: an element is selected where a run of these starts */
    size_t* count;
} par_select_operands;

/* par_scatter, or without `indices` a histogram of `in`. With PAR_ALGORITHM_SCATTER the order is free. */
typedef struct par_scatter_operands {
    size_t struct_size;
    const par_operand* in;
    const par_operand* out;
    const par_operand* indices;
    const par_operand* edges; /* without them, the bins are even */
    double low;
    double high;
} par_scatter_operands;

/* par_scatter_reduce and weighted histograms. The map of `in` gives a value for each column of `out`, and
 * then a slot: out[slot] = out[slot] OP value. A slot equal to out's size is skipped. */
typedef struct par_group_operands {
    size_t struct_size;
    const par_operand* in;
    const par_operand* out;
    /* A PAR_OP_* for each column. Slots are u32, and a higher one is bad data. A float sum's values are f64,
     * and it has the bits that docs/catalogue.md defines. NULL: slots are u64, and the last value is kept. */
    const int32_t* builtins;
} par_group_operands;

typedef int32_t par_bound;
enum { PAR_LOWER_BOUND = 1, PAR_UPPER_BOUND = 2 };

typedef struct par_search_operands {
    size_t struct_size;
    par_bound bound;
    const par_operand* sorted;
    const par_operand* needles;
    const par_operand* out;
} par_search_operands;

/* Of a key that is m times in a and n times in b, a set operation pairs off the first min(m, n) of each. */
enum {
    PAR_KEEP_PAIRED = 1, /* a's of those */
    PAR_KEEP_REST_OF_A = 2,
    PAR_KEEP_REST_OF_B = 4
};

typedef struct par_merge_operands {
    size_t struct_size;
    const par_operand* a_keys;
    const par_operand* b_keys;
    const par_operand* keys_out;
    const par_operand* a_values;
    const par_operand* b_values;
    const par_operand* values_out;
    /* Unless this is NULL, it is a set operation. That has no values, and writes only what `keeps` names. The
     * count is the whole one even if `keys_out` is too short. */
    size_t* count;
    uint64_t keeps; /* PAR_KEEP_* */
} par_merge_operands;

/* par_forall. The map of `arrays` is the body, whose source is a function that docs/plugins.md describes. */
typedef struct par_forall_operands {
    size_t struct_size;
    const par_operand* arrays; /* the inputs, and then the outputs that the body may store to */
    /* Each column has one element. The request's combine folds a tuple for each element of the grid: the
     * body's results, and then `i` for each column that is left. Without reductions both are NULL. */
    const par_operand* totals;
    /* This is where the arrays are, or NULL if the body cannot fail. `run` sets it, or queues that, to the
     * least of the codes that the body returns. */
    int64_t* fault;
} par_forall_operands;

/* The eight cases of those families that have a function of their own. A request that is none of them has 0.
 */
typedef int32_t par_algorithm;
enum {
    PAR_ALGORITHM_SORT = 1,           /* outputs: keys, and perhaps values */
    PAR_ALGORITHM_ARGSORT = 2,        /* inputs: keys. outputs: indices */
    PAR_ALGORITHM_INCLUSIVE_SCAN = 3, /* combine over map(inputs), into one output */
    PAR_ALGORITHM_EXCLUSIVE_SCAN = 4, /* the same; init is never NULL */
    PAR_ALGORITHM_REDUCE = 5,         /* the same, into one element; par_transform_reduce too */
    PAR_ALGORITHM_TRANSFORM = 6,      /* map(inputs), into one output */
    /* inputs: elements, and `size` indices. An index that is out of range is no error: it moves nothing. */
    PAR_ALGORITHM_GATHER = 7,
    PAR_ALGORITHM_SCATTER = 8 /* par_scatter_unique: an index that repeats may keep any of its values */
};

enum {
    /* Float results must have the same bits as on the host. A plugin that cannot comply declines. */
    PAR_REQUEST_DETERMINISTIC = 1
};

/* One call. The core has checked it, so it keeps the rules of the C API. */
typedef struct par_request {
    size_t struct_size;
    par_algorithm algorithm;
    uint32_t flags; /* PAR_REQUEST_* */
    size_t size; /* never 0; of `out` in a map, of the needles in a search, and else of the input or inputs */
    /* All on the queue's device, or on the host if the plugin has no memory part. Their stride is never
     * 0, and is their element's size unless the plugin says PAR_ALGORITHMS_TAKE_STRIDES. An output may be
     * exactly an input. Their elements stay valid until queued work is done. */
    const par_array* inputs;
    size_t input_count;
    const par_array* outputs;
    size_t output_count;
    const par_operation* map;     /* that of a map's or fold's `in`, giving the output's type; or NULL */
    const par_operation* combine; /* NULL but in a fold, or a forall with totals */
    const void* init;             /* NULL, or one aligned value of the output's type, on the host */
    const par_queue* queue;       /* NULL if the plugin has no memory part */
    par_order order;              /* of a sort, search or merge */
    uint32_t threads;             /* how many host threads the program allows */
    uint64_t family;              /* PAR_CAN_MAP to PAR_CAN_FORALL, which says which of the operands is set */
    union {
        const par_map_operands* map;
        const par_fold_operands* fold;
        const par_sort_operands* sort;
        const par_select_operands* select;
        const par_scatter_operands* scatter;
        const par_search_operands* search;
        const par_merge_operands* merge;
        const par_group_operands* group;
        const par_forall_operands* forall;
    } operands;
    /* Unless this is NULL, the core has not checked the indices, slots, offsets, edges or merged keys. If
     * they are bad, `run` sets it to 1 before it returns, and changes nothing but write-only outputs. A group
     * with built-ins always has it, and other requests only with PAR_ALGORITHMS_CHECK_DATA. */
    int32_t* has_bad_data;
    /* Unless this is NULL, `run` queues a write of the count to this device address, in place of setting the
     * operands' `count`. It needs PAR_ALGORITHMS_COUNT_ON_DEVICE. */
    uint64_t* count_on_device;
} par_request;

/* Does the work, or queues it, having copied what it needs of the request. It declines with
 * PAR_ERROR_UNSUPPORTED. After that it has changed nothing. After PAR_ERROR_MEMORY the call can be
 * repeated: its inputs are as they were, and a sort has at most done some stable passes. After any other
 * failure, a sort still holds each value beside its key, unless the device is lost. */
typedef par_status (*par_algorithm_fn)(const par_request* request);

enum {
    PAR_ALGORITHMS_TAKE_STRIDES = 1,
    /* Given PAR_REQUEST_DETERMINISTIC, its built-in sums and products of floats follow the order of
     * docs/algorithms.md. Without this flag, it gets none of those in deterministic mode. */
    PAR_ALGORITHMS_KEEP_FLOAT_ORDER = 2,
    /* Its `run` can check the data as it works, which saves a blocking call a pass and a wait. */
    PAR_ALGORITHMS_CHECK_DATA = 4,
    PAR_ALGORITHMS_COUNT_ON_DEVICE = 8
};

/* Any function may be NULL. */
typedef struct par_algorithms {
    size_t struct_size;
    uint64_t flags; /* PAR_ALGORITHMS_* */
    /* Called before any function below, and before anything is copied, so the arrays may be anywhere and have
     * any stride. It declines, or gives the time that the work takes once its data is in place. Under `auto`,
     * a device gets host arrays only if that and the transfers beat the host, and so never without an
     * estimate. */
    par_status (*estimate)(const par_request* request, double* seconds);
    par_algorithm_fn sort;
    par_algorithm_fn argsort;
    par_algorithm_fn inclusive_scan;
    par_algorithm_fn exclusive_scan;
    par_algorithm_fn reduce;
    par_algorithm_fn transform;
    /* The core makes a device's catalogue out of its algorithms. Without these two, it makes them too, more
     * slowly. They are asked of a plugin with a memory part only. */
    par_algorithm_fn gather;
    par_algorithm_fn scatter;
    /* Gets each request that none of the eight functions above gets, if `capabilities` has all that it needs.
     * On a device, what it declines is composed of other requests, unless it is a transform or a whole sort,
     * argsort, scan or reduce. The core checks a device's indices, offsets, edges and merged keys with a
     * reduce, so without the function `reduce`, calls that have them also need folds, integers, expressions
     * and indexed reads. */
    par_algorithm_fn run;
    /* PAR_CAN_* bits, for `run` alone. The eight functions get integers, f32, f64, records, and expressions
     * with indexed reads and math functions, and never anything of a later release. */
    uint64_t capabilities;
} par_algorithms;

/* ---- The core's services. ---- */

/* An operation may be passed to these only while its request is valid. When one fails it has called
 * `fail` on that thread, so the plugin can return its status. */
typedef struct par_core {
    size_t struct_size;
    uint32_t abi;        /* the core's PAR_PLUGIN_ABI */
    const char* version; /* as par_version() */
    void (*log)(par_log_level level, const char* message);
    /* Records why the function that is running on this thread fails, and returns `status`. */
    par_status (*fail)(par_status status, const char* message);
    /* Where to keep compiled kernels (PAR_CACHE_DIR). It may not exist yet; "" if there is no place. */
    const char* (*cache_folder)(void);
    /* As par_type_size(). */
    size_t (*type_size)(par_type type);

    /* The operation as a C function of this name, which docs/plugins.md describes. As snprintf does, it
     * writes at most `capacity` bytes with the terminator, and sets `*length` to the whole text's. */
    par_status (*source)(const par_operation* operation, const char* name, char* text, size_t capacity,
                         size_t* length);

    /* These run an operation on host memory, on the calling thread. `out` is packed, and so is `in`,
     * which may be `out` in a scan. `count` is not 0, and `init` may be NULL. */

    /* out[j] = map(element first + j), as a C struct if that is a tuple. `inputs` are whole arrays, like the
     * request's, and `out` may be those same elements of one that is not indexed. */
    par_status (*map_block)(const par_operation* map, const par_array* inputs, size_t first, size_t count,
                            void* out);
    /* *out = init OP in[0] OP ... OP in[count - 1] */
    par_status (*reduce_block)(const par_operation* combine, const void* init, const void* in, size_t count,
                               void* out);
    /* out[j] = init OP in[0] OP ... OP in[j] */
    par_status (*scan_block)(const par_operation* combine, const void* init, const void* in, size_t count,
                             void* out);
} par_core;

/* ---- The plugin's table. ---- */

enum {
    PAR_PLUGIN_FORK_SAFE = 1 /* it has no devices, and works in a forked child whatever the parent did */
};

typedef struct par_plugin {
    size_t struct_size;
    uint32_t abi; /* PAR_PLUGIN_ABI */
    /* Under `auto` the highest goes first: tbb has 30, omp 20, threads 15, cpp 10. Negative: used only when
     * named. */
    int32_t priority;
    const char* version; /* the plugin's own, or NULL */
    uint64_t flags;      /* PAR_PLUGIN_* */
    /* Called once, before any part is used. If it fails, its message is why the plugin is unusable.
     * May be NULL. */
    par_status (*probe)(void);
    /* At least one of these. */
    const par_executor* executor;
    const par_memory* memory;
    const par_algorithms* algorithms;
} par_plugin;

/* Called once. It should only keep `core` and return its table, or NULL after `fail` if the core is too
 * old for it. A plugin may be opened just to read its priority, so slow work belongs in `probe`.
 * Neither may call libpar or fork. */
PAR_API const par_plugin* par_plugin_entry(const par_core* core);

#ifdef __cplusplus
}
#endif
#endif
