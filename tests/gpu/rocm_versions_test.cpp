// One install of hip.so picks its worker by the HIP runtime that it finds, and by the machine's GPUs.
#include <filesystem>

#include "support/catch.h"
#include "support/client.h"

namespace fs = std::filesystem;
using namespace tests;

namespace {

const std::string kRocm6 = PAR_TEST_PLUGINS "/rocm6";
const std::string kRocm7 = PAR_TEST_PLUGINS "/rocm7";
const std::string kRuntime6 = kRocm6 + "/lib/libamdhip64.so.6";
const std::string kRuntime7 = kRocm7 + "/lib/libamdhip64.so.7";

constexpr int kGfx906 = 90006;
constexpr int kGfx90a = 90010;
constexpr int kGfx1036 = 100306;
constexpr int kGfx1100 = 110000;

class Machine {
public:
    explicit Machine(const std::vector<int>& gpus = {kGfx90a}) {
        root_.write("dev/kfd", "");
        root_.write("dev/dri/renderD128", "");
        for (size_t node = 0; node < gpus.size(); ++node) {
            root_.write(
                "sys/class/kfd/kfd/topology/nodes/" + std::to_string(node) + "/properties",
                "simd_count 4\ndrm_render_minor 128\ngfx_target_version " + std::to_string(gpus[node]));
        }
    }

    void turn_into_wsl() const { fs::rename(root_.path() / "dev/kfd", root_.path() / "dev/dxg"); }

    void install_in_opt(const std::string& rocm) const {
        fs::create_directory(root_.path() / "opt");
        fs::create_symlink(rocm, root_.path() / "opt/rocm");
    }

    // Returns the warning with which a sort falls back to the host.
    std::string warning(std::vector<std::string> environment,
                        const std::string& plugins = PAR_TEST_PLUGINS "/rocm") const {
        environment.insert(environment.begin(), {"PAR_BACKEND=hip", "PAR_PLUGIN_PATH=" + plugins});
        const Finished finished = client({"sort"}, environment, root_.path());
        CHECK(finished.out == sorted_on(kBest));
        return finished.err;
    }

private:
    TemporaryFolder root_;
};

}  // namespace

TEST_CASE("the runtime is the one that is loaded, or in ROCM_PATH, /opt/rocm or the linker's path") {
    const Machine machine;
    const std::string linker_has_7 = "LD_LIBRARY_PATH=" + kRocm7 + "/lib";
    CHECK_CONTAINS(machine.warning({linker_has_7 + ':' + kRocm6 + "/lib"}), "the worker got " + kRuntime7);
    machine.install_in_opt(kRocm6);
    CHECK_CONTAINS(machine.warning({linker_has_7}), "the worker got ./opt/rocm/lib/libamdhip64.so.6");
    CHECK_CONTAINS(machine.warning({"ROCM_PATH=" + kRocm7}), "the worker got " + kRuntime7);
    CHECK_CONTAINS(machine.warning({"ROCM_PATH=/nonesuch"}),
                   "the worker got ./opt/rocm/lib/libamdhip64.so.6");
    CHECK_CONTAINS(machine.warning({"ROCM_PATH=" + kRocm7, "LD_PRELOAD=" + kRuntime6}),
                   "the worker got " + kRuntime6);
    CHECK_CONTAINS(machine.warning({"ROCM_PATH=" + kRocm7, "PAR_LOG=info"}),
                   "hip: uses libpar_hip7.so with " + kRuntime7);
}

TEST_CASE("no second runtime is loaded beside one that has no worker") {
    const TemporaryFolder plugins;
    fs::copy(PAR_TEST_PLUGINS "/rocm", plugins.path(), fs::copy_options::recursive);
    fs::resize_file(plugins.path() / "hip/libpar_hip6.so", 100);
    CHECK_CONTAINS(
        Machine().warning({"ROCM_PATH=" + kRocm7, "LD_PRELOAD=" + kRuntime6}, plugins.path()),
        "this process has loaded " + kRuntime6 + "; there are workers for libamdhip64.so.7; build a worker");
}

TEST_CASE("a broken runtime is passed over") {
    const TemporaryFolder broken;
    broken.write("lib/libamdhip64.so.7", "");
    const Machine machine;
    machine.install_in_opt(kRocm6);
    CHECK_CONTAINS(machine.warning({"ROCM_PATH=" + broken.path().string()}), "the worker got ./opt/rocm");
}

TEST_CASE("a GPU that is not compiled in costs only itself, unless the runtime would abort for it") {
    const std::string both = "LD_LIBRARY_PATH=" + kRocm7 + "/lib:" + kRocm6 + "/lib";
    CHECK_CONTAINS(Machine({kGfx1036, kGfx90a}).warning({both}), "the worker got " + kRuntime7);
    CHECK_CONTAINS(Machine({kGfx906}).warning({both}), "the worker got " + kRuntime6);
    CHECK_CONTAINS(Machine({kGfx1036}).warning({both}),
                   "libpar_hip7.so: gfx1036 is not among the architectures");
    const std::string advice = "or hide that GPU with ROCR_VISIBLE_DEVICES";
    CHECK_CONTAINS(Machine({kGfx1100, kGfx90a}).warning({both}), advice);
    CHECK_CONTAINS(Machine({kGfx1100, kGfx90a}).warning({both, "ROCR_VISIBLE_DEVICES=1"}), "the worker got");
    CHECK_CONTAINS(Machine({kGfx1036, kGfx90a}).warning({both, "HIP_ENABLE_DEFERRED_LOADING=0"}), advice);
}

TEST_CASE("beside PoCL, only a ROCm that shares its LLVM is refused") {
    const std::string pocl = "LD_PRELOAD=" PAR_TEST_PLUGINS "/pocl/lib/libpocl.so";
    CHECK_CONTAINS(Machine().warning({pocl, "ROCM_PATH=" + kRocm7}), "the worker got " + kRuntime7);
    CHECK_CONTAINS(Machine().warning({pocl, "ROCM_PATH=" + kRocm6}),
                   "libpar_hip6.so: this HIP and this PoCL share one libLLVM");
    CHECK_CONTAINS(Machine().warning({"ROCM_PATH=" + kRocm6}), "the worker got " + kRuntime6);
}

TEST_CASE("under WSL, where the GPUs are unknown, kernels must be loaded lazily") {
    const Machine machine;
    machine.turn_into_wsl();
    CHECK_CONTAINS(machine.warning({"ROCM_PATH=" + kRocm7}), "the worker got " + kRuntime7);
    CHECK_CONTAINS(machine.warning({"ROCM_PATH=" + kRocm7, "HIP_ENABLE_DEFERRED_LOADING=0"}),
                   "unset HIP_ENABLE_DEFERRED_LOADING");
}
