# What the builds of the device plugins share with their benchmark and their tests.

set(PAR_PLUGINS_SOURCE_DIR "${PROJECT_SOURCE_DIR}/plugins")

set(PAR_VENDOR_KERNELS sorts_float.cu sorts_signed.cu sorts_unsigned.cu segmented_sorts.cu
    folds.cu keys.cu maps.cu moves.cu tiles.cu)
list(TRANSFORM PAR_VENDOR_KERNELS PREPEND "${PAR_PLUGINS_SOURCE_DIR}/gpu/vendor/")

# par_embed_kernels(TARGET HEADER <name> <file> ...) makes a header with each file's text as gpu::texts::<name>.
function(par_embed_kernels target header)
    set(texts "")
    while(ARGN)
        list(POP_FRONT ARGN name path)
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
        file(READ ${path} text)
        string(APPEND texts "inline constexpr const char* ${name} = R\"text(\n${text})text\";\n")
    endwhile()
    file(CONFIGURE OUTPUT generated/${header} CONTENT "#pragma once\nnamespace gpu::texts {\n@texts@}\n" @ONLY)
    target_include_directories(${target} PUBLIC "${CMAKE_CURRENT_BINARY_DIR}/generated")
endfunction()

# par_add_vendor_objects(TARGET VENDOR SETTINGS) compiles the host's side of gpu/vendor for hip or cuda.
function(par_add_vendor_objects target vendor settings)
    set(sources builtins.cpp driver.cpp radix_sort.cpp runtime.cpp shared_runtime.cpp transfers.cpp)
    list(TRANSFORM sources PREPEND "${PAR_PLUGINS_SOURCE_DIR}/gpu/vendor/")
    add_library(${target} OBJECT ${sources} "${PAR_PLUGINS_SOURCE_DIR}/${vendor}/vendor.cpp")
    par_configure_target(${target})
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    target_include_directories(${target} PUBLIC "${PAR_PLUGINS_SOURCE_DIR}/${vendor}")
    target_link_libraries(${target} PUBLIC par_gpu ${settings})
endfunction()

# par_add_hip_gate(TARGET FOLDER ROOT) builds a hip.so that looks for GPUs under ROOT.
function(par_add_hip_gate target folder root)
    set(sources gate.cpp loader.cpp topology.cpp workers.cpp)
    list(TRANSFORM sources PREPEND "${PAR_PLUGINS_SOURCE_DIR}/hip/")
    par_add_module(${target} NAME hip FOLDER "${folder}" SOURCES ${sources})
    target_compile_definitions(${target} PRIVATE "PAR_HIP_ROOT=\"${root}\"")
    target_link_libraries(${target} PRIVATE par_gpu)
endfunction()

# par_set_device_compiler(VENDOR <command and options>)
function(par_set_device_compiler vendor)
    set_property(GLOBAL PROPERTY PAR_${vendor}_COMPILER ${ARGN} -std=c++17 -O3
        "-I${PROJECT_SOURCE_DIR}/include" "-I${PAR_PLUGINS_SOURCE_DIR}" "-I${PAR_PLUGINS_SOURCE_DIR}/${vendor}")
endfunction()

# par_compile_kernels(TARGET VENDOR <sources> [THROUGH <file>] [OPTIONS <options>]) adds objects that the vendor's
# compiler makes. They are optimised in every build type, and no language is enabled in a project that includes
# libpar. With THROUGH, that file is compiled for each source, and includes it as PAR_KERNELS.
function(par_compile_kernels target vendor)
    get_property(compiler GLOBAL PROPERTY PAR_${vendor}_COMPILER)
    cmake_parse_arguments(PARSE_ARGV 2 arg "" THROUGH OPTIONS)
    foreach(source IN LISTS arg_UNPARSED_ARGUMENTS)
        cmake_path(ABSOLUTE_PATH source)
        cmake_path(GET source STEM name)
        set(object "${CMAKE_CURRENT_BINARY_DIR}/${target}_${name}.o")
        set(input "${source}")
        if(arg_THROUGH)
            set(input "-DPAR_KERNELS=\"${source}\"" "${arg_THROUGH}")
        endif()
        add_custom_command(OUTPUT "${object}" DEPENDS "${source}" DEPFILE "${object}.d" VERBATIM COMMAND_EXPAND_LISTS
            COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} ${compiler} ${arg_OPTIONS} -MD -MF "${object}.d" -c ${input} -o "${object}"
            COMMENT "Compiling ${name}.cu for ${vendor}")
        target_sources(${target} PRIVATE "${object}")
    endforeach()
endfunction()
