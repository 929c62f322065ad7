cmake_minimum_required(VERSION 3.25)
project(Radix32 C)

find_package(Par REQUIRED)

add_library(radix32 MODULE radix32.c)
set_target_properties(radix32 PROPERTIES PREFIX "")
target_link_libraries(radix32 PRIVATE par::plugin)
