#include "gpu/sorts.h"

#include "gpu/builtins.h"
#include "gpu/lsd_sort.h"
#include "gpu/moves.h"

namespace gpu {
namespace {

bool is_one_word(const par_array& values) {
    return word_bytes(values) == size_of(values.type) && word_bytes(values) >= sizeof(uint32_t);
}

// A packed temporary array of the request's size. With the type 0, it allocates nothing.
class Buffer {
public:
    Buffer(Device& device, const par_request& request, par_type type)
        : scratch_(device.pool, *request.queue, request.size * size_of(type)),
          array(packed_array(scratch_.data(), request.size, type)) {}

private:
    Scratch scratch_;

public:
    const par_array array;
};

// Returns null if the driver has its own sort.
std::shared_ptr<const Program> compile_sort(Device& device, const par_request& request) {
    if (device.driver->has_precompiled(request)) return nullptr;
    device.driver->move_kernels();
    return device.kernels.program_for(lsd_sort_recipe(keys_of(request).type), *request.queue);
}

// The constructor compiles the kernels and allocates the scratch, so that a failure of either changes no
// data.
class PreparedSort {
public:
    PreparedSort(Device& device, const par_request& request, const par_array& keys, const par_array& values)
        : device_(device),
          stream_(request.queue->stream),
          job_{keys, values, request.order},
          program_(compile_sort(device, request)),
          scratch_(device.pool, *request.queue,
                   program_ ? lsd_sort_scratch_bytes(*device.driver, job_)
                            : device.driver->sort_scratch_bytes(job_)) {}

    void run() const {
        try {
            if (program_) return lsd_sort(*device_.driver, *program_, stream_, job_, scratch_.data());
            device_.driver->sort(stream_, job_, scratch_.data());
        } catch (const DataLoss& loss) {
            // Keys in pool memory are a copy, the core's or ours, so the caller has lost no data.
            if (device_.pool.is_in_use(job_.keys.data)) throw Failure(PAR_ERROR_DEVICE, loss.what());
            throw;
        }
    }

private:
    Device& device_;
    Stream stream_;
    PackedSort job_;
    std::shared_ptr<const Program> program_;
    Scratch scratch_;
};

// Sorts packed copies of the arrays. Values that the driver cannot sort are gathered by sorted indices.
void sort_in_copies(Device& device, const par_request& request, const par_array& keys,
                    const par_array& values) {
    Driver& driver = *device.driver;
    Stream stream = request.queue->stream;
    const bool has_values = values.type != 0;
    const bool by_index = has_values && !is_one_word(values);
    const par_type index_type = request.size <= UINT32_MAX ? PAR_U32 : PAR_U64;
    const Buffer sorted_keys(device, request, keys.type);
    const Buffer sorted_values(device, request, values.type);
    const Buffer indices(device, request, by_index ? index_type : 0);
    const PreparedSort sort(device, request, sorted_keys.array,
                            by_index ? indices.array : sorted_values.array);

    copy_elements(driver, stream, keys, sorted_keys.array);
    if (by_index) fill_iota(driver, stream, indices.array);
    if (has_values && !by_index) copy_elements(driver, stream, values, sorted_values.array);
    sort.run();
    if (by_index) gather(driver, stream, values, indices.array, sorted_values.array);

    copy_elements(driver, stream, sorted_keys.array, keys);
    if (has_values) run_with_retries([&] { copy_elements(driver, stream, sorted_values.array, values); });
}

}  // namespace

void run_sort(Device& device, const par_request& request) {
    const par_array& keys = request.outputs[0];
    const par_array values = request.output_count > 1 ? request.outputs[1] : par_array{};
    if (is_packed(keys) && (values.type == 0 || (is_packed(values) && is_one_word(values))))
        return PreparedSort(device, request, keys, values).run();
    sort_in_copies(device, request, keys, values);
}

void run_argsort(Device& device, const par_request& request) {
    Driver& driver = *device.driver;
    Stream stream = request.queue->stream;
    const par_array& out = request.outputs[0];
    const Buffer keys(device, request, request.inputs[0].type);
    const Buffer packed_out(device, request, is_packed(out) ? 0 : out.type);
    const par_array& indices = is_packed(out) ? out : packed_out.array;
    const PreparedSort sort(device, request, keys.array, indices);

    copy_elements(driver, stream, request.inputs[0], keys.array);
    fill_iota(driver, stream, indices);
    sort.run();
    if (!is_packed(out)) copy_elements(driver, stream, indices, out);
}

}  // namespace gpu
