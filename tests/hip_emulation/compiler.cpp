// hiprtc, by way of the host's compiler. Undefined behaviour in a kernel traps.
#include <hip/hiprtc.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string_view>

#include "control.h"

struct _hiprtcProgram {  // NOLINT(bugprone-reserved-identifier): HIP's name
    std::string source;
    std::string log;
    std::string code;
};

namespace {

// Raise this when the headers in include/ change, so that modules in a disk cache are compiled again.
constexpr int kModuleRevision = 3;

// traffic.cpp has the hooks. emulated_traffic.h needs inlining, which needs the optimiser.
constexpr const char* kTrafficFlags =
    "-O1 -fno-strict-aliasing -fno-semantic-interposition -fsanitize=thread "
    "--param=tsan-instrument-func-entry-exit=0";

std::string with_entries(const std::string& source) {
    constexpr std::string_view kMark = "\nPAR_KERNEL void ";
    std::string text = "#include <hip/emulated_module.h>\n" + source;
    for (size_t at = source.find(kMark); at != std::string::npos; at = source.find(kMark, at)) {
        at += kMark.size();
        const std::string name = source.substr(at, source.find('(', at) - at);
        text.append("emulation::ModuleKernel ").append(name).append("_entry = emulation::describe<");
        text.append(name).append(">(").append(name).append(");\n");
    }
    return text;
}

std::string contents_of(const std::string& path) {
    std::ostringstream contents;
    contents << std::ifstream(path, std::ios::binary).rdbuf();
    return contents.str();
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): HIP's are in another style
hiprtcResult hiprtcVersion(int* major, int* minor) {
    // The version is part of the key of a cached module.
    *major = kModuleRevision;
    *minor = emulation::control().counts_traffic ? 1 : 0;
    return HIPRTC_SUCCESS;
}

const char* hiprtcGetErrorString(hiprtcResult /*result*/) { return "HIPRTC_ERROR_COMPILATION"; }

hiprtcResult hiprtcCreateProgram(hiprtcProgram* program, const char* source, const char* /*name*/,
                                 int /*header_count*/, const char** /*headers*/,
                                 const char** /*header_names*/) {
    *program = new _hiprtcProgram{source};
    return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcDestroyProgram(hiprtcProgram* program) {
    delete *program;
    return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcCompileProgram(hiprtcProgram program, int /*option_count*/, const char** /*options*/) {
    ++emulation::control().compilations;
    std::string folder = std::filesystem::temp_directory_path() / "par-emulation-XXXXXX";
    if (mkdtemp(folder.data()) == nullptr) return HIPRTC_ERROR_INTERNAL_ERROR;
    std::ofstream(folder + "/kernel.cpp") << with_entries(program->source);
    const std::string flags = emulation::control().counts_traffic ? kTrafficFlags : "-O0";
    const std::string command = "cd '" + folder + "' && exec >log 2>&1 && " PAR_EMULATED_COMPILE " " + flags +
                                " && " PAR_EMULATED_LINK;
    const bool is_compiled = std::system(command.c_str()) == 0;
    program->log = contents_of(folder + "/log");
    program->code = contents_of(folder + "/kernel.so");
    std::filesystem::remove_all(folder);
    return is_compiled ? HIPRTC_SUCCESS : HIPRTC_ERROR_COMPILATION;
}

hiprtcResult hiprtcGetProgramLogSize(hiprtcProgram program, size_t* size) {
    *size = program->log.size();
    return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcGetProgramLog(hiprtcProgram program, char* log) {
    program->log.copy(log, program->log.size());
    return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcGetCodeSize(hiprtcProgram program, size_t* size) {
    *size = program->code.size();
    return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcGetCode(hiprtcProgram program, char* code) {
    program->code.copy(code, program->code.size());
    return HIPRTC_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
