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

size_t column_bytes(const Source& source) {
    size_t bytes = 0;
    for (const par_array& column : source.columns) bytes += size_of(column.type);
    return bytes;
}

}  // namespace

SourceReader::SourceReader(Arena& arena, const Source& source, InstructionSet instruction_set)
    : source_(source), direct_(is_direct(source)) {
    if (source.map.code != nullptr) evaluator_.emplace(arena, source.map, instruction_set);
    const MapCallback* callback = source.map.map_callback;
    if (callback == nullptr) return;

    callback_block_ = divide_up(kExpressionCacheBytes, column_bytes(source) + size_of(callback->out_type));
    arguments_ = arena.take<const void*>(source.columns.size());
    size_t bytes = 0;
    for (const par_array& input : source.columns) bytes += packed_bytes(input, callback_block_);
    packed_inputs_ = arena.take(bytes);
    if (evaluator_) unconverted_ = arena.take(callback_block_ * size_of(callback->out_type));
}

void SourceReader::write(Span elements, std::byte* out) {
    const par_type type = source_.type();
    if (source_.map.map_callback != nullptr) {
        for (size_t done = 0; done < elements.count; done += callback_block_) {
            call_map({elements.first + done, std::min(callback_block_, elements.count - done)},
                     out + done * size_of(type));
        }
    } else if (evaluator_) {
        evaluator_->evaluate_tuples(source_.columns, {source_.first + elements.first, elements.count}, out);
    } else {
        copy_elements(subarray(source_.columns[0], elements), packed_array(out, elements.count, type));
    }
}

void SourceReader::call_map(Span block, std::byte* out) {
    std::byte* packed = packed_inputs_;
    for (size_t k = 0; k < source_.columns.size(); ++k) {
        const par_array& input = source_.columns[k];
        arguments_[k] = is_packed(input) ? element(input, block.first) : packed;
        if (is_packed(input)) continue;
        copy_elements(subarray(input, block), packed_array(packed, block.count, input.type));
        packed += packed_bytes(input, block.count);
    }
    const MapCallback& callback = *source_.map.map_callback;
    std::byte* results = evaluator_ ? unconverted_ : out;
    call_back("the map callback", [&] {
        return callback.function(callback.user, arguments_, results, block.first, block.count);
    });
    if (evaluator_)
        evaluator_->evaluate(std::array{packed_array(results, block.count, callback.out_type)},
                             {0, block.count}, out);
}

void SourceReader::prefetch(Span elements) const {
    for (size_t k = 0; k < source_.columns.size(); ++k) {
        const par_array& input = source_.columns[k];
        if (!is_packed(input) || source_.map.only_indexes(k)) continue;
        prefetch_to_l2(element(input, source_.first + elements.first), elements.count * size_of(input.type));
    }
}

size_t element_cost(const Operation& operation) {
    if (operation.is_callback()) return kBytesPerThread / kCallbackElementsPerThread;
    return operation.code != nullptr ? program_of(*operation.code).cost : 0;
}

size_t element_cost(const Source& source) { return column_bytes(source) + element_cost(source.map); }

}  // namespace libpar::host
