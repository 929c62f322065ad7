#include "host/move/copy.h"
#include "host/sort/strategies.h"
#include "process/log.h"

namespace libpar::host {
namespace {

void sort_packed(const SortJob& job) {
    const Team team(job.host, job.size / kSortElementsPerThread);
    if (finish_if_presorted(job, team)) return;
    if (suits_counting_sort(job)) return counting_sort(job, team);
    if (finish_if_few_distinct(job, team)) return;
    bucket_sort(job, team);
}

// It has all its scratch before it moves an element.
void sort_with_scratch(const Host& host, const Request& request) {
    const bool is_argsort = request.algorithm == Algorithm::kArgsort;
    const bool has_values = is_argsort || request.outputs.size() == 2;
    const par_array& key_array = is_argsort ? request.inputs.front() : request.outputs.front();
    const par_array value_array = has_values ? request.outputs.back() : par_array{};

    PackedArray keys(host, key_array);
    PackedArray values(host, value_array);
    keys.read_in();
    if (!is_argsort) values.read_in();
    sort_packed(
        {.host = host,
         .kernels = key_kernels(host.instruction_set, key_array.type),
         .size = request.size,
         .key_type = key_array.type,
         .order = request.order,
         .is_argsort = is_argsort,
         .keys = {size_of(key_array.type), {keys.data(), nullptr, is_argsort ? nullptr : keys.data()}},
         .values = {size_of(value_array.type), {values.data(), nullptr, values.data()}}});
    if (!is_argsort) keys.write_back();
    values.write_back();
}

}  // namespace

void key_sort(const Host& host, const Request& request) {
    try {
        sort_with_scratch(host, request);
    } catch (const std::exception& failure) {
        const bool has_only_keys = request.algorithm == Algorithm::kSort && request.outputs.size() == 1;
        if (!has_only_keys || !is_out_of_memory(failure)) throw;
        log_line(PAR_LOG_INFO, "a sort cannot get its scratch memory, so it works in place on one thread");
        sort_in_place(host.instruction_set, request.outputs[0], request.order);
    }
}

}  // namespace libpar::host
