foreach(name loader routing)
    par_add_test(${name})
endforeach()
