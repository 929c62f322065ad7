if(NOT PAR_BUILD_EXAMPLES)
    return()
endif()
par_add_test(suffix_array)
add_dependencies(suffix_array_test par_example_hello par_example_suffix_array)
par_add_test(jobs)
add_dependencies(jobs_test par_example_cell_list par_example_query par_example_sparse_matrix par_example_stencil
    par_example_cell_list_cpp par_example_pricing_summary_cpp par_example_query_cpp par_example_breadth_first_search
    par_example_conjugate_gradient)
if(TARGET par_hip_emulation)
    add_dependencies(jobs_test par_emulated64)
endif()
