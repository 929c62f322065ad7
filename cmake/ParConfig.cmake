if(CMAKE_VERSION VERSION_LESS 3.19)
    set(Par_FOUND FALSE)
    set(Par_NOT_FOUND_MESSAGE "libpar's package needs CMake 3.19 or later. With this one, use pkg-config's par.pc.")
    return()
endif()

include("${CMAKE_CURRENT_LIST_DIR}/ParTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/ParHelpers.cmake")
