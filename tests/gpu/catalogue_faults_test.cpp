// Each of the catalogue's kernels, with a fault at each call that it makes to the runtime.
#include <utility>

#include "catalogue_calls.h"
#include "hip_emulation/control.h"
#include "support/catch.h"
#include "support/log_lines.h"

using emulation::control;
using emulation::Fault;

TEST_CASE("a fault gives the host's bits or an error with its cause, and costs no memory") {
    constexpr size_t kSize = 4200;
    const tests::LogLines quiet;
    const conformance::Context device =
        conformance::create_context({.backend = "hip", .host_backend = "builtin"});
    const conformance::Context host = conformance::create_context({.backend = "builtin"});
    tests::CatalogueCalls on_device(device.get(), kSize);
    tests::CatalogueCalls on_host(host.get(), kSize);
    REQUIRE_OK(par_trim(device.get()));
    const size_t live_bytes = control().live_bytes;
    for (const auto& entry : on_device.calls) {
        on_host.zero_results();
        REQUIRE_OK(on_host.calls.at(entry.first).run());
        for (const Fault fault : {Fault::kOutOfMemory, Fault::kOnce}) {
            int64_t step = 0;
            for (bool has_struck = true; has_struck; ++step) {
                CAPTURE(entry.first, fault, step);
                on_device.zero_results();
                REQUIRE_OK(par_trim(device.get()));
                REQUIRE(control().live_bytes == live_bytes);
                control().fault = fault;
                control().calls_before_fault = step;
                const par_status status = entry.second.run();
                has_struck = std::exchange(control().calls_before_fault, -1) < 0;
                if (!has_struck) REQUIRE((status == PAR_OK && par_last_backend() == std::string("hip")));
                if (status != PAR_OK) CHECK_CONTAINS(par_last_error(), "hipError");
                if (status == PAR_OK) REQUIRE((on_device.results() == on_host.results()));
            }
            CHECK(step > 1);
        }
    }
}
