// The kernels that are printed for a spread of expressions compile under the real hiprtc and NVRTC.
#include <cstdlib>

#include "catalogue_calls.h"
#include "conformance/folds.h"
#include "conformance/guarded_array.h"
#include "conformance/maps.h"
#include "conformance/subject.h"
#include "gpu/libraries.h"
#include "support/catch.h"
#include "support/process.h"
#include "support/random_expression.h"

using namespace conformance;

namespace {

// What the plugin of plugins/vendor_compiler.cpp says of a call.
class VendorCompiler {
public:
    VendorCompiler(const std::string& vendor, const char* architecture)
        : context_(create_context({.backend = (vendor + "_compiler").c_str(), .strict = PAR_ON})) {
        setenv("PAR_TEST_ARCHITECTURE", architecture, 1);
    }

    std::string transform(const par_op* op, const std::vector<par_type>& in, par_type out) const {
        const std::vector<par_array> inputs = arrays_of(in);
        return outcome(par_transform(context_.get(), inputs.data(), in.size(), output_of(out), op));
    }

    std::string transform_reduce(const Map& map, const Combine& combine) const {
        const std::vector<par_array> inputs = arrays_of(input_types(map));
        return outcome(par_transform_reduce(context_.get(), 1, inputs.data(), inputs.size(),
                                            output_of(combine.type), map.op.get(), combine.op.get(),
                                            nullptr));
    }

    std::string scan(par_type in, const Combine& combine) const {
        return outcome(par_inclusive_scan(context_.get(), arrays_of({in})[0], output_of(combine.type),
                                          combine.op.get(), nullptr));
    }

    std::string sort(par_type keys) const {
        std::array<uint64_t, 2> room{};
        return outcome(
            par_sort(context_.get(), par_host_array(room.data(), room.size(), keys), PAR_ASCENDING));
    }

    void compile_the_catalogue() const {
        const tests::CatalogueCalls catalogue(context_.get(), 5000);
        for (const auto& [name, call] : catalogue.calls) {
            // The core gives even bins their edges only on a device.
            if (name.ends_with("bins")) continue;
            CAPTURE(name);
            CHECK_CONTAINS(outcome(call.run()), "compiled to machine code with no spills");
        }
    }

    static std::vector<par_type> input_types(const Map& map) {
        std::vector<par_type> types;
        types.reserve(map.inputs.size());
        for (const MapInput& input : map.inputs) types.push_back(input.type);
        return types;
    }

private:
    std::vector<par_array> arrays_of(const std::vector<par_type>& types) const {
        std::vector<par_array> arrays;
        arrays.reserve(types.size());
        for (const par_type type : types) arrays.push_back(par_host_array(&in_, 1, type));
        return arrays;
    }

    par_array output_of(par_type type) const { return par_host_array(&out_, 1, type); }
    static std::string outcome(par_status status) { return status == PAR_OK ? "it ran" : par_last_error(); }

    Context context_;
    uint64_t in_ = 0;
    mutable uint64_t out_ = 0;
};

constexpr const char* kCompiled = "declines: compiled to machine code";

void compile_a_spread(const VendorCompiler& compiler) {
    for (const Map& map : structural_maps()) {
        if (map.is_callback) continue;
        CAPTURE(map.name);
        CHECK_CONTAINS(compiler.transform(map.op.get(), VendorCompiler::input_types(map), map.out_type),
                       kCompiled);
    }
    CHECK_CONTAINS(compiler.transform_reduce(structural_maps().front(), last_nonzero(PAR_F64)), kCompiled);
    CHECK_CONTAINS(compiler.scan(PAR_F32, last_nonzero(PAR_I8)), kCompiled);
    CHECK_CONTAINS(compiler.sort(PAR_F64), kCompiled);
    CHECK_CONTAINS(compiler.scan(PAR_U64, all_combines().front()), kCompiled);
    CHECK_CONTAINS(compiler.scan(PAR_F32, builtin_combine(PAR_OP_SUM, PAR_F32)), kCompiled);

    const Operator every_function = parse(
        "(x, y) => abs(x) + min(x, y) + max(x, y) + clamp(x, y, inf) + fma(x, y, x) + sqrt(x) + floor(x) + "
        "ceil(x)"
        " + trunc(x) + round(x) + exp(x) + log(x) + log2(x) + pow(x, y) + sin(x) + cos(x) + tan(x) + tanh(x)"
        " + atan2(x, y) + isnan(x) + popcount(u8(x)) + clz(i64(y)) + nan + 1e-40f");
    for (const par_type type : {PAR_F32, PAR_F64})
        CHECK_CONTAINS(compiler.transform(every_function.get(), {type, type}, type), kCompiled);

    Random random(4);
    for (int count = 0; count < 12; ++count) {
        const tests::RandomExpression e = tests::make_random_expression(random);
        const std::string text = e.text();
        CAPTURE(text);
        const Operator op = parse(text, {Column(e.types[2], 1)});
        CHECK_CONTAINS(compiler.transform(op.get(), {e.types[0], e.types[1]}, e.out_type), kCompiled);
    }
}

bool is_built(const std::string& vendor) {
    par_backend_info info{.struct_size = sizeof info};
    return par_backend_describe((vendor + "_compiler").c_str(), &info) == PAR_OK;
}

}  // namespace

