cmake_minimum_required(VERSION 3.25)
project(Pool C)

find_package(Par REQUIRED)
find_package(Threads REQUIRED)

add_library(pool MODULE pool.c)
set_target_properties(pool PROPERTIES PREFIX "")
target_link_libraries(pool PRIVATE par::plugin Threads::Threads)
