// Prints a request's kernels as hip.so or cuda.so would, and has the real hiprtc or NVRTC compile them.
// It runs nothing: it always declines, and says what came of it.
#include "vendor_compiler.h"

#include <cstdlib>

#include "gpu/kernel_source.h"

namespace {

par_status compile(const par_request* request) {
    return gpu::status_of([&] {
        constexpr size_t kGroupSize = 256;
        const char* architecture = std::getenv("PAR_TEST_ARCHITECTURE");
        const auto compiler = gpu::vendor::open_compiler(architecture != nullptr ? architecture : "none");
        const std::string image =
            compiler->compile(gpu::print_kernels(*request, compiler->dialect(), kGroupSize));
        if (image.starts_with("\177ELF"))
            throw gpu::Failure(PAR_ERROR_UNSUPPORTED, "compiled to machine code");
        std::string found = "compiled to PTX with";
        for (const char* instruction : {"mul.rn", "div.rn", "sqrt.rn", "fma.", ".ftz", ".approx"}) {
            if (image.find(instruction) != std::string::npos) found.append(" ").append(instruction);
        }
        throw gpu::Failure(PAR_ERROR_UNSUPPORTED, found + ';');
    });
}

}  // namespace

const par_plugin* par_plugin_entry(const par_core* core) {
    gpu::core = core;
    static constexpr par_algorithms kAlgorithms{.struct_size = sizeof(par_algorithms),
                                                .sort = compile,
                                                .inclusive_scan = compile,
                                                .exclusive_scan = compile,
                                                .reduce = compile,
                                                .transform = compile};
    static constexpr par_plugin kPlugin{
        .struct_size = sizeof(par_plugin), .abi = PAR_PLUGIN_ABI, .priority = -1, .algorithms = &kAlgorithms};
    return &kPlugin;
}
