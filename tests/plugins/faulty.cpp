// A host plugin with every algorithm, and the one fault that FAULT names.
#include "plain_algorithms.h"

namespace {

const par_core* core = nullptr;

par_status run(const par_request* request) { return plain::run(*core, *request, plain::Fault::FAULT); }

constexpr par_algorithms kAlgorithms{
    sizeof(par_algorithms), PAR_ALGORITHMS_TAKE_STRIDES, nullptr, run, run, run, run, run, run};
constexpr par_plugin kPlugin{
    .struct_size = sizeof(par_plugin), .abi = PAR_PLUGIN_ABI, .priority = -1, .algorithms = &kAlgorithms};

}  // namespace

const par_plugin* par_plugin_entry(const par_core* services) {
    core = services;
    return &kPlugin;
}
