/* libpar's whole C API. Every function may be called from any thread. */
#ifndef PAR_PAR_H
#define PAR_PAR_H

#include "par/array.h"
#include "par/backends.h"
#include "par/context.h"
#include "par/log.h"
#include "par/memory.h"
#include "par/op.h"
#include "par/reduce.h"
#include "par/scan.h"
#include "par/sort.h"
#include "par/status.h"
#include "par/transform.h"

#endif
