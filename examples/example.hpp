// What the C++ examples share.
#pragma once

#include <cstdio>
#include <par/par.hpp>
#include <random>

// The same numbers in every run.
inline uint32_t random_below(size_t limit) {
    static std::minstd_rand random;
    return static_cast<uint32_t>(random() % limit);
}

// Downloads a result, and returns it if it is the serial version's.
template <class T>
std::vector<T> expect(const std::string& name, const par::vector<T>& result, const std::vector<T>& serial) {
    std::vector<T> found = result.to_host();
    if (found != serial) throw std::runtime_error(name + " differs from the serial version's");
    return found;
}

// Gives the exit status. The one argument is the job's size.
inline int run_job(int argc, char** argv, void (*job)(size_t size)) {
    constexpr size_t kMost = 1'000'000'000;
    char* end = nullptr;
    const size_t size = argc < 2 ? 1'000'000 : std::strtoull(argv[1], &end, 10);
    if (argc > 2 || (end != nullptr && *end != '\0') || size < 1 || size > kMost) {
        std::fprintf(stderr, "usage: %s [SIZE], with a size from 1 to %zu\n", argv[0], kMost);
        return 2;
    }
    try {
        job(size);
        return 0;
    } catch (const std::exception& failure) {
        std::fprintf(stderr, "%s\n", failure.what());
        return 1;
    }
}

// The whole of main.
inline int run_example(int argc, char** argv, void (*job)(size_t size)) {
    const int status = run_job(argc, argv, job);
    if (status == 0) std::printf(": right on %s\n", par::last_backend().c_str());
    return status;
}
