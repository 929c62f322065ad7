foreach(name c_oracle chains expressions kernels)
    par_add_test(${name})
endforeach()
par_add_test(trees $<TARGET_OBJECTS:par>)
