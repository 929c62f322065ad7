set(plugin_folder devices)
foreach(name device_faults devices queued_catalogue)
    par_add_test(${name})
endforeach()

set(plugin_folder families)
par_add_test(capabilities)
