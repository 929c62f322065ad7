#include "plugin/services.h"

#include "expr/print.h"
#include "host/eval/evaluator.h"
#include "host/run.h"
#include "plugin/plugin_request.h"
#include "process/environment.h"
#include "process/float_mode.h"
#include "process/log.h"
#include "process/once.h"
#include "support/plugin_call.h"

namespace libpar {
namespace {

std::string cache_folder_from_environment() {
    std::string chosen = expanded_path("PAR_CACHE_DIR", trusted_environment_value("PAR_CACHE_DIR"));
    if (!chosen.empty()) return chosen;
    // The XDG specification says to ignore a relative path.
    if (const auto xdg = trusted_environment_value("XDG_CACHE_HOME"); xdg.starts_with('/'))
        return concat(xdg, "/libpar");
    if (const auto home = trusted_environment_value("HOME"); !home.empty())
        return concat(home, "/.cache/libpar");
    return "";
}

const char* cache_folder() noexcept {
    static constinit std::atomic<std::string*> slot;
    try {
        return once(slot, [] { return std::make_unique<std::string>(cache_folder_from_environment()); })
            .c_str();
    } catch (const std::bad_alloc&) {
        return "";
    }
}

void log_for_plugin(par_log_level level, const char* message) noexcept {
    if (message != nullptr) log_line(level, message);
}

// Calls body(the operation's context), and turns an exception into a status, as a plugin would report it.
template <class Body>
par_status serve(const par_operation* operation, const Body& body) noexcept {
    try {
        if (operation == nullptr) reject("a service of the core was given a NULL operation");
        const StandardFloatMode mode;
        body(*static_cast<const OperationContext*>(operation->core_data));
        return PAR_OK;
    } catch (const std::exception& exception) {
        // It is never PAR_ERROR_MEMORY, since a plugin that passed it on would claim to have changed nothing.
        return record_plugin_failure(PAR_ERROR_INTERNAL, exception.what());
    }
}

par_status source(const par_operation* operation, const char* name, char* text, size_t capacity,
                  size_t* length) noexcept {
    return serve(operation, [&](const OperationContext& context) {
        const std::string printed = expr::print_as_c(code_of(context.operation, context.result).tree, name);
        if (length != nullptr) *length = printed.size();
        if (capacity != 0) text[printed.copy(text, capacity - 1)] = '\0';
    });
}

par_status map_block(const par_operation* map, const par_array* inputs, size_t first, size_t count,
                     void* out) noexcept {
    return serve(map, [&](const OperationContext& context) {
        if (context.operation.code == nullptr) reject("map_block was given a combine");
        if (context.operation.code->tree.is_kernel) reject("map_block was given the body of a forall");
        host::run_in_scratch(context.host.scratch, [&](host::Arena& arena) {
            host::Evaluator evaluator(arena, context.operation, context.host.instruction_set);
            if (arena.measuring()) return;
            evaluator.evaluate_tuples({inputs, map->input_count}, {first, count},
                                      static_cast<std::byte*>(out));
        });
    });
}

template <par_fold_results kResults>
par_status fold_block(const par_operation* combine, const void* init, const void* in, size_t count,
                      void* out) noexcept {
    return serve(combine, [&](const OperationContext& context) {
        if (count == 0) reject("a service of the core was given an empty block");
        const par_array input = packed_array(in, count, context.result);
        const par_array output = packed_array(out, kResults == PAR_FOLD_TOTALS ? 1 : count, context.result);
        host::run(context.host.on_this_thread(context.host.scratch), {Fold{.results = kResults,
                                                                           .in = input,
                                                                           .out = output,
                                                                           .combine = context.operation,
                                                                           .init = init}});
    });
}

}  // namespace

const par_core& core_services() {
    static constexpr par_core kServices{.struct_size = sizeof(par_core),
                                        .abi = PAR_PLUGIN_ABI,
                                        .version = LIBPAR_VERSION,
                                        .log = log_for_plugin,
                                        .fail = record_plugin_failure,
                                        .cache_folder = cache_folder,
                                        .type_size = size_or_zero,
                                        .source = source,
                                        .map_block = map_block,
                                        .reduce_block = fold_block<PAR_FOLD_TOTALS>,
                                        .scan_block = fold_block<PAR_FOLD_INCLUSIVE>};
    return kServices;
}

}  // namespace libpar
