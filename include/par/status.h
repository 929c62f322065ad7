/* How a call ended. A call that is rejected for its arguments changes no data. */
#ifndef PAR_STATUS_H
#define PAR_STATUS_H

#include <stddef.h>
#include <stdint.h>

/* The version of these headers. par_version() gives the loaded library's. */
#define PAR_VERSION_MAJOR 0
#define PAR_VERSION_MINOR 1
#define PAR_VERSION_PATCH 0

#define PAR_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

typedef int32_t par_status;
enum {
    PAR_OK = 0,
    PAR_ERROR_ARGUMENT = 1,
    PAR_ERROR_EXPRESSION = 2,
    PAR_ERROR_INDEX = 3,       /* an index or offset in the data is out of range */
    PAR_ERROR_UNAVAILABLE = 4, /* no named backend can be used */
    PAR_ERROR_UNSUPPORTED = 5, /* no named backend offers this call */
    PAR_ERROR_MEMORY = 6,
    PAR_ERROR_DEVICE = 7,
    PAR_ERROR_CALLBACK = 8, /* a host callback reported failure, or threw */
    PAR_ERROR_INTERNAL = 9,
    PAR_ERROR_CAPACITY = 10 /* the results do not fit in the output, and `*count` says how many there are */
};

/* The loaded library's version, as "major.minor.patch". */
PAR_API const char* par_version(void);

/* The status's name, such as "PAR_ERROR_MEMORY". Never NULL. */
PAR_API const char* par_status_name(par_status status);

/* This thread's last failure, in words. Never NULL; valid until this thread's next failure. */
PAR_API const char* par_last_error(void);

/* The name of the backend that ran this thread's last algorithm, or "" before the first.
 * par_copy does not count. */
PAR_API const char* par_last_backend(void);

#ifdef __cplusplus
}
#endif
#endif
