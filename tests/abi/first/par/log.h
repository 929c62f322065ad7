/* The process's log. By default warnings go to stderr; PAR_LOG sets the level. */
#ifndef PAR_LOG_H
#define PAR_LOG_H

#include "par/status.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef int32_t par_log_level;
enum { PAR_LOG_OFF = 0, PAR_LOG_ERROR = 1, PAR_LOG_WARN = 2, PAR_LOG_INFO = 3, PAR_LOG_DEBUG = 4 };

/* Gets one line, with no newline, valid during the call. Calls never overlap.
 * A sink must not call libpar or fork. */
typedef void (*par_log_fn)(void* user, par_log_level level, const char* message);

/* Replaces the sink; NULL restores stderr. Once this returns, the old sink is not called again. */
PAR_API void par_set_log_sink(par_log_fn sink, void* user);

/* Overrides PAR_LOG. */
PAR_API par_status par_set_log_level(par_log_level level);

#ifdef __cplusplus
}
#endif
#endif
