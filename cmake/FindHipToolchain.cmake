# hipcc or amdclang++, the HIP runtime and rocPRIM, of a distribution or of ROCm. HIP's own CMake package differs from one
# version and layout to the next, and CMake's HIP language does not know Debian's.
set(hints ${ROCM_PATH} $ENV{ROCM_PATH} /opt/rocm)
find_program(HipToolchain_COMPILER NAMES hipcc amdclang++ NAMES_PER_DIR HINTS ${hints} PATH_SUFFIXES bin llvm/bin)
find_library(HipToolchain_RUNTIME amdhip64 HINTS ${hints} PATH_SUFFIXES lib lib64)
find_path(HipToolchain_INCLUDE_DIR hip/hip_version.h HINTS ${hints} PATH_SUFFIXES include)
find_path(HipToolchain_ROCPRIM_DIR rocprim/rocprim_version.hpp HINTS ${hints} PATH_SUFFIXES include)

if(HipToolchain_INCLUDE_DIR)
    file(STRINGS "${HipToolchain_INCLUDE_DIR}/hip/hip_version.h" lines REGEX "^#define HIP_VERSION_M(AJ|IN)OR ")
    string(REGEX MATCHALL "[0-9]+" numbers "${lines}")
    list(JOIN numbers . HipToolchain_VERSION)
    list(GET numbers 0 HipToolchain_VERSION_MAJOR)
endif()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(HipToolchain VERSION_VAR HipToolchain_VERSION
    REQUIRED_VARS HipToolchain_COMPILER HipToolchain_RUNTIME HipToolchain_INCLUDE_DIR HipToolchain_ROCPRIM_DIR)
