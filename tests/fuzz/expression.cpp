// The parser, the type checker, the C printer and the host's evaluator. An input is an expression.
// A loop may run for years, so a text with a `for` is only printed. An @ stands for the head of a short one.
#include <par/par.h>

#include <array>
#include <cstring>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "fuzz/fuzzer.h"

namespace {

using fuzz::require;

constexpr std::array<size_t, 3> kExtents{5, 2, 7};
constexpr size_t kSize = 70;
constexpr size_t kMostInputs = 4;
constexpr size_t kMostLoops = 5;

size_t printed_kernels = 0;

// The dictionary has names with "zq", which the printer has no word with.
void check_kernel(void* /*user*/, par_log_level /*level*/, const char* source) {
    require(std::strstr(source, "printed(") != nullptr, "only kernels are logged");
    require(std::strstr(source, "zq") == nullptr && std::strpbrk(source, "\"'`$@") == nullptr,
            "no text of the caller's is in a kernel");
    ++printed_kernels;
}

par_context* make_context(const char* backends, const char* instruction_set = "") {
    setenv("PAR_INSTRUCTION_SET", instruction_set, 1);
    setenv("PAR_JIT", "eager", 1);
    setenv("PAR_PLUGIN_PATH", PAR_PRINTER_FOLDER, 1);
    par_set_log_level(PAR_LOG_ERROR);
    par_set_log_sink(check_kernel, nullptr);
    const par_options options{.struct_size = sizeof options, .backend = backends, .strict = PAR_ON};
    par_context* context = nullptr;
    require(par_context_create(&options, &context) == PAR_OK, "a context is made");
    return context;
}

bool is_accepted(par_status status) {
    require(status == PAR_OK || status == PAR_ERROR_EXPRESSION || status == PAR_ERROR_ARGUMENT ||
                status == PAR_ERROR_INDEX ||
                (status == PAR_ERROR_UNSUPPORTED && std::strstr(par_last_error(), "printer") != nullptr),
            par_last_error());
    return status == PAR_OK;
}

// Of exactly its size, so that a read past it shows.
struct Column {
    Column(par_type type, uint64_t seed)
        : bytes(kSize * par_type_size(type)), array(par_host_array(bytes.data(), kSize, type)) {
        constexpr std::array<uint8_t, 8> kEdges{0, 0, 0xff, 0xff, 0x80, 0x7f, 1, 0xf0};
        for (uint8_t& byte : bytes) byte = kEdges[(seed = seed * 6364136223846793005U + 1) >> 61];
    }

    std::vector<uint8_t> bytes;
    par_array array;
};

void call_as_kernel(par_context* context, const par_op* op, std::span<const par_array> arrays,
                    uint64_t seed) {
    const size_t in_count = seed % (arrays.size() + 1);
    const bool is_flat = seed / 8 % 2 == 0;
    double total = 0;
    int64_t position = 0;
    const par_reduction reduction{PAR_MIN, par_host_array(&total, 1, PAR_F64),
                                  par_host_array(&position, 1, PAR_I64)};
    for (const size_t reductions : {0, 1}) {
        const size_t before = printed_kernels;
        const par_status status =
            par_forall(context, is_flat ? &kSize : kExtents.data(), is_flat ? 1 : kExtents.size(),
                       static_cast<par_layout>(seed / 16 % 2), arrays.data(), in_count,
                       arrays.data() + in_count, arrays.size() - in_count, op, &reduction, reductions);
        if (!is_accepted(status)) continue;
        require(printed_kernels == before + 1, "a kernel that is accepted was printed");
        require(position >= 0 && position < static_cast<int64_t>(kSize),
                "an extreme is at one of the elements");
    }
}

// A NaN's bits are not fixed, so the results are integers, and the caller leaves out bit_cast and copysign.
void compare_engines(const par_op* op, uint64_t seed) {
    static par_context* const interpreter = make_context("cpp", "baseline");
    static const std::array compilers{make_context("cpp"), make_context("cpp", "avx2")};
    const std::array contexts{compilers[seed / 100 % 2], interpreter};
    const Column a(static_cast<par_type>(PAR_I8 + seed % 10), seed);
    const Column b(static_cast<par_type>(PAR_I8 + seed / 10 % 10), ~seed);
    const std::array in{a.array, b.array};
    for (size_t count = 0; count <= in.size(); ++count) {
        const std::array out{Column(PAR_I64, 0), Column(PAR_I64, 0)};
        const auto run = [&](size_t k) {
            return par_transform_shaped(contexts[k], kExtents.data(), kExtents.size(),
                                        static_cast<par_layout>(seed / 200 % 2), in.data(), count,
                                        out[k].array, op);
        };
        require(run(0) == run(1) && out[0].bytes == out[1].bytes,
                "machine code gives what the interpreter does");
    }
}

void call_with_types(par_context* context, const par_op* op, uint64_t seed) {
    const auto next_type = [&] { return static_cast<par_type>(PAR_I8 + (seed /= 11) % 10); };
    std::vector<Column> columns;
    std::vector<par_array> in;
    columns.reserve(kMostInputs);
    in.reserve(kMostInputs);
    for (size_t k = 0; k < kMostInputs; ++k) in.push_back(columns.emplace_back(next_type(), seed).array);
    const Column out(next_type(), 0);

    for (size_t count = 0; count <= kMostInputs; ++count) {
        const size_t before = printed_kernels;
        if (is_accepted(par_transform(context, in.data(), count, out.array, op)))
            require(printed_kernels > before, "a transform that is accepted was printed");
        is_accepted(par_transform_shaped(context, kExtents.data(), kExtents.size(),
                                         static_cast<par_layout>(seed % 2), in.data(), count, out.array, op));
        size_t kept = 0;
        is_accepted(
            par_copy_if(context, Column(out.array.type, 1).array, in.data(), count, out.array, op, &kept));
        for (size_t turn = 0; turn <= count; ++turn)
            call_as_kernel(context, op, std::span(in).first(count), seed + turn);
    }
    is_accepted(par_inclusive_scan(context, in[0], out.array, op, nullptr));
}

}  // namespace

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    static par_context* const running = make_context("printer,cpp");
    static par_context* const printing = make_context("printer");
    std::string text(reinterpret_cast<const char*>(data), size);
    par_context* const context = text.find("for") == std::string::npos ? running : printing;
    for (size_t at = 0, loops = 0; loops < kMostLoops && (at = text.find('@', at)) != std::string::npos;
         ++loops)
        text.replace(at, 1, " for (k = 0; k < i % 4; ++k) ");
    par_op* op = nullptr;
    const par_status status = par_op_parse(text.c_str(), &op);
    const std::unique_ptr<par_op, decltype(&par_op_destroy)> owner(op, par_op_destroy);
    require(status == PAR_OK || status == PAR_ERROR_EXPRESSION, par_last_error());
    require((op != nullptr) == (status == PAR_OK), "an operator comes with success alone");
    if (op == nullptr) return 0;
    call_with_types(context, op, std::hash<std::string>()(text));
    call_with_types(context, op, std::hash<std::string>()(text + "again"));
    if (context == running && text.find("bit_cast") == std::string::npos &&
        text.find("copysign") == std::string::npos)
        compare_engines(op, std::hash<std::string>()(text));
    return 0;
}
