#include "plugin/plugin_request.h"

#include "support/arrays.h"

namespace libpar {
namespace {

par_operation describe(const OperationContext& context) {
    const Operation& operation = context.operation;
    if (operation.is_absent()) return {};
    const Specialization& code = code_of(operation, context.result);
    const int32_t unless_builtin =
        operation.is_conversion ? PAR_OPERATION_CONVERSION : PAR_OPERATION_EXPRESSION;
    return {.struct_size = sizeof(par_operation),
            .kind = operation.builtin != 0 ? PAR_OPERATION_BUILTIN : unless_builtin,
            .builtin = operation.builtin,
            .id = code.id,
            .input_reads = code.tree.input_reads.data(),
            .input_count = code.tree.input_reads.size(),
            .values = operation.values.data(),
            .value_count = operation.values.size(),
            .core_data = &context,
            .uses = code.tree.uses};
}

std::vector<par_array> arrays_of(const Request& request) {
    std::vector<par_array> arrays;
    arrays.reserve(request.inputs.size() + request.outputs.size());
    for (const auto list : {request.inputs, request.outputs}) {
        for (const par_array& array : list) arrays.push_back(with_explicit_stride(array));
    }
    return arrays;
}

}  // namespace

par_algorithm_fn function_for(const par_algorithms& algorithms, const Request& request) {
    switch (request.algorithm) {
        case Algorithm::kSort: return algorithms.sort;
        case Algorithm::kArgsort: return algorithms.argsort;
        case Algorithm::kInclusiveScan: return algorithms.inclusive_scan;
        case Algorithm::kExclusiveScan: return algorithms.exclusive_scan;
        case Algorithm::kReduce: return algorithms.reduce;
        case Algorithm::kTransform: return algorithms.transform;
        case Algorithm::kGather: return algorithms.gather;
        case Algorithm::kScatter: return algorithms.scatter;
        default: return nullptr;
    }
}

PluginRequest::PluginRequest(const Request& request, const host::Host& host, const par_queue* queue,
                             uint32_t flags, uint32_t threads)
    : arrays_(arrays_of(request)),
      map_context_{request.map, request.outputs[0].type, host},
      combine_context_{request.combine, request.outputs[0].type, host},
      map_(describe(map_context_)),
      combine_(describe(combine_context_)),
      request_{.struct_size = sizeof(par_request),
               .algorithm = static_cast<par_algorithm>(request.algorithm),
               .flags = flags,
               .size = request.size,
               .inputs = arrays_.data(),
               .input_count = request.inputs.size(),
               .outputs = &arrays_[request.inputs.size()],
               .output_count = request.outputs.size(),
               .map = request.map.is_absent() ? nullptr : &map_,
               .combine = request.combine.is_absent() ? nullptr : &combine_,
               .init = request.init != nullptr ? &init_ : nullptr,
               .queue = queue,
               .order = request.order,
               .threads = threads} {
    if (request.init != nullptr) std::memcpy(&init_, request.init, size_of(request.outputs[0].type));
}

}  // namespace libpar
