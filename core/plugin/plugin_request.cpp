#include "plugin/plugin_request.h"

#include "request/builtins.h"
#include "support/arrays.h"

namespace libpar {
namespace {

// This is all that the eight functions ever get, so it never grows.
constexpr uint64_t kForEightFunctions = PAR_CAN_MAP | PAR_CAN_FOLD | PAR_CAN_SORT | PAR_CAN_SCATTER |
                                        PAR_CAN_INTEGERS | PAR_CAN_F32 | PAR_CAN_F64 | PAR_CAN_RECORDS |
                                        PAR_CAN_EXPRESSIONS | PAR_CAN_INDEXED_READS | PAR_CAN_MATH_FUNCTIONS;

// clang-format off
constexpr auto kCapabilityNames = std::to_array<std::pair<uint64_t, const char*>>({
    {PAR_CAN_MAP, "MAP"}, {PAR_CAN_FOLD, "FOLD"}, {PAR_CAN_SORT, "SORT"}, {PAR_CAN_SELECT, "SELECT"},
    {PAR_CAN_SCATTER, "SCATTER"}, {PAR_CAN_SEARCH, "SEARCH"}, {PAR_CAN_MERGE, "MERGE"},
    {PAR_CAN_GROUP, "GROUP"}, {PAR_CAN_FORALL, "FORALL"}, {PAR_CAN_VIEWS, "VIEWS"}, {PAR_CAN_SETS, "SETS"},
    {PAR_CAN_INTEGERS, "INTEGERS"}, {PAR_CAN_F32, "F32"}, {PAR_CAN_F64, "F64"}, {PAR_CAN_RECORDS, "RECORDS"},
    {PAR_CAN_EXPRESSIONS, "EXPRESSIONS"}, {PAR_CAN_INDEXED_READS, "INDEXED_READS"},
    {PAR_CAN_MATH_FUNCTIONS, "MATH_FUNCTIONS"}, {PAR_CAN_REPEATED_INDICES, "REPEATED_INDICES"}});
// clang-format on

}  // namespace

par_algorithm algorithm_of(const Request& request) {
    if (request.needs_composing() || request.has_views()) return 0;
    if (const auto* map = std::get_if<Map>(&request.family)) {
        if (map->indices) return PAR_ALGORITHM_GATHER;
        return map->in.map.is_absent() || map->is_sequence ? 0 : PAR_ALGORITHM_TRANSFORM;
    }
    if (const auto* fold = std::get_if<Fold>(&request.family); fold != nullptr && fold->is_plain()) {
        if (!fold->is_scan()) return PAR_ALGORITHM_REDUCE;
        return fold->is_exclusive() ? PAR_ALGORITHM_EXCLUSIVE_SCAN : PAR_ALGORITHM_INCLUSIVE_SCAN;
    }
    if (const auto* sort = std::get_if<Sort>(&request.family); sort != nullptr && sort->is_plain())
        return sort->in ? PAR_ALGORITHM_ARGSORT : PAR_ALGORITHM_SORT;
    const auto* scatter = std::get_if<Scatter>(&request.family);
    return scatter != nullptr && scatter->is_unique ? PAR_ALGORITHM_SCATTER : 0;
}

par_algorithm_fn function_for(const par_algorithms& algorithms, const Request& request, bool has_device) {
    if (!request.suits_plugins() || (request.needs() & ~kForEightFunctions) != 0) return nullptr;
    const std::array<par_algorithm_fn, 9> by_algorithm{nullptr,
                                                       algorithms.sort,
                                                       algorithms.argsort,
                                                       algorithms.inclusive_scan,
                                                       algorithms.exclusive_scan,
                                                       algorithms.reduce,
                                                       algorithms.transform,
                                                       has_device ? algorithms.gather : nullptr,
                                                       has_device ? algorithms.scatter : nullptr};
    return by_algorithm[algorithm_of(request)];
}

par_algorithm_fn entry_for(const par_algorithms& algorithms, const Request& request, bool has_device) {
    if (const par_algorithm_fn function = function_for(algorithms, request, has_device)) return function;
    const bool is_asked_for = request.suits_plugins() && !request.needs_composing() &&
                              (request.needs() & ~algorithms.capabilities) == 0;
    return is_asked_for ? algorithms.run : nullptr;
}

std::string missing_capabilities(const par_algorithms* algorithms, const Request& request) {
    if (request.needs_composing()) return ": a fold that converts its results is composed only on a device";
    if (std::holds_alternative<Forall>(request.family) &&
        (algorithms == nullptr || algorithms->run == nullptr))
        return ": a kernel, and so a checked read, needs `run` with PAR_CAN_FORALL";
    if (algorithms == nullptr || algorithms->run == nullptr)
        return request.has_views() ? ": tuples, fused views and short outputs are composed only on a device"
                                   : "";
    std::string names;
    for (const auto& [bit, name] : kCapabilityNames) {
        if ((request.needs() & ~algorithms->capabilities & bit) != 0)
            names += concat(names.empty() ? ": its capabilities lack " : ", ", "PAR_CAN_", name);
    }
    return names;
}

PluginRequest::PluginRequest(const Request& request, const host::Host& host, const par_queue* queue,
                             uint32_t threads, int32_t* has_bad_data)
    : host_(host),
      accesses_(request.accesses()),
      request_{.struct_size = sizeof(par_request),
               .algorithm = algorithm_of(request),
               .flags = host.deterministic ? uint32_t{PAR_REQUEST_DETERMINISTIC} : 0,
               .size = request.size(),
               .queue = queue,
               .threads = threads,
               .family = request.visit([](const auto& own) { return own.kCapability; }),
               .has_bad_data = has_bad_data} {
    if (request.device_count != nullptr)
        request_.count_on_device = static_cast<uint64_t*>(request.device_count->data);
    accesses_.for_each_column([&](const par_array& column, const Access& access) {
        arrays_.push_back(with_explicit_stride(column));
        ++(access.writes() ? request_.output_count : request_.input_count);
    });
    request_.inputs = arrays_.data();
    request_.outputs = arrays_.data() + request_.input_count;
    const par_array* columns = arrays_.data();
    for (const Access& access : accesses_) {
        const bool has_map = access.map != nullptr && !access.map->is_absent();
        operands_[&access - accesses_.begin()] = {
            sizeof(par_operand), columns, access.operand->columns.size(), access.operand->size,
            has_map ? describe(*access.map, access.map->code->layout.type()) : nullptr};
        columns += access.operand->columns.size();
    }
    request.visit([&](const auto& family) { this->describe(family); });
}

const par_operand* PluginRequest::find(const Operand& operand) const {
    const Access* access = std::ranges::find(accesses_, &operand, &Access::operand);
    return access != accesses_.end() ? &operands_[access - accesses_.begin()] : nullptr;
}

const par_operation* PluginRequest::describe(const Operation& operation, par_type result) {
    const Specialization& code = code_of(operation, result);
    const int32_t unless_builtin =
        operation.is_conversion ? PAR_OPERATION_CONVERSION : PAR_OPERATION_EXPRESSION;
    OperationContext& context = operations_.emplace_back(OperationContext{operation, result, host_});
    context.described = {.struct_size = sizeof(par_operation),
                         .kind = operation.builtin != 0 ? PAR_OPERATION_BUILTIN : unless_builtin,
                         .builtin = operation.builtin,
                         .id = code.id,
                         .input_reads = code.tree.input_reads.data(),
                         .input_count = code.tree.input_reads.size(),
                         .values = operation.values.data(),
                         .value_count = operation.values.size(),
                         .core_data = &context,
                         .uses = code.tree.uses,
                         .results = code.layout.types().data(),
                         .result_count = code.layout.width()};
    return &context.described;
}

void PluginRequest::describe(const Map& map) {
    request_.operands.map =
        keep<par_map_operands>(find(map.in), find(map.out), find(map.indices), map.constant);
    if (map.in) request_.map = find(map.in)->map;
}

void PluginRequest::describe(const Fold& fold) {
    // A tuple's init is the core's own, and so is aligned already.
    request_.init = fold.init != nullptr && is_number(fold.out.type())
                        ? std::memcpy(&init_, fold.init, size_of(fold.out.type()))
                        : fold.init;
    const void* empty =
        fold.offsets ? empty_total(request_.init, fold.combine.builtin, fold.out.type()) : nullptr;
    request_.operands.fold = keep<par_fold_operands>(
        fold.results, find(fold.in), find(fold.out), find(fold.offsets), find(fold.keys), find(fold.keys_out),
        empty, fold.count, fold.column_builtins.empty() ? nullptr : fold.column_builtins.data());
    if (fold.in) request_.map = find(fold.in)->map;
    if (!fold.combine.is_absent()) request_.combine = describe(fold.combine, fold.in.type());
}

void PluginRequest::describe(const Sort& sort) {
    request_.operands.sort = keep<par_sort_operands>(find(sort.in), find(sort.keys), find(sort.values),
                                                     find(sort.indices), find(sort.offsets));
    request_.order = sort.order;
}

void PluginRequest::describe(const Select& select) {
    request_.operands.select =
        keep<par_select_operands>(select.keeps_rejects, find(select.in), find(select.out), find(select.test),
                                  find(select.keys), select.count);
}

void PluginRequest::describe(const Scatter& scatter) {
    request_.operands.scatter =
        keep<par_scatter_operands>(find(scatter.in), find(scatter.out), find(scatter.indices),
                                   find(scatter.edges), scatter.low, scatter.high);
}

void PluginRequest::describe(const Group& group) {
    request_.operands.group = keep<par_group_operands>(
        find(group.in), find(group.out), group.builtins.empty() ? nullptr : group.builtins.data());
}

void PluginRequest::describe(const Search& search) {
    request_.operands.search =
        keep<par_search_operands>(search.bound, find(search.sorted), find(search.needles), find(search.out));
    request_.order = search.order;
}

void PluginRequest::describe(const Merge& merge) {
    request_.operands.merge = keep<par_merge_operands>(
        find(merge.keys[0]), find(merge.keys[1]), find(merge.keys_out), find(merge.values[0]),
        find(merge.values[1]), find(merge.values_out), merge.count, merge.keeps);
    request_.order = merge.order;
}

void PluginRequest::describe(const Forall& forall) {
    // The columns of `out` follow those of `in`, which is the first operand.
    operands_[0].column_count += forall.out.columns.size();
    request_.operands.forall = keep<par_forall_operands>(find(forall.in), find(forall.totals), forall.fault);
    request_.map = find(forall.in)->map;
    if (forall.totals) request_.combine = describe(forall.combine, forall.combine.code->layout.type());
}

}  // namespace libpar
