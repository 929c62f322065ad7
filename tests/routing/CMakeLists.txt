foreach(name loader routing)
    par_add_test(${name})
endforeach()
par_add_test(combinations $<TARGET_OBJECTS:par>)
