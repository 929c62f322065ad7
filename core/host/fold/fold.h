// Folds of a whole input.
#pragma once

#include "host/runtime/host.h"

namespace libpar::host {

void reduce(const Host& host, const Fold& fold);
void forall(const Host& host, const Forall& request);
void reduce_columns(const Host& host, const Fold& fold);
void scan(const Host& host, const Fold& fold);
// The most scratch that `scan` takes for any part of this fold's input.
size_t most_scan_scratch(const Host& host, const Fold& fold);
void find_extreme(const Host& host, const Fold& fold);
void min_and_max(const Host& host, const Fold& fold);

}  // namespace libpar::host
