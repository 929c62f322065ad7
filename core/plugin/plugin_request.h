// Which of a plugin's functions gets a request, and the request in the form of par/plugin.h.
#pragma once

#include <list>

#include "host/runtime/host.h"
#include "request/request.h"

namespace libpar {

// Which of the eight functions is for the request, or 0.
par_algorithm algorithm_of(const Request& request);

// Gives the function that the plugin has for that algorithm, or null.
par_algorithm_fn function_for(const par_algorithms& algorithms, const Request& request, bool has_device);
// Gives that function, or else `run` if the plugin has asked for all that the request needs, or else null.
par_algorithm_fn entry_for(const par_algorithms& algorithms, const Request& request, bool has_device);
// Gives the end of a message that says why `run` does not get the request, or "" if there is no `run`.
std::string missing_capabilities(const par_algorithms* algorithms, const Request& request);

// What par_operation::core_data points to.
struct OperationContext {
    const Operation& operation;
    par_type result;
    const host::Host& host;
    par_operation described{};
};

// It points into the request and into itself.
class PluginRequest {
public:
    PluginRequest(const Request& request, const host::Host& host, const par_queue* queue, uint32_t threads,
                  int32_t* has_bad_data);
    PluginRequest(const PluginRequest&) = delete;
    PluginRequest& operator=(const PluginRequest&) = delete;
    ~PluginRequest() = default;

    const par_request* get() const { return &request_; }

private:
    void describe(const Map& map);
    void describe(const Fold& fold);
    void describe(const Sort& sort);
    void describe(const Select& select);
    void describe(const Scatter& scatter);
    void describe(const Group& group);
    void describe(const Search& search);
    void describe(const Merge& merge);
    void describe(const Forall& forall);
    // No plugin is offered the other families.
    static void describe(const Family& /*other*/) {}
    const par_operation* describe(const Operation& operation, par_type result);

    // This is null if the request lacks the operand.
    const par_operand* find(const Operand& operand) const;

    template <class Operands, class... Fields>
    const Operands* keep(Fields... fields) {
        return &family_.emplace<Operands>(Operands{sizeof(Operands), fields...});
    }

    const host::Host& host_;
    Accesses accesses_;
    std::vector<par_array> arrays_;
    std::list<OperationContext> operations_;
    std::array<par_operand, Accesses::kMostOperands> operands_{};
    std::variant<par_map_operands, par_fold_operands, par_sort_operands, par_select_operands,
                 par_scatter_operands, par_group_operands, par_search_operands, par_merge_operands,
                 par_forall_operands>
        family_;
    uint64_t init_ = 0;
    par_request request_;
};

}  // namespace libpar
