/* libpar's whole C API. Every function may be called from any thread. */
#ifndef PAR_PAR_H
#define PAR_PAR_H

#include "par/array.h"
#include "par/backends.h"
#include "par/by_key.h"
#include "par/context.h"
#include "par/find.h"
#include "par/forall.h"
#include "par/inspect.h"
#include "par/log.h"
#include "par/memory.h"
#include "par/move.h"
#include "par/op.h"
#include "par/ordered.h"
#include "par/reduce.h"
#include "par/scan.h"
#include "par/segments.h"
#include "par/select.h"
#include "par/sets.h"
#include "par/sort.h"
#include "par/status.h"
#include "par/summary.h"
#include "par/transform.h"
#include "par/view.h"

#endif
