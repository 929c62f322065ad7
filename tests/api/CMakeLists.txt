foreach(name arguments callbacks catalogue_arguments context inspect memory)
    par_add_test(${name})
endforeach()
par_add_test(view_arguments every_argument_test.cpp)
