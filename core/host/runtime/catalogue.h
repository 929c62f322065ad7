// The catalogue on the host. request/request.h says which array is which.
#pragma once

#include "host/runtime/host.h"

namespace libpar::host {

void gather(const Host& host, const Request& request);
void scatter(const Host& host, const Request& request);
void fill(const Host& host, const Request& request);
void sequence(const Host& host, const Request& request);
void select(const Host& host, const Request& request);
void partition(const Host& host, const Request& request);
void run_length_encode(const Host& host, const Request& request);
void fold_by_key(const Host& host, const Request& request);
void segmented_fold(const Host& host, const Request& request);
void segmented_sort(const Host& host, const Request& request);
void search(const Host& host, const Request& request);
void merge(const Host& host, const Request& request);
void top_k(const Host& host, const Request& request);
void locate_extreme(const Host& host, const Request& request);
void minmax(const Host& host, const Request& request);
void histogram(const Host& host, const Request& request);

}  // namespace libpar::host
