// Prints a request's kernels as hip.so or cuda.so would, and has the real hiprtc or NVRTC compile them.
// It runs nothing: it always declines, and says what came of it.
#include "vendor_compiler.h"

#include <cstdlib>
#include <cstring>

#include "gpu/algorithms/algorithm.h"
#include "gpu/builtins.h"
#include "gpu/lsd_sort.h"
#include "gpu/plugin.h"

namespace {

// Whether any kernel keeps registers or arrays in its threads' private memory. An AMD code object says so in
// MessagePack, and a cubin in an EIATTR_FRAME_SIZE record, which has a symbol and then the bytes.
bool spills(const std::string& image) {
    using namespace std::string_view_literals;
    const bool is_amd = image.find("amdhsa.kernels") != std::string::npos;
    const std::string_view mark = is_amd ? ".private_segment_fixed_size"sv : "\x04\x11\x08\x00"sv;
    const size_t skipped = mark.size() + (is_amd ? 0 : sizeof(uint32_t));
    const std::string zero(is_amd ? 1 : sizeof(uint32_t), '\0');
    size_t at = image.find(mark);
    if (at == std::string::npos)
        throw gpu::Failure(PAR_ERROR_UNSUPPORTED, "the image does not give its frames' sizes");
    while (at != std::string::npos && image.compare(at + skipped, zero.size(), zero) == 0)
        at = image.find(mark, at + 1);
    return at != std::string::npos;
}

par_status compile(const par_request* request) {
    return gpu::status_of([&] {
        constexpr size_t kGroupSize = 256;
        const char* architecture = std::getenv("PAR_TEST_ARCHITECTURE");
        const auto compiler = gpu::vendor::open_compiler(architecture != nullptr ? architecture : "none");
        std::string image;
        bool any_spills = false;
        const auto add = [&](const gpu::Recipe& recipe) {
            image = compiler->compile(gpu::print_program(recipe, compiler->dialect(), kGroupSize, SIZE_MAX));
            any_spills |= image.starts_with("\177ELF") && spills(image);
        };
        if (gpu::is_sort(*request)) {
            add(gpu::lsd_sort_recipe(gpu::keys_of(*request).type));
        } else {
            const std::unique_ptr<gpu::Algorithm> algorithm = gpu::algorithm_for(*request);
            for (const gpu::Recipe& recipe : algorithm->recipes()) add(recipe);
        }
        if (image.starts_with("\177ELF"))
            throw gpu::Failure(PAR_ERROR_UNSUPPORTED, any_spills ? "compiled to machine code that spills"
                                                                 : "compiled to machine code with no spills");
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
                                                .transform = compile,
                                                .run = compile,
                                                .capabilities = gpu::kCapabilities};
    static constexpr par_plugin kPlugin{
        .struct_size = sizeof(par_plugin), .abi = PAR_PLUGIN_ABI, .priority = -1, .algorithms = &kAlgorithms};
    return &kPlugin;
}
