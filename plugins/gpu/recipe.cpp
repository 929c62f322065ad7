#include "gpu/recipe.h"

#include <algorithm>
#include <cstring>

#include "gpu/arrays.h"
#include "gpu_kernel_texts.h"

namespace gpu {
namespace {

uint64_t float_uses(par_type type) {
    return type == PAR_F64 ? PAR_USES_F64 : type == PAR_F32 ? PAR_USES_F32 : 0;
}

void add_inputs(const Part& part, std::vector<Parameter>& parameters) {
    for (size_t k = 0; k < part.from.size(); ++k) {
        const par_array& column = part.from[k];
        // An empty array's pointer may be invalid, so null is passed instead.
        parameters.push_back({address(column.size != 0 ? column.data : nullptr), 0, "_data", k});
        parameters.push_back({integer(column.stride), PAR_I64, "_stride", k});
        if (part.operation != nullptr && (part.operation->input_reads[k] & PAR_READ_BY_INDEX) != 0)
            parameters.push_back({integer(column.size), PAR_I64, "_size", k});
    }
}

void add_outputs(const Part& part, std::vector<Parameter>& parameters) {
    const bool moves = part.kind == Part::Kind::kMove;
    for (size_t k = 0; k < part.to.size(); ++k) {
        const par_array& column = part.to[k];
        parameters.push_back(
            {address(column.size != 0 ? column.data : nullptr), 0, moves ? "_to" : "_data", k});
        parameters.push_back({integer(column.stride), PAR_I64, moves ? "_to_stride" : "_stride", k});
        if (!moves || !is_record(column.type)) continue;
        parameters.push_back({integer(size_of(column.type)), PAR_I64, "_bytes", k});
        parameters.push_back(
            {integer(std::min(word_bytes(column), word_bytes(part.from[k]))), PAR_I64, "_word", k});
    }
}

void add_members(const Part& part, std::vector<Parameter>& parameters) {
    size_t offset = 0;
    for (size_t k = 0; k < part.types.size(); ++k) {
        const size_t bytes = size_of(part.types[k]);
        offset = divide_up(offset, bytes) * bytes;
        Argument member{0, bytes, false};
        if (part.constant != nullptr)
            std::memcpy(&member.bits, static_cast<const char*>(part.constant) + offset, bytes);
        parameters.push_back({member, part.types[k], "_member", k});
        offset += bytes;
    }
}

void add_parameters(const Part& part, std::vector<Parameter>& parameters) {
    if (part.kind == Part::Kind::kParameter) parameters.push_back({integer(part.value), PAR_I64});
    if (part.kind == Part::Kind::kConstant) add_members(part, parameters);
    add_inputs(part, parameters);
    add_outputs(part, parameters);
    for (size_t k = 0; part.operation != nullptr && k < part.operation->value_count; ++k) {
        const par_value& value = part.operation->values[k];
        parameters.push_back({{value.bits, size_of(value.type), false}, value.type, "_value", k});
    }
}

}  // namespace

std::vector<par_type> members_of(const par_operand& operand) {
    if (operand.map != nullptr)
        return {operand.map->results, operand.map->results + operand.map->result_count};
    std::vector<par_type> members(operand.column_count);
    std::ranges::transform(columns_of(operand), members.begin(), &par_array::type);
    return members;
}

size_t tuple_bytes(std::span<const par_type> members) {
    size_t end = 0;
    size_t widest = 1;
    for (const par_type member : members) {
        end = (divide_up(end, size_of(member)) + 1) * size_of(member);
        widest = std::max(widest, size_of(member));
    }
    return divide_up(end, widest) * widest;
}

size_t register_bytes(const par_operand& operand) {
    const auto bytes = [](par_type type) { return std::max(size_of(type), sizeof(uint32_t)); };
    size_t loaded = 0;
    for (const par_array& column : columns_of(operand)) loaded += bytes(column.type);
    size_t mapped = 0;
    for (const par_type member : members_of(operand)) mapped += bytes(member);
    return std::max(loaded, mapped);
}

std::vector<Parameter> parameters_of(const Recipe& recipe, size_t most_arguments) {
    constexpr size_t kUsualParameters = 32;
    std::vector<Parameter> parameters;
    parameters.reserve(kUsualParameters);
    for (const Part& part : recipe.parts()) {
        const size_t first = parameters.size();
        add_parameters(part, parameters);
        for (Parameter& parameter : std::span(parameters).subspan(first)) parameter.part = part.name;
    }
    if (kMostOwnParameters + parameters.size() <= most_arguments) return parameters;
    // A buffered parameter is a macro, so it needs a name that no kernel has for a variable.
    for (Parameter& parameter : parameters)
        parameter.is_buffered = !parameter.argument.is_address && parameter.index != SIZE_MAX;
    return parameters;
}

void Recipe::define_type(const char* name, par_type type) {
    parts_.push_back({Part::Kind::kType, name, type});
}

void Recipe::add_line(std::string line) {
    parts_.push_back({.kind = Part::Kind::kLine, .name = "", .line = std::move(line)});
}

void Recipe::parameter(const char* name, uint64_t value) {
    parts_.push_back({Part::Kind::kParameter, name, value});
}

void Recipe::arrays(const char* name, std::span<const par_array> columns) {
    parts_.push_back({.kind = Part::Kind::kArrays, .name = name, .to = columns});
}

void Recipe::source(const char* name, const par_operand& operand) {
    parts_.push_back({.kind = Part::Kind::kSource,
                      .name = name,
                      .types = members_of(operand),
                      .from = columns_of(operand),
                      .operation = operand.map});
}

void Recipe::body(const char* name, const par_operand& operand, std::vector<par_type> members) {
    parts_.push_back({Part::Kind::kBody, name, 0, std::move(members), columns_of(operand), {}, operand.map});
}

void Recipe::source_of_bits(const char* name, const par_array& column) {
    parts_.push_back(
        {.kind = Part::Kind::kSource, .name = name, .types = {bits_type(column.type)}, .from = {&column, 1}});
}

void Recipe::keys(const par_array& column, par_order order) {
    source_of_bits("keys", column);
    parameter("infinity", infinity_of(column.type));
    parameter("flip", flip_for(column.type, order));
    include(texts::kRank);
}

void Recipe::sink(const char* name, std::span<const par_array> columns, std::vector<par_type> members) {
    parts_.push_back({.kind = Part::Kind::kSink, .name = name, .types = std::move(members), .to = columns});
}

void Recipe::sink_of_bits(const char* name, const par_array& column) {
    sink(name, {&column, 1}, {bits_type(column.type)});
}

void Recipe::move(const char* name, const par_operand& from, const par_operand& to) {
    std::vector<par_type> members = members_of(from);
    // A record's size is an argument.
    for (par_type& member : members) {
        if (from.map == nullptr) member = is_record(member) ? PAR_RECORD(1) : bits_type(member);
    }
    parts_.push_back(
        {Part::Kind::kMove, name, 0, std::move(members), columns_of(from), columns_of(to), from.map});
}

void Recipe::combine(const par_operation* operation, std::span<const int32_t> builtins,
                     std::vector<par_type> members) {
    parts_.push_back({.kind = Part::Kind::kCombine,
                      .name = "combine",
                      .types = std::move(members),
                      .operation = operation,
                      .builtins = builtins});
}

void Recipe::constant(const char* name, const void* value, std::vector<par_type> members) {
    parts_.push_back(
        {.kind = Part::Kind::kConstant, .name = name, .types = std::move(members), .constant = value});
}

// An operation's id stands for the types of its inputs and bound values too.
std::string Recipe::key() const {
    constexpr size_t kUsualWordsPerPart = 5;
    std::string key;
    key.reserve(parts_.size() * kUsualWordsPerPart * sizeof(uint64_t));
    const auto add = [&](uint64_t word) { key.append(reinterpret_cast<const char*>(&word), sizeof word); };
    add(rows);
    for (const Part& part : parts_) {
        add(reinterpret_cast<uintptr_t>(part.name));
        add(static_cast<uint64_t>(part.kind) | part.types.size() << 8 | part.to.size() << 24 |
            part.line.size() << 40);
        add(part.operation != nullptr             ? part.operation->id + 1
            : part.kind == Part::Kind::kParameter ? 0
                                                  : part.value);
        for (const par_type type : part.types) add(type);
        for (const int32_t builtin : part.builtins) add(builtin);
        key += part.line;
    }
    return key;
}

Operands Recipe::operands(size_t most_arguments) const {
    const std::vector<Parameter> parameters = parameters_of(*this, most_arguments);
    Operands operands;
    operands.arguments.reserve(parameters.size());
    for (const Parameter& parameter : parameters) {
        if (parameter.is_buffered) operands.buffered.push_back(parameter.argument.bits);
        if (!parameter.is_buffered) operands.arguments.push_back(parameter.argument);
    }
    return operands;
}

uint64_t Recipe::uses() const {
    uint64_t uses = other_uses;
    for (const Part& part : parts_) {
        if (part.operation != nullptr) uses |= part.operation->uses;
        for (size_t k = 0; k < part.builtins.size(); ++k) uses |= float_uses(part.types[k]);
    }
    return uses;
}

}  // namespace gpu
