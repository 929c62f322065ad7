// The real hip.so and cuda.so on a machine that has no GPU.
#include <filesystem>

#include "support/catch.h"
#include "support/client.h"
#include "support/installation.h"

namespace fs = std::filesystem;
using namespace tests;

namespace {

const fs::path kShipped = fs::path(PAR_LIBRARY).parent_path() / "par";

fs::path hip_worker() { return *fs::directory_iterator(kShipped / "hip"); }

bool has_gpu() { return fs::exists("/dev/kfd") || fs::exists("/dev/nvidiactl") || fs::exists("/dev/dxg"); }

void check_falls_back(const std::string& backend, const std::string& reason, const std::string& folder = "") {
    const std::string path = "PAR_PLUGIN_PATH=" + folder;
    const Finished lenient = client({"sort"}, {"PAR_BACKEND=" + backend, path});
    CHECK(lenient.out == sorted_on(kBest));
    CHECK(count_lines(lenient.err) == 1);
    CHECK_CONTAINS(lenient.err, backend + ": " + reason);

    const Finished strict = client({"sort"}, {"PAR_BACKEND=" + backend, "PAR_STRICT=1", path});
    CHECK_CONTAINS(strict.out, "PAR_ERROR_UNAVAILABLE");
    CHECK_CONTAINS(strict.out, reason);

    const Finished automatic = client({"list", "sort", "fork", "sort"}, {path});
    CHECK(automatic.status == 0);
    CHECK(automatic.err.empty());
    CHECK_CONTAINS(automatic.out, '\n' + backend + ": " + reason);
}

void check_is_self_contained(const fs::path& plugin, const std::vector<std::string>& unwanted) {
    CHECK(output_of({"nm", "-D", "--defined-only", "--format=just-symbols", plugin}) == "par_plugin_entry\n");
    const std::string dynamic = output_of({"readelf", "-d", plugin});
    for (const std::string& library : unwanted) CHECK(dynamic.find("[" + library) == std::string::npos);
}

}  // namespace

TEST_CASE("hip.so loads, says why it is unusable, and leaves the work to the host") {
    if (!fs::exists(kShipped / "hip.so")) SKIP_TEST("hip.so is not built");
    check_is_self_contained(kShipped / "hip.so", {"libamd", "libhip", "libpar"});
    check_is_self_contained(hip_worker(), {"libhiprtc", "libpar"});
    if (has_gpu()) SKIP_TEST("this machine has a GPU");
    check_falls_back("hip", "there is no AMD GPU driver");

    // Past the gate, the real runtime is loaded with the real kernels.
    const TemporaryFolder folder;
    fs::create_symlink(hip_worker(), folder.path() / "hip.so");
    check_falls_back("hip", "looking for devices gave hipError", folder.path());
}

TEST_CASE("each of the worker's bundles of kernels has a code object for an integrated GPU too") {
    if (!fs::exists(kShipped / "hip.so")) SKIP_TEST("hip.so is not built");
    if (hip_worker().filename() >= "libpar_hip7.so") SKIP_TEST("ROCm 7's bundles are compressed");
    // grep fails if it finds none.
    const auto count = [](const char* text) {
        return output_of({"grep", "--count", "--text", text, hip_worker()});
    };
    CHECK(count("__CLANG_OFFLOAD_BUNDLE__") == count("hipv4-amdgcn-amd-amdhsa--gfx90c"));
}

TEST_CASE("the kernels are compiled with the chosen rocPRIM, and not the system's") {
    if (!fs::exists(kShipped / "hip.so")) SKIP_TEST("hip.so is not built");
    if (!is_installed("ninja")) SKIP_TEST("it needs ninja");
    const TemporaryFolder folder;
    folder.write("include/rocprim/device/device_reduce.hpp", "#include <only_in_the_chosen_rocprim.h>\n");
    const std::string build = folder.path() / "build";
    output_of({PAR_CMAKE, "-S", PAR_SOURCE, "-B", build, "-G", "Ninja", "-DPar_ENABLE_HIP=ON",
               "-DPar_ENABLE_CUDA=OFF", "-DPar_BUILD_TESTS=OFF", "-DPar_BUILD_BENCH=OFF",
               "-DPar_BUILD_EXAMPLES=OFF", "-DPar_HIP_ARCHITECTURES=gfx90a",
               "-DHipToolchain_ROCPRIM_DIR=" + (folder.path() / "include").string()});
    const Finished finished = run({"ninja", "-C", build, "plugins/hip/par_hip_worker_folds.o"});
    CHECK_CONTAINS(finished.out, "only_in_the_chosen_rocprim.h");
}

TEST_CASE("cuda.so loads, says why it is unusable, and leaves the work to the host") {
    if (!fs::exists(kShipped / "cuda.so")) SKIP_TEST("cuda.so is not built");
    check_is_self_contained(kShipped / "cuda.so", {"libcuda", "libnvrtc", "libpar"});
    if (has_gpu()) SKIP_TEST("this machine has a GPU");
    check_falls_back("cuda", "there is no NVIDIA driver");

    // The toolkit's stub has the driver's functions, and each fails.
    const fs::path stub = PAR_CUDA_STUB;
    if (!fs::exists(stub)) SKIP_TEST("the toolkit has no stub of the driver");
    const TemporaryFolder folder;
    fs::create_symlink(stub, folder.path() / "libcuda.so.1");
    const Finished finished =
        client({"sort"}, {"PAR_BACKEND=cuda", "LD_LIBRARY_PATH=" + folder.path().string()});
    CHECK(finished.out == sorted_on(kBest));
    CHECK_CONTAINS(finished.err, "cuda: looking for devices gave cudaError");
}

TEST_CASE("the emulation is not installed") {
    const Installation installation;
    size_t files = 0;
    for (const auto& file : fs::recursive_directory_iterator(installation.prefix())) {
        CHECK(file.path().string().find("emul") == std::string::npos);
        files += file.path().filename().string().starts_with("libpar_hip") ? 1 : 0;
    }
    CHECK(files == (fs::exists(kShipped / "hip.so") ? 1 : 0));
}
