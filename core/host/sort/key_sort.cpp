#include "host/eval/transform.h"
#include "host/move/copy.h"
#include "host/sort/sort.h"
#include "host/sort/strategies.h"
#include "process/log.h"

namespace libpar::host {
namespace {

Team team_for_sort(const SortJob& job) { return {job.host, job.size / kSortElementsPerThread}; }

bool finish_without_buckets(const SortJob& job, const Team& team) {
    if (finish_if_presorted(job, team)) return true;
    if (!suits_counting_sort(job)) return finish_if_few_distinct(job, team);
    counting_sort(job, team);
    return true;
}

void sort_packed(const SortJob& job) {
    const Team team = team_for_sort(job);
    if (!finish_without_buckets(job, team)) return bucket_sort(job, team);
    if (job.unpacking != nullptr) transform(job.host, *job.unpacking);
}

// All scratch is allocated before any element moves, so running out of memory changes nothing.
void sort_with_scratch(const Host& host, const Sort& sort) {
    const bool is_argsort = static_cast<bool>(sort.indices);
    const Sink& payload = is_argsort ? sort.indices : sort.values;
    const par_array& key_array = sort.unsorted();
    const par_array value_array = payload ? payload.array() : par_array{};

    PackedArray keys(host, key_array);
    PackedArray values(host, value_array);
    keys.read_in();
    if (!is_argsort) values.read_in();
    const Map unpacking = sort.unpacking();
    sort_packed(
        {.host = host,
         .kernels = key_kernels(host.instruction_set, key_array.type),
         .size = key_array.size,
         .key_type = key_array.type,
         .order = sort.order,
         .is_argsort = is_argsort,
         .keys = {size_of(key_array.type), {keys.data(), nullptr, is_argsort ? nullptr : keys.data()}},
         .values = {size_of(value_array.type), {values.data(), nullptr, values.data()}},
         .unpacking = sort.unpacked ? &unpacking : nullptr});
    if (!is_argsort) keys.write_back();
    values.write_back();
}

}  // namespace

void key_sort(const Host& host, const Sort& sort) {
    try {
        sort_with_scratch(host, sort);
    } catch (const std::exception& failure) {
        if (sort.values || sort.indices || !is_out_of_memory(failure)) throw;
        log_line(PAR_LOG_INFO, "a sort cannot get its scratch memory, so it works in place on one thread");
        sort_in_place(host.instruction_set, sort.keys.array(), sort.order);
        if (sort.unpacked) transform(host, sort.unpacking());
    }
}

size_t most_sort_scratch(const Host& host, const Sort& sort, size_t size) {
    if (size < 2) return 0;
    const par_type key_type = sort.keys.type();
    const SortJob job{.host = host,
                      .kernels = key_kernels(host.instruction_set, key_type),
                      .size = size,
                      .key_type = key_type,
                      .order = sort.order,
                      .is_argsort = false,
                      .keys = {size_of(key_type)},
                      .values = {size_of(sort.values.type())}};
    size_t bytes = most_bucket_sort_scratch(job, team_for_sort(job));
    for (const par_array& column : {sort.keys.array(), sort.values.array()})
        bytes += is_packed(column) ? 0 : round_up(size * size_of(column.type), kCacheLineBytes);
    return bytes;
}

}  // namespace libpar::host
