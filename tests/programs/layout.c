/* A struct that grows is told from its older self by its size, so none may end in padding.
 * This also compiles every header as pedantic C99. */
#include <par/par.h>
#include <par/plugin.h>

#define ENDS_WITH(type, field)                                                                            \
    typedef char                                                                                          \
        type##_ends_without_padding[sizeof(type) == offsetof(type, field) + sizeof(((type*)0)->field) ? 1 \
                                                                                                      : -1]

/* NOLINTBEGIN(bugprone-sizeof-expression): the size of a pointer field is meant */
ENDS_WITH(par_options, asynchronous);
ENDS_WITH(par_context_info, asynchronous);
ENDS_WITH(par_device_info, space);
ENDS_WITH(par_backend_info, parts);
ENDS_WITH(par_executor, max_threads);
ENDS_WITH(par_queue, flags);
ENDS_WITH(par_memory, bytes_per_second);
ENDS_WITH(par_operation, uses);
ENDS_WITH(par_request, threads);
ENDS_WITH(par_algorithms, scatter);
ENDS_WITH(par_core, scan_block);
ENDS_WITH(par_plugin, algorithms);
/* NOLINTEND(bugprone-sizeof-expression) */
