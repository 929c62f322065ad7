file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(par_conformance STATIC ${sources})
par_configure_target(par_conformance)
par_precompile(par_conformance)
target_include_directories(par_conformance PUBLIC .. "${PROJECT_SOURCE_DIR}/core")
target_link_libraries(par_conformance PUBLIC par::par Threads::Threads)
# It builds lists of checks, which takes long to optimise and no time to run.
target_compile_options(par_conformance PRIVATE $<$<CONFIG:Release>:-O1>)
# These files loop over the elements, which is most of a check's time.
set_source_files_properties(combines.cpp guarded_array.cpp patterns.cpp reference.cpp trial.cpp PROPERTIES
    COMPILE_OPTIONS "-O2;-ftree-vectorize" SKIP_PRECOMPILE_HEADERS ON)
# Under the sanitizers the reference would take most of the time. Its arrays still get their red zones.
target_compile_options(par_conformance PRIVATE -fno-sanitize=address,undefined)
