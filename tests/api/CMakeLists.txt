foreach(name arguments callbacks catalogue_arguments context memory view_arguments)
    par_add_test(${name})
endforeach()
