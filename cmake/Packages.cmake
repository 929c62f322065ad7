# `cpack` makes one tarball with everything, and `cpack -G DEB` a Debian package for each install component.

set(CPACK_GENERATOR TGZ)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_NAME libpar)
set(CPACK_PACKAGE_FILE_NAME "libpar-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_CONTACT "The libpar project" CACHE STRING "The Maintainer of the Debian packages")

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS "${PAR_LIBRARY_BUILD_DIR}")

macro(par_debian_package component name section description)
    set(CPACK_DEBIAN_${component}_PACKAGE_NAME ${name})
    set(CPACK_DEBIAN_${component}_PACKAGE_SECTION ${section})
    set(CPACK_DEBIAN_${component}_DESCRIPTION "${description}")
    if(NOT "${name}" STREQUAL libpar1)
        set(CPACK_DEBIAN_${component}_PACKAGE_DEPENDS "libpar1 (= ${PROJECT_VERSION})")
    endif()
endmacro()

par_debian_package(RUNTIME libpar1 libs "The library and its host backends.")
par_debian_package(DEVELOPMENT libpar-dev libdevel "The headers, the CMake package, par.pc and the manual.")
par_debian_package(PARCTL parctl utils "A command that shows, checks and measures libpar's backends.")
par_debian_package(HIP libpar1-hip libs "The backend for AMD GPUs.")
par_debian_package(CUDA libpar1-cuda libs "The backend for NVIDIA GPUs. It needs NVIDIA's driver, and NVRTC for expressions.")
par_debian_package(OPENCL libpar1-opencl libs "The backend for OpenCL devices.")

include(CPack)
