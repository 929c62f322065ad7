#include "process/log.h"

#include "api/boundary.h"

using namespace libpar;

void par_set_log_sink(par_log_fn sink, void* user) { set_log_sink(sink, user); }

par_status par_set_log_level(par_log_level level) {
    return guarded(__func__, [&] {
        if (level < PAR_LOG_OFF || level > PAR_LOG_DEBUG)
            reject("level is ", level, ", which is no PAR_LOG_* level");
        set_log_level(level);
    });
}
