par_add_program(par_example_hello hello.c)
set_target_properties(par_example_hello PROPERTIES OUTPUT_NAME hello)

par_add_program(par_example_suffix_array suffix_array.c)
set_target_properties(par_example_suffix_array PROPERTIES OUTPUT_NAME suffix_array C_EXTENSIONS ON)

foreach(name cell_list query sparse_matrix stencil)
    par_add_program(par_example_${name} ${name}.c)
    set_target_properties(par_example_${name} PROPERTIES OUTPUT_NAME ${name})
endforeach()

foreach(name cell_list pricing_summary query)
    par_add_program(par_example_${name}_cpp ${name}.cpp)
    set_target_properties(par_example_${name}_cpp PROPERTIES OUTPUT_NAME ${name}_cpp CXX_STANDARD 17)
endforeach()

foreach(name breadth_first_search conjugate_gradient)
    par_add_program(par_example_${name} ${name}.cpp)
    set_target_properties(par_example_${name} PROPERTIES OUTPUT_NAME ${name} CXX_STANDARD 17)
endforeach()

if(TARGET par::mpi)
    par_add_program(par_example_particles_mpi particles_mpi.cpp)
    set_target_properties(par_example_particles_mpi PROPERTIES OUTPUT_NAME particles_mpi CXX_STANDARD 17)
    target_link_libraries(par_example_particles_mpi PRIVATE par::mpi)
endif()

# Each is a project of its own, built against an installed libpar. These targets only hold them to the
# project's warnings and linter.
foreach(name pool radix32)
    add_library(par_example_${name} OBJECT plugins/${name}/${name}.c)
    par_configure_target(par_example_${name})
    target_link_libraries(par_example_${name} PRIVATE par::plugin)
endforeach()
