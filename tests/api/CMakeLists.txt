foreach(name arguments callbacks catalogue_arguments context memory)
    par_add_test(${name})
endforeach()
par_add_test(view_arguments every_argument_test.cpp)
