cmake_minimum_required(VERSION 3.25)
project(Radix32 C)

find_package(Par REQUIRED)

par_add_plugin(radix32 radix32.c)
