#include "gpu/kernel_source.h"

#include <array>
#include <span>

#include "gpu/arrays.h"
#include "gpu/builtins.h"
#include "gpu_kernel_texts.h"

namespace gpu {
namespace {

// A longer operator is not unrolled: it would compile slowly, and it is not memory-bound.
constexpr size_t kLongestUnrolledSource = 16 << 10;

std::string c_type(par_type type) {
    constexpr std::array kNames{"i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f32", "f64"};
    return std::string("par_") + kNames.at(type - PAR_I8);
}

std::string source_of(const par_operation* operation, const char* name) {
    if (operation == nullptr) return "";
    size_t length = 0;
    std::string text;
    par_status status = core->source(operation, name, nullptr, 0, &length);
    text.resize(length);
    if (status == PAR_OK) status = core->source(operation, name, text.data(), length + 1, nullptr);
    if (status != PAR_OK) throw Failure(PAR_ERROR_MEMORY, "an operator could not be printed");
    return text;
}

bool reads(const par_request& request, size_t input, uint8_t how) {
    return ((request.map != nullptr ? request.map->input_reads[input] : uint8_t{PAR_READ_BY_VALUE}) & how) !=
           0;
}

std::span<const par_value> values_of(const par_operation* operation) {
    return operation != nullptr ? std::span(operation->values, operation->value_count)
                                : std::span<const par_value>();
}

// Builds the kernels' parameter and argument lists, in the order of operand_arguments. Every item is preceded
// by a comma.
class OperandNames {
public:
    explicit OperandNames(const par_request& request) {
        for (size_t k = 0; k < request.input_count; ++k) add_input(request, k);
        for (const par_value& value : values_of(request.map)) map += ", " + add(c_type(value.type));
        for (const par_value& value : values_of(request.combine)) combine += ", " + add(c_type(value.type));
    }

    std::string declared;
    std::string passed;
    std::string map;
    std::string combine;

private:
    void add_input(const par_request& request, size_t k) {
        const std::string data = add("PAR_GLOBAL const char*");
        const std::string stride = add("par_i64");
        if (reads(request, k, PAR_READ_BY_VALUE)) {
            map += ", (*(PAR_GLOBAL const " + c_type(request.inputs[k].type) + "*)(" + data + " + (i) * " +
                   stride + "))";
        }
        if (reads(request, k, PAR_READ_BY_INDEX)) map += ", " + data + ", " + add("par_i64") + ", " + stride;
    }

    std::string add(const std::string& type) {
        std::string name = "operand" + std::to_string(count_++);
        declared += ", " + type + ' ' + name;
        passed += ", " + name;
        return name;
    }

    size_t count_ = 0;
};

std::string define(const std::string& name, const std::string& value) {
    return "#define " + name + ' ' + value + '\n';
}

// Both scans have the same kernels.
par_algorithm family_of(const par_request& request) {
    return request.algorithm == PAR_ALGORITHM_EXCLUSIVE_SCAN ? PAR_ALGORITHM_INCLUSIVE_SCAN
                                                             : request.algorithm;
}

std::string kernels_of(const par_request& request) {
    if (request.algorithm == PAR_ALGORITHM_TRANSFORM) return texts::kTransform;
    std::string reduce = std::string(texts::kTile) + texts::kReduce;
    if (request.algorithm == PAR_ALGORITHM_REDUCE) return reduce;
    return reduce + (rounds(request) ? texts::kPrefixTotals : texts::kScan);
}

}  // namespace

KernelKey kernel_key(const par_request& request) {
    if (is_sort(request)) return {PAR_ALGORITHM_SORT, keys_of(request).type, 0, 0};
    const auto id = [](const par_operation* operation) {
        return operation != nullptr ? operation->id + 1 : 0;
    };
    return {family_of(request), request.outputs[0].type, id(request.map), id(request.combine)};
}

std::string print_prelude(std::string_view dialect, size_t group_size) {
    return define("PAR_GROUP_SIZE", std::to_string(group_size)) +
           define("PAR_ITEMS", std::to_string(kItemsPerThread)) + std::string(dialect);
}

std::string print_kernels(const par_request& request, std::string_view dialect, size_t group_size) {
    if (is_sort(request)) {
        const std::string key = "par_u" + std::to_string(8 * size_of(keys_of(request).type));
        return print_prelude(dialect, group_size) + define("PAR_KEY", key) + texts::kRadixSort;
    }
    const OperandNames operands(request);
    const std::string operators =
        source_of(request.map, "par_map") + source_of(request.combine, "par_combine");
    return print_prelude(dialect, group_size) + operators +
           define("PAR_UNROLL", operators.size() <= kLongestUnrolledSource ? R"(_Pragma("unroll"))"
                                                                           : R"(_Pragma("unroll 1"))") +
           define("PAR_RESULT", c_type(request.outputs[0].type)) + define("PAR_OPERANDS", operands.declared) +
           define("PAR_OPERAND_NAMES", operands.passed) +
           define("PAR_MAP(i)", request.map != nullptr ? "par_map(i" + operands.map + ')'
                                                       : operands.map.substr(operands.map.find('('))) +
           define("PAR_COMBINE(a, b)", "par_combine(0, a, b" + operands.combine + ')') + kernels_of(request);
}

std::vector<Argument> operand_arguments(const par_request& request) {
    std::vector<Argument> arguments;
    for (size_t k = 0; k < request.input_count; ++k) {
        const par_array& input = request.inputs[k];
        // An empty array's pointer may be invalid, so null is passed instead.
        arguments.insert(arguments.end(),
                         {address(input.size != 0 ? input.data : nullptr), integer(input.stride)});
        if (reads(request, k, PAR_READ_BY_INDEX)) arguments.push_back(integer(input.size));
    }
    for (const par_operation* operation : {request.map, request.combine}) {
        for (const par_value& value : values_of(operation))
            arguments.push_back({value.bits, size_of(value.type), false});
    }
    return arguments;
}

}  // namespace gpu
