#include "loader/plugin.h"

#include "loader/services.h"
#include "support/sized_struct.h"
#include "support/text.h"

namespace libpar {
namespace {

constexpr std::string_view kTellItsAuthor = "report this to the plugin's author";

Problem faulty(const std::string& reason) { return {reason, std::string(kTellItsAuthor)}; }

// Plugins are told to let none out, but one that does must not take the program down.
template <class Call>
std::optional<Problem> catching_exceptions(std::string_view function, const Call& call) {
    try {
        return call();
    } catch (const std::bad_alloc&) {
        throw;
    } catch (const std::exception& exception) {
        return faulty(concat("its ", function, " threw an exception: ", exception.what()));
    } catch (...) {
        return faulty(concat("its ", function, " threw an exception"));
    }
}

std::optional<Problem> read_tables(const par_plugin* table, Plugin& plugin) {
    if (table == nullptr) return faulty(concat("its entry point returned no table: ", take_plugin_failure()));
    plugin.table = read_sized(table);
    if (table->struct_size < offsetof(par_plugin, version)) {
        return Problem{concat("its table is too short: struct_size is ", table->struct_size),
                       "set struct_size to sizeof(par_plugin)"};
    }
    if (plugin.table.abi != PAR_PLUGIN_ABI) {
        const uint32_t abi = plugin.table.abi;
        plugin.table = {};
        return Problem{concat("it has plugin ABI ", abi, ", and this libpar has ", PAR_PLUGIN_ABI),
                       abi > PAR_PLUGIN_ABI ? "use a newer libpar, or rebuild the plugin against this one"
                                            : "rebuild it, with abi set to PAR_PLUGIN_ABI"};
    }
    if (plugin.table.executor == nullptr) return faulty("it supplies no executor");
    plugin.executor = read_sized(plugin.table.executor);
    if (plugin.executor->run == nullptr)
        return faulty("its executor has no run function, or too small a struct_size");
    return std::nullopt;
}

}  // namespace

Plugin read_plugin(decltype(&par_plugin_entry) entry) {
    Plugin plugin;
    plugin.problem =
        catching_exceptions("entry point", [&] { return read_tables(entry(&core_services()), plugin); });
    return plugin;
}

std::optional<Problem> probe(const Plugin& plugin) {
    return catching_exceptions("probe", [&]() -> std::optional<Problem> {
        if (plugin.table.probe == nullptr || plugin.table.probe() == PAR_OK) return std::nullopt;
        return Problem{take_plugin_failure(),
                       "provide what the plugin says it lacks, or use another backend"};
    });
}

}  // namespace libpar
