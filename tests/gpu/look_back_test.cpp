// The kernels that look back give the host's bits, and never hang, however their work-groups are interleaved.
#include <cstdlib>

#include "catalogue_calls.h"
#include "hip_emulation/control.h"
#include "support/catch.h"
#include "support/log_lines.h"

using emulation::control;

TEST_CASE(
    "every call gives the host's bits while its work-groups start in any order, and wait for each other") {
    constexpr size_t kSize = 150'001;
    const bool may_wait = std::getenv("PAR_LOOK_BACK") == nullptr;
    control().most_tiles = 29;
    const conformance::Context device = conformance::create_context({.backend = "hip", .strict = PAR_ON});
    const conformance::Context host = conformance::create_context({.backend = "builtin"});
    const tests::CatalogueCalls on_device(device.get(), kSize);
    const tests::CatalogueCalls on_host(host.get(), kSize);
    control().shuffles_groups = true;
    for (const unsigned resident_groups : may_wait ? std::vector{2U, 11U} : std::vector{5U}) {
        control().resident_groups = resident_groups;
        for (const auto& [name, call] : on_device.calls) {
            CAPTURE(name, resident_groups, ++control().seed);
            const size_t sleeps = control().sleeps;
            const tests::LogLines log(PAR_LOG_DEBUG);
            REQUIRE_OK(call.run());
            // Even bins get their edges from the core, and then take the same kernel as any others.
            for (const std::string& line : log.lines)
                CHECK((!line.ends_with("[composed]") || name.ends_with("bins")));
            REQUIRE_OK(on_host.calls.at(name).run());
            REQUIRE((on_device.results() == on_host.results()));
            const bool looks_back = name == "scan" || name == "copy_if" ||
                                    name == "scan of uneven segments" || name.ends_with("by key");
            if (!may_wait) CHECK(control().sleeps == sleeps);
            if (may_wait && looks_back && resident_groups > 2) CHECK(control().sleeps > sleeps);
        }
    }
    CHECK(control().hangs == 0);
}
