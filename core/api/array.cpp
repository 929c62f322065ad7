#include "arguments/checks.h"
#include "par/view.h"
#include "support/arrays.h"

using namespace libpar;

size_t par_type_size(par_type type) { return size_or_zero(type); }

par_array par_host_array(const void* data, size_t size, par_type type) {
    return packed_array(data, size, type);
}

par_array par_view_array(const par_view* view) { return packed_array(view, 0, PAR_VIEW); }

// An array that is faulty already is passed on as it is, so that the call it reaches names the first fault.

par_array par_slice(par_array array, size_t first, size_t size) {
    if (array.type == PAR_VIEW) return kOutOfRangeArray;
    if (!is_valid(array)) return array;
    if (first > array.size || size > array.size - first) return kOutOfRangeArray;
    return subarray(array, size == 0 ? 0 : first, size);
}

par_array par_field(par_array records, size_t offset, par_type type) {
    if (records.type == PAR_VIEW || type == PAR_VIEW) return kOutOfRangeArray;
    if (!is_valid(records)) return records;
    const size_t record_size = size_of(records.type);
    if (offset > record_size || size_or_zero(type) > record_size - offset) return kOutOfRangeArray;
    void* data = records.size == 0 ? records.data : element(records, 0) + offset;
    return {data, records.size, stride_of(records), type, records.space};
}

par_array par_strided(par_array array, size_t step) {
    if (array.type == PAR_VIEW || step == 0) return kOutOfRangeArray;
    if (!is_valid(array)) return array;
    array.size = divide_up(array.size, step);
    if (array.size > 1) array.stride = stride_of(array) * static_cast<ptrdiff_t>(step);
    return array;
}
