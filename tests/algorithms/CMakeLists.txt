foreach(name conformance few_groups floats huge merge sort_paths top_k tree_order)
    par_add_test(${name})
endforeach()
if(TARGET par_tbb)
    target_compile_definitions(tree_order_test PRIVATE PAR_HAS_TBB)
    target_link_libraries(tree_order_test PRIVATE TBB::tbb)
endif()

# The longest start first, so that no core idles at the end.
set_tests_properties(conformance PROPERTIES COST 500)

# It checks four billion elements, which needs the vectoriser.
set_source_files_properties(huge_test.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3> SKIP_PRECOMPILE_HEADERS ON)
