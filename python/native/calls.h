// Calls libpar without the GIL, and turns its status into an exception.
#pragma once

#include <cxxabi.h>
#include <unistd.h>

#include "array.h"

namespace libpar::python {

inline void check(par_status status) {
    if (status == PAR_OK) return;
    const bool is_bad_value = status == PAR_ERROR_ARGUMENT || status == PAR_ERROR_EXPRESSION;
    PyErr_SetString(is_bad_value                 ? PyExc_ValueError
                    : status == PAR_ERROR_INDEX  ? PyExc_IndexError
                    : status == PAR_ERROR_MEMORY ? PyExc_MemoryError
                                                 : PyExc_RuntimeError,
                    par_last_error());
    throw nb::python_error();
}

template <class Call>
void call_without_gil(const Call& call) {
    PyThreadState* const thread = PyEval_SaveThread();
    const par_status status = call();
    try {
        PyEval_RestoreThread(thread);
    } catch (const abi::__forced_unwind&) {
        // An exiting Python ends a daemon thread here, and unwinding through the bindings would abort.
        for (;;) pause();
    }
    check(status);
}

}  // namespace libpar::python
