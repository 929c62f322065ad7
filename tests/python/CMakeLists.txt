# par_add_pytest(NAME PLUGIN_FOLDERS <pytest's arguments>)
function(par_add_pytest name plugins)
    add_test(NAME ${name} COMMAND "${Python_EXECUTABLE}" -B -m pytest --quiet ${ARGN} WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
    set_tests_properties(${name} PROPERTIES
        ENVIRONMENT_MODIFICATION "${clean_environment};PAR_PLUGIN_PATH=set:${plugins};PAR_STRICT=set:1"
        ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python;CC=${CMAKE_C_COMPILER}")
endfunction()

find_package(Python REQUIRED COMPONENTS Interpreter)
par_add_pytest(python "" --ignore test_device.py --ignore test_frameworks.py)
par_add_pytest(python_machine_code "" test_folds.py test_selections.py test_transform.py)
par_set_jit(python_machine_code eager)

if(NOT TARGET par_hip_emulation)
    par_skip_test(python_device "it needs the HIP emulation")
    return()
endif()
set(renamed "${PAR_TEST_PLUGINS}/emulated_as_cuda")
file(MAKE_DIRECTORY "${renamed}")
file(CREATE_LINK "${PAR_TEST_PLUGINS}/emulated32/hip.so" "${renamed}/cuda.so" SYMBOLIC)
par_add_pytest(python_device "${PAR_TEST_PLUGINS}/emulated64:${renamed}" test_device.py)
set_property(TEST python_device APPEND PROPERTY ENVIRONMENT "PAR_HIP_EMULATION=$<TARGET_FILE:par_hip_emulation>")
