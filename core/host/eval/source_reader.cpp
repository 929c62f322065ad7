#include "host/eval/source_reader.h"

#include "host/move/copy.h"
#include "host/runtime/callbacks.h"
#include "host/runtime/prefetcher.h"

namespace libpar::host {
namespace {

// Keeps each of a callback's blocks aligned for any type.
size_t packed_bytes(const par_array& input, size_t count) {
    return is_packed(input) ? 0 : round_up(count * size_of(input.type), kCacheLineBytes);
}

size_t input_bytes(const Request& request) {
    size_t bytes = 0;
    for (const par_array& input : request.inputs) bytes += size_of(input.type);
    return bytes;
}

size_t cost_of(const Operation& operation) {
    if (operation.is_callback()) return kBytesPerThread / kCallbackElementsPerThread;
    return operation.code != nullptr ? program_of(*operation.code).cost : 0;
}

}  // namespace

Source::Source(Arena& arena, const Request& request, InstructionSet instruction_set)
    : request_(request), direct_(is_direct(request)) {
    if (request.map.code != nullptr) evaluator_.emplace(arena, request.map, instruction_set);
    const MapCallback* callback = request.map.map_callback;
    if (callback == nullptr) return;

    callback_block_ = divide_up(kExpressionCacheBytes, input_bytes(request) + size_of(callback->out_type));
    arguments_ = arena.take<const void*>(request.inputs.size());
    size_t bytes = 0;
    for (const par_array& input : request.inputs) bytes += packed_bytes(input, callback_block_);
    packed_inputs_ = arena.take(bytes);
    if (evaluator_) unconverted_ = arena.take(callback_block_ * size_of(callback->out_type));
}

void Source::write(Span elements, std::byte* out) {
    const par_type type = request_.outputs[0].type;
    if (request_.map.map_callback != nullptr) {
        for (size_t done = 0; done < elements.count; done += callback_block_) {
            call_map({elements.first + done, std::min(callback_block_, elements.count - done)},
                     out + done * size_of(type));
        }
    } else if (evaluator_) {
        evaluator_->evaluate(request_.inputs, elements, out);
    } else {
        copy_elements(subarray(request_.inputs[0], elements), packed_array(out, elements.count, type));
    }
}

void Source::call_map(Span block, std::byte* out) {
    std::byte* packed = packed_inputs_;
    for (size_t k = 0; k < request_.inputs.size(); ++k) {
        const par_array& input = request_.inputs[k];
        arguments_[k] = is_packed(input) ? element(input, block.first) : packed;
        if (is_packed(input)) continue;
        copy_elements(subarray(input, block), packed_array(packed, block.count, input.type));
        packed += packed_bytes(input, block.count);
    }
    const MapCallback& callback = *request_.map.map_callback;
    std::byte* results = evaluator_ ? unconverted_ : out;
    call_back("the map callback", [&] {
        return callback.function(callback.user, arguments_, results, block.first, block.count);
    });
    if (evaluator_)
        evaluator_->evaluate(std::array{packed_array(results, block.count, callback.out_type)},
                             {0, block.count}, out);
}

void Source::prefetch(Span elements) const {
    for (size_t k = 0; k < request_.inputs.size(); ++k) {
        const par_array& input = request_.inputs[k];
        if (!is_packed(input) || request_.map.only_indexes(k)) continue;
        prefetch_to_l2(element(input, elements.first), elements.count * size_of(input.type));
    }
}

size_t element_cost(const Request& request, size_t output_bytes) {
    // A caller's combine runs about three times for each element of a scan.
    const size_t cost = cost_of(request.map) + 3 * cost_of(request.combine);
    return std::max<size_t>(input_bytes(request) + output_bytes + cost, 1);
}

}  // namespace libpar::host
