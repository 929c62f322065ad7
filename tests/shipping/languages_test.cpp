#include "support/catch.h"
#include "support/contexts.h"
#include "support/installation.h"

using namespace tests;

TEST_CASE("the Python example agrees with NumPy on each backend", "[languages]") {
    std::string python;
    for (const char* candidate : {"python3", "/usr/bin/python3"}) {
        if (is_installed(candidate) && run({candidate, "-c", "import numpy"}).status == 0) python = candidate;
    }
    if (python.empty()) SKIP_TEST("it needs Python with NumPy (python3-numpy)");
    for (const std::string& backend : built_backends()) {
        std::string expected;
        for (const char* call : {"transform", "sort", "argsort", "scan"})
            expected += call + (" on " + backend + " agrees with NumPy\n");
        CHECK(output_of({python, PAR_SOURCE "/examples/from_python.py", PAR_LIBRARY},
                        {"PAR_BACKEND=" + backend, "PAR_STRICT=1"}) == expected);
    }
}

TEST_CASE("the Fortran example is right on each backend, and shows an error's text", "[languages]") {
    if (!is_installed("gfortran")) SKIP_TEST("it needs gfortran");
    const TemporaryFolder folder;
    const std::string program = folder.path() / "program";
    output_of({"gfortran", "-std=f2018", "-O2", "-Wall", "-Wextra", "-Werror",
               std::string(PAR_SOURCE) + "/examples/from_fortran.f90", PAR_LIBRARY,
               std::string("-Wl,-rpath,") + PAR_BUILD "/lib", "-o", program});
    for (const std::string& backend : built_backends()) {
        CHECK(output_of({program}, {"PAR_BACKEND=" + backend, "PAR_STRICT=1"}) ==
              "in order: T, sum: 499999500000.0, on " + backend + "\n");
    }
    CHECK_CONTAINS(run({program}, {"PAR_BACKEND=nothing", "PAR_STRICT=1"}).err, "which is no backend");
}
