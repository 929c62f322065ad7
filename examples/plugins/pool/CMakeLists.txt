cmake_minimum_required(VERSION 3.25)
project(Pool C)

find_package(Par REQUIRED)
find_package(Threads REQUIRED)

par_add_plugin(pool pool.c)
target_link_libraries(pool PRIVATE Threads::Threads)
