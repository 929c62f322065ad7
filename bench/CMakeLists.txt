find_package(hwy REQUIRED)

par_add_program(par-bench main.cpp passes.cpp sorts.cpp)
target_link_libraries(par-bench PRIVATE CLI11::CLI11 TBB::tbb hwy::hwy hwy::hwy_contrib)

# The peers are compiled here, and get every advantage: this machine's instructions, and the
# vector loops that par_unseq asks for.
target_compile_options(par-bench PRIVATE -O3 -march=native -fopenmp-simd -ffp-contract=fast)
