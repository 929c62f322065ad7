// Which GPUs there are, and whether the kernels fit them, is settled before any runtime could abort.
#include "cuda/architectures.h"

#include <cstdlib>

#include "hip/topology.h"
#include "support/catch.h"
#include "support/process.h"

namespace {

class Machine {
public:
    Machine() {
        add_node("cpu_cores_count 16\nsimd_count 0\ngfx_target_version 0\ndrm_render_minor 0\n");
        add_gpu(128, "gfx_target_version 90010\nunique_id 255\n");
        add_node("simd_count 8\ngfx_target_version 90402\ndrm_render_minor 129\n");  // not this container's
        add_node("");                                                                // nor this
        add_gpu(130, "gfx_target_version 100306\nunique_id 18446744073709551614\n");
        add_gpu(131, "gfx_target_version 120001\n");
    }

    void add_gpu(int minor, const std::string& properties) {
        root_.write("dev/dri/renderD" + std::to_string(minor), "");
        add_node("simd_count 8\ndrm_render_minor " + std::to_string(minor) + '\n' + properties);
    }

    std::string visible_with(const std::vector<std::pair<const char*, const char*>>& variables) const {
        for (const char* name : {"ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES",
                                 "HSA_OVERRIDE_GFX_VERSION"})
            unsetenv(name);
        for (const auto& [name, value] : variables) setenv(name, value, 1);
        std::string text;
        for (const std::string& architecture : hip::visible_architectures(root_.path()))
            text += architecture + ';';
        return text;
    }

private:
    void add_node(const std::string& properties) {
        root_.write("sys/class/kfd/kfd/topology/nodes/" + std::to_string(nodes_++) + "/properties",
                    properties);
    }

    tests::TemporaryFolder root_;
    int nodes_ = 0;
};

}  // namespace

TEST_CASE("the AMD GPUs that HIP would see are read from Linux and the environment") {
    Machine machine;
    CHECK(machine.visible_with({}) == "gfx90a;gfx1036;gfx1201;");
    CHECK(machine.visible_with({{"ROCR_VISIBLE_DEVICES", "2, 0"}}) == "gfx1201;gfx90a;");
    CHECK(machine.visible_with({{"ROCR_VISIBLE_DEVICES", "GPU-fffffffffffffffe,GPU-00000000000000ff"}}) ==
          "gfx1036;gfx90a;");
    CHECK(machine.visible_with({{"ROCR_VISIBLE_DEVICES", "gpu-fF , GPU-0"}}) == "gfx1036;gfx90a;");
    CHECK(machine.visible_with({{"ROCR_VISIBLE_DEVICES", "2,GPU-,0"}}) == "gfx1201;");
    CHECK(machine.visible_with({{"ROCR_VISIBLE_DEVICES", "0x2,1x,0"}}) == "gfx1201;");
    CHECK(machine.visible_with({{"ROCR_VISIBLE_DEVICES", "2,2,0"}}) == "gfx1201;");
    CHECK(machine.visible_with({{"HIP_VISIBLE_DEVICES", "2,2,0"}}) == "gfx1201;gfx90a;");
    CHECK(machine.visible_with({{"ROCR_VISIBLE_DEVICES", "1,2"}, {"HIP_VISIBLE_DEVICES", "1"}}) ==
          "gfx1201;");
    CHECK(machine.visible_with({{"HIP_VISIBLE_DEVICES", "0"}, {"CUDA_VISIBLE_DEVICES", "1"}}) == "gfx90a;");
    CHECK(machine.visible_with({{"HIP_VISIBLE_DEVICES", ""}, {"CUDA_VISIBLE_DEVICES", "1"}}) == "gfx1036;");
    CHECK(machine.visible_with({{"HIP_VISIBLE_DEVICES", "0,7,1"}}) == "gfx90a;");
    CHECK(machine.visible_with({{"HIP_VISIBLE_DEVICES", "-1"}}).empty());
    CHECK(machine.visible_with({{"HSA_OVERRIDE_GFX_VERSION", "9.0.12"}}) == "gfx90c;gfx90c;gfx90c;");

    machine.add_gpu(132, "");
    CHECK(machine.visible_with({{"HIP_VISIBLE_DEVICES", "3"}}) ==
          hip::kUnknownArchitecture + std::string(";"));
    CHECK(hip::visible_architectures(tests::TemporaryFolder().path()).empty());
}

TEST_CASE("NVIDIA machine code runs within its major version, and PTX on anything later") {
    for (const int device : {75, 80, 86, 89, 100, 103, 120})
        CHECK(cuda_plugin::runs_on("75-real 80-real 100", device));
    for (const int device : {61, 70, 90}) CHECK(!cuda_plugin::runs_on("75-real 80-real 100", device));
    CHECK(!cuda_plugin::runs_on("86-real", 80));
}
