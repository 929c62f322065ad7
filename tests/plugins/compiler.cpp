// Runs transforms, reduces and kernels by compiling the core's C source for their operators, as a GPU plugin
// would. Undefined behaviour in that source traps.
#include <dlfcn.h>

#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>
#include <sstream>

#include "par/plugin.h"

namespace {

using Kernel = void (*)(const par_request* request);

const par_core* core = nullptr;

std::string c_type(par_type type) {
    return std::string("par_") +
           std::array{"", "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f32", "f64"}.at(type);
}

std::string source_of(const par_operation& operation, const char* name) {
    size_t length = 0;
    core->source(&operation, name, nullptr, 0, &length);
    std::string text(length, '\0');
    if (core->source(&operation, name, text.data(), length + 1, &length) != PAR_OK)
        throw std::runtime_error("no source");
    return text;
}

void print_values(std::ostream& out, const par_operation& operation, const char* field) {
    for (size_t k = 0; k < operation.value_count; ++k)
        out << ", *(const " << c_type(operation.values[k].type) << "*)&r->" << field << "->values[" << k
            << "].bits";
}

std::string element(const par_request& request) {
    std::ostringstream out;
    const bool is_kernel = request.family == PAR_CAN_FORALL;
    const par_array* arrays = is_kernel ? request.operands.forall->arrays->columns : request.inputs;
    const auto array = [&](size_t k) {
        return (is_kernel ? "r->operands.forall->arrays->columns[" : "r->inputs[") + std::to_string(k) + ']';
    };
    const auto by_value = [&](size_t k) { return "AT(" + c_type(arrays[k].type) + ", " + array(k) + ", i)"; };
    if (request.map == nullptr) return by_value(0);
    out << "map(i";
    for (size_t k = 0; k < request.map->input_count; ++k) {
        if ((request.map->input_reads[k] & PAR_READ_BY_VALUE) != 0) out << ", " << by_value(k);
        if ((request.map->input_reads[k] & PAR_READ_BY_INDEX) != 0) out << ", WHOLE(" << array(k) << ')';
    }
    print_values(out, *request.map, "map");
    return out.str() + ")";
}

std::string kernel_source(const par_request& request) {
    std::ostringstream out;
    out << "#include <par/plugin.h>\n#define AT(T, a, i) (*(T*)((char*)(a).data + (i) * (a).stride))\n"
        << "#define WHOLE(a) (char*)(a).data, (par_i64)(a).size, (a).stride\n";
    if (request.map != nullptr) out << source_of(*request.map, "map");
    if (request.combine != nullptr) out << source_of(*request.combine, "combine");
    if (request.family == PAR_CAN_FORALL) {
        out << "void kernel(const par_request* r) {\npar_i64 least = 0;\n"
            << "for (par_i64 i = 0; i < (par_i64)r->size; ++i) {\nconst par_i64 code = " << element(request)
            << ";\nif (code < least) least = code;\n}\nif (r->operands.forall->fault) "
               "*r->operands.forall->fault = least;\n}\n";
        return out.str();
    }
    const std::string result = c_type(request.outputs[0].type);
    out << "void kernel(const par_request* r) {\n"
        << result << " total = r->init ? *(const " << result << "*)r->init : 0;\n"
        << "for (par_i64 i = 0; i < (par_i64)r->size; ++i) {\nconst " << result
        << " value = " << element(request) << ";\n";
    if (request.combine == nullptr) {
        out << "AT(" << result << ", r->outputs[0], i) = total = value;\n}\n}\n";
        return out.str();
    }
    out << "total = i == 0 && !r->init ? value : combine(0, total, value";
    print_values(out, *request.combine, "combine");
    out << ");\n}\nAT(" << result << ", r->outputs[0], 0) = total;\n}\n";
    return out.str();
}

Kernel compile(const std::string& source) {
    std::string folder = (std::filesystem::temp_directory_path() / "libpar-kernel-XXXXXX").string();
    if (mkdtemp(folder.data()) == nullptr) throw std::runtime_error("cannot make " + folder);
    std::ofstream(folder + "/kernel.c") << source;
    const std::string command = "cd '" + folder + "' && " PAR_COMPILE_KERNEL " kernel.c -o kernel.so -lm";
    void* library =
        std::system(command.c_str()) == 0 ? dlopen((folder + "/kernel.so").c_str(), RTLD_NOW) : nullptr;
    std::filesystem::remove_all(folder);
    if (library == nullptr) throw std::runtime_error("this does not compile:\n" + source);
    return reinterpret_cast<Kernel>(dlsym(library, "kernel"));
}

// What it throws, the core reports as its failure.
par_status run(const par_request* request) {
    static std::mutex lock;
    static std::map<std::pair<uint64_t, uint64_t>, Kernel> by_ids;
    static std::map<std::string, Kernel> by_source;
    const std::lock_guard guard(lock);
    Kernel& kernel = by_ids[{request->map != nullptr ? request->map->id : 0,
                             request->combine != nullptr ? request->combine->id : 0}];
    if (kernel == nullptr) {
        const std::string source = kernel_source(*request);
        Kernel& known = by_source[source];
        kernel = known = known != nullptr ? known : compile(source);
    }
    kernel(request);
    return PAR_OK;
}

par_status run_kernel(const par_request* request) {
    return request->combine == nullptr ? run(request) : core->fail(PAR_ERROR_UNSUPPORTED, "it has no totals");
}

constexpr par_algorithms kAlgorithms{.struct_size = sizeof(par_algorithms),
                                     .flags = PAR_ALGORITHMS_TAKE_STRIDES,
                                     .reduce = run,
                                     .transform = run,
                                     .run = run_kernel,
                                     .capabilities = PAR_CAN_FORALL | PAR_CAN_INTEGERS | PAR_CAN_F32 |
                                                     PAR_CAN_F64 | PAR_CAN_EXPRESSIONS |
                                                     PAR_CAN_INDEXED_READS | PAR_CAN_MATH_FUNCTIONS};
constexpr par_plugin kPlugin{
    .struct_size = sizeof(par_plugin), .abi = PAR_PLUGIN_ABI, .priority = -1, .algorithms = &kAlgorithms};

}  // namespace

const par_plugin* par_plugin_entry(const par_core* services) {
    core = services;
    return &kPlugin;
}
