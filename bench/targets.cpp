#include "targets.h"

namespace bench {

std::vector<Row> host_targets() {
    using Works = std::vector<std::string>;
    const std::vector<double> every_size{1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8};
    const Works key_sorts{"sort u32", "sort f32", "sort f64", "sort u64"};
    const Works stable_sorts{"pairs u32", "pairs u64", "argsort u32", "argsort u64"};
    const Works patterns{"sort u32, sorted",       "sort u64, reversed",    "sort u32, nearly sorted",
                         "sort u32, 16 distinct",  "sort f64, 16 distinct", "sort u32, 0 and 1",
                         "sort u32, narrow range", "sort u32, Zipf",        "sort u64, shared high bits",
                         "sort u32, outliers",     "sort f32, normal",      "sort f64, normal",
                         "sort f32, 1% NaN"};
    const Works more_patterns{"sort u64, nearly sorted", "sort u64, Zipf",
                              "sort u64, outliers",      "sort f32, Zipf",
                              "sort f64, 1% NaN",        "pairs u32, sorted",
                              "pairs u32, 16 distinct",  "pairs u32, Zipf",
                              "pairs u64, outliers",     "argsort u32, nearly sorted",
                              "argsort u32, 0 and 1",    "argsort u64, Zipf"};
    const Works scans{"scan i32", "scan f32", "scan i64"};
    const Works expressions{"x+y f32",
                            "a*x+y f32",
                            "a*b+c*d f32",
                            "bit field u32",
                            "Morton code u32",
                            "polynomial f32",
                            "u8 and f64",
                            "division i64",
                            "stencil f32, 5 points",
                            "stencil f32, 7 points",
                            "matrix times a row f32",
                            "dot product f32",
                            "squared distance f32",
                            "views: mean, variance, min and max f64",
                            "forall CSR, 7 points",
                            "forall CSR, random rows",
                            "forall histogram, 65536 bins",
                            "forall Monte Carlo"};
    const Works functions{"exp f32", "log f32", "sin f32", "exp f64", "log f64", "sin f64"};
    const Works folds{"sum i32",
                      "sum f32",
                      "min i32",
                      "min f32",
                      "catalogue histogram_even f32, 256 bins",
                      "catalogue top_k f32, k = 100",
                      "catalogue reduce_by_key i32, runs of 5",
                      "catalogue segmented_reduce i32, segments of 32",
                      "catalogue segmented_reduce f32, segments of 32",
                      "catalogue segmented_reduce f32, segments of 1000"};
    Works skewed_sorts;
    for (const std::string work : {"sort u32", "sort u64", "argsort u32", "argsort u64"}) {
        for (const char* pattern : {", Zipf", ", Zipf 1.1"})
            skewed_sorts.push_back("cliff: " + work + pattern + ", beside uniform");
    }
    const Works families{"sort u32", "sort u64", "pairs u32", "scan i32", "sum f32", "a*x+y f32"};
    return {
        {"sort u32 and f32, 1e7 and 1e8", {"sort u32", "sort f32"}, {1e7, 1e8}, 1.5},
        {"sort f64, 1e7 and 1e8", {"sort f64"}, {1e7, 1e8}, 2},
        {"sort u64, 1e7 and 1e8", {"sort u64"}, {1e7, 1e8}, 2.5},
        {"stable sort by key and argsort, 1e7", stable_sorts, {1e7}, 4},
        {"sort of uniform keys, 1e2 to 1e8", key_sorts, every_size, 0.8},
        {"stable sort by key and argsort, 1e2 to 1e6", stable_sorts, {1e2, 1e3, 1e4, 1e5, 1e6}, 0.8},
        {"sort of other patterns, 1e2 to 1e8", patterns, every_size, 0.8},
        {"more types and stable sorts with patterns, 1e4 and 1e6", more_patterns, {1e4, 1e6}, 0.8},
        {"stable sort by key, 1e8", {"pairs u32"}, {1e8}, 0.8},
        {"a process's first sort, 1e7", {"sort u32", "sort u64"}, {1e7}, 0.9, Against::kBestPeersFirstCall},
        {"scan, 1e8", scans, {1e8}, 1.5},
        {"scan, 1e8, against a copy", scans, {1e8}, 0.85, Against::kBandwidth},
        {"expressions, stencils and kernels, 1e7 and 1e8", expressions, {1e7, 1e8}, 1},
        {"expressions, stencils and kernels, 1e5", expressions, {1e5}, 0.85},
        {"exp, log and sin, 1e7 and 1e8", functions, {1e7, 1e8}, 0.9},
        {"exp, log and sin, 1e5", functions, {1e5}, 0.8},
        {"folds, histograms and top-k, 1e7 and 1e8", folds, {1e7, 1e8}, 0.95},
        {"folds, histograms and top-k, 1e5", folds, {1e5}, 0.75},
        {"segmented sort, 1e5 to 1e8", {"catalogue segmented_sort i32, segments of 32"}, {1e5, 1e7, 1e8}, 8},
        {"the fused query, 1e7 and 1e8", {"views: Q1 i64, against one thread"}, {1e7, 1e8}, 1.5},
        {"Zipf keys, against uniform keys, 1e5 to 1e8", skewed_sorts, {1e5, 1e7, 1e8}, 0.7},
        {"sum and scan, 1e3, against parallel std",
         {"sum f32", "scan i32"},
         {1e3},
         10,
         Against::kParallelStd},
        {"cpp, 1e7, against one-thread peers", families, {1e7}, 0.9, Against::kBestSerialPeer},
        {"eight threads to a core, 1e7, against one", families, {1e7}, 0.7, Against::kOwnThreads},
    };
}

}  // namespace bench