TEST_CASE("hiprtc compiles the printed kernels, for both wavefront sizes") {
    if (!is_built("hip")) SKIP_TEST("hip.so is not built");
    compile_a_spread(VendorCompiler("hip", "gfx90a"));
    CHECK_CONTAINS(VendorCompiler("hip", "gfx1030").scan(PAR_I16, last_nonzero(PAR_F32)), kCompiled);
}

TEST_CASE("NVRTC compiles the printed kernels") {
    if (!is_built("cuda")) SKIP_TEST("cuda.so is not built");
    compile_a_spread(VendorCompiler("cuda", "80"));
}

TEST_CASE("no kernel of the catalogue spills") {
    if (is_built("hip")) VendorCompiler("hip", "gfx90a").compile_the_catalogue();
    if (is_built("cuda")) VendorCompiler("cuda", "90").compile_the_catalogue();
}

TEST_CASE("NVRTC works from a folder that the dynamic linker does not know") {
    if (!is_built("cuda")) SKIP_TEST("cuda.so is not built");
    const std::string program = std::filesystem::read_symlink("/proc/self/exe");
    const tests::Finished finished =
        tests::run({"ld.so", "--inhibit-cache", program, "NVRTC rounds as the host does"},
                   {"LD_LIBRARY_PATH=", "PAR_PLUGIN_PATH=" PAR_TEST_PLUGINS "/compilers"});
    CHECK_CONTAINS(finished.out, "All tests passed (2 assertions");
}

TEST_CASE("NVRTC is found where pip installs it") {
    if (!is_built("cuda")) SKIP_TEST("cuda.so is not built");
    CHECK_CONTAINS(VendorCompiler("cuda", "80").scan(PAR_I16, last_nonzero(PAR_F32)), kCompiled);
    const std::filesystem::path real = gpu::loaded_library("/libnvrtc.so");
    const tests::TemporaryFolder environment;
    const std::filesystem::path folder = environment.path() / "lib/python3.12/site-packages/nvidia/cu13/lib";
    std::filesystem::create_directories(folder);
    std::filesystem::create_symlink(real, folder / real.filename());
    const tests::Finished finished =
        tests::run({std::filesystem::read_symlink("/proc/self/exe"), "NVRTC rounds as the host does"},
                   {"VIRTUAL_ENV=" + environment.path().string(), "LD_DEBUG=files",
                    "PAR_PLUGIN_PATH=" PAR_TEST_PLUGINS "/compilers"});
    CHECK_CONTAINS(finished.out, "All tests passed (2 assertions");
    CHECK_CONTAINS(finished.err, "calling init: " + folder.string());
}

TEST_CASE("NVRTC rounds as the host does") {
    if (!is_built("cuda")) SKIP_TEST("cuda.so is not built");
    const Operator op = parse("(x, y) => sqrt(x * y + x) / y");
    // A device that is newer than NVRTC gets PTX, which shows how it rounds.
    CHECK_CONTAINS(VendorCompiler("cuda", "990").transform(op.get(), {PAR_F32, PAR_F32}, PAR_F32),
                   "compiled to PTX with mul.rn div.rn sqrt.rn;");
    CHECK_CONTAINS(VendorCompiler("cuda", "20").transform(op.get(), {PAR_F32, PAR_F32}, PAR_F32),
                   "does not compile for sm_20");
}
