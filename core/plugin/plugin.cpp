#include "plugin/plugin.h"

#include "plugin/services.h"
#include "support/plugin_call.h"
#include "support/sized_struct.h"

namespace libpar {
namespace {

Plugin unusable(std::string reason, std::string remedy) {
    return {.problem = Problem{std::move(reason), std::move(remedy)}};
}

Plugin incomplete(std::string_view part, std::string_view needed) {
    return unusable(concat("its ", part, " part lacks ", needed),
                    concat("fill that in, and set the part's struct_size to sizeof(par_", part, ')'));
}

template <class Part>
std::optional<Part> read_part(const Part* part) {
    return part != nullptr ? std::optional(read_sized(part)) : std::nullopt;
}

}  // namespace

Plugin read_plugin(decltype(&par_plugin_entry) entry) {
    const par_plugin* given = nullptr;
    const std::optional<Error> error = call_plugin(
        [&] { return (given = entry(&core_services())) != nullptr ? PAR_OK : PAR_ERROR_UNAVAILABLE; });
    if (error)
        return unusable(concat("its entry point gave no table: ", error->what()),
                        "use a version of the plugin that is made for this libpar");
    if (given->struct_size <= offsetof(par_plugin, executor)) {
        return unusable(concat("its table is too short: struct_size is ", given->struct_size),
                        "set struct_size to sizeof(par_plugin)");
    }
    const par_plugin table = read_sized(given);
    if (table.abi != PAR_PLUGIN_ABI) {
        return unusable(concat("it has plugin ABI ", table.abi, ", and this libpar has ", PAR_PLUGIN_ABI),
                        table.abi > PAR_PLUGIN_ABI
                            ? "use a newer libpar, or rebuild the plugin against this one"
                            : "rebuild it, with abi set to PAR_PLUGIN_ABI");
    }

    Plugin plugin{table, read_part(table.executor), read_part(table.memory), read_part(table.algorithms)};
    if (!plugin.executor && !plugin.memory && !plugin.algorithms)
        return unusable("it supplies no part", "set its executor, memory or algorithms");
    if (plugin.executor && plugin.executor->run == nullptr) return incomplete("executor", "run");
    if (const auto& memory = plugin.memory;
        memory && (memory->device_count == nullptr || memory->allocate == nullptr ||
                   memory->release == nullptr || memory->copy == nullptr)) {
        return incomplete("memory", "one of device_count, allocate, release and copy");
    }
    if (plugin.memory && (plugin.memory->pin == nullptr) != (plugin.memory->unpin == nullptr))
        return incomplete("memory", "one of pin and unpin");
    if (plugin.algorithms && plugin.algorithms->struct_size <= offsetof(par_algorithms, sort))
        return incomplete("algorithms", "room for any algorithm");
    return plugin;
}

}  // namespace libpar
