foreach(name arguments callbacks catalogue_arguments context memory)
    par_add_test(${name})
endforeach()
