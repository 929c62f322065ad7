// Races the ranks of one machine, with one thread each, against one process with as many threads.
//
//     mpirun -n 2 --bind-to none par-bench-mpi [--sizes 1e7] [--rounds 9]
//
// Rank 0 is that one process too, while the others sleep. Turns alternate, so that a drifting machine slows
// both alike.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <chrono>
#include <par/mpi.hpp>
#include <thread>

#include "conformance/patterns.h"
#include "report.h"

namespace {

constexpr std::chrono::milliseconds kNap(2);
// A host runtime spins for a while after its work, which would slow the next turn.
constexpr std::chrono::milliseconds kPause(20);
constexpr double kSortTarget = 0.6;

// The whole array, or one rank's part of it.
struct Data {
    Data(size_t its_first, size_t end)
        : first(its_first), keys(end - first), values(keys.size()), floats(keys.size()) {}

    void reset(uint64_t seed) {
        for (size_t j = 0; j < keys.size(); ++j) {
            keys[j] = conformance::Random(seed << 40 | (first + j)).next();
            values[j] = static_cast<uint32_t>(first + j);
            floats[j] = par::uniform(static_cast<uint32_t>(keys[j]));
        }
    }

    // The parts' checksums add up to the whole's only if each element is in the same place.
    uint64_t checksum() const {
        uint64_t sum = first == 0 ? std::bit_cast<uint32_t>(total) : 0;
        for (size_t j = 0; j < keys.size(); ++j)
            sum += (keys[j] + values[j] + std::bit_cast<uint32_t>(floats[j])) * (2 * (first + j) + 1);
        return sum;
    }

    size_t first;
    std::vector<uint64_t> keys;
    std::vector<uint32_t> values;
    std::vector<float> floats;
    float total = 0;
};

using Ranks = const par::mpi::communicator&;
using Alone = const par::context&;

struct Work {
    std::string name;
    void (*alone)(Alone, Data&);
    void (*on_ranks)(Ranks, Data&);
};

// It has 16 bits, so that the second key decides often.
auto coarse(Data& data) {
    return par::zip(par::map(data.keys, [](auto key) { return par::cast<uint16_t>(key); }), data.floats);
}

const std::vector<Work> kWorks{
    {"sort u64", [](Alone c, Data& d) { par::sort(c, d.keys); },
     [](Ranks c, Data& d) { par::mpi::sort(c, d.keys); }},
    {"sort u64 with u32", [](Alone c, Data& d) { par::sort_by_key(c, d.keys, d.values); },
     [](Ranks c, Data& d) { par::mpi::sort_by_key(c, d.keys, d.values); }},
    {"sort by (u16, f32)", [](Alone c, Data& d) { par::sort_by_key(c, coarse(d), d.values); },
     [](Ranks c, Data& d) { par::mpi::sort_by_key(c, coarse(d), d.values); }},
    {"sum f32", [](Alone c, Data& d) { d.total = par::reduce(c, d.floats); },
     [](Ranks c, Data& d) { d.total = par::mpi::reduce(c, d.floats); }},
    {"scan f32", [](Alone c, Data& d) { par::inclusive_scan(c, d.floats, d.floats); },
     [](Ranks c, Data& d) { par::mpi::inclusive_scan(c, d.floats, d.floats); }},
    {"scan u64", [](Alone c, Data& d) { par::inclusive_scan(c, d.keys, d.keys); },
     [](Ranks c, Data& d) { par::mpi::inclusive_scan(c, d.keys, d.keys); }}};

// A rank in MPI_Barrier would spin, and take a CPU from the one process.
void sleep_until_all_come() {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    for (int is_done = 0; MPI_Test(&request, &is_done, MPI_STATUS_IGNORE) == MPI_SUCCESS && is_done == 0;)
        std::this_thread::sleep_for(kNap);
}

template <class Run>
double seconds_of(const Run& run) {
    const double start = MPI_Wtime();
    run();
    return MPI_Wtime() - start;
}

void race(const Work& work, Ranks comm, Alone threads, size_t size, size_t rounds) {
    const bool is_first = comm.rank() == 0;
    Data whole(0, is_first ? size : 0);
    Data part(size * comm.rank() / comm.size(), size * (comm.rank() + 1) / comm.size());
    std::vector<double> alone;
    std::vector<double> on_ranks;
    std::vector<double> ratios;
    // Round 0 warms up.
    for (size_t round = 0; round <= rounds; ++round) {
        whole.reset(round);
        const double one = is_first ? seconds_of([&] { work.alone(threads, whole); }) : 0;
        sleep_until_all_come();
        std::this_thread::sleep_for(kPause);
        part.reset(round);
        MPI_Barrier(MPI_COMM_WORLD);
        // A call ends with an agreement, so it takes as long as its slowest rank.
        const double all = seconds_of([&] { work.on_ranks(comm, part); });
        if (par::mpi::reduce(comm, std::array{part.checksum() - (is_first ? whole.checksum() : 0)}) != 0)
            throw std::runtime_error(work.name + " gave another result on the ranks");
        if (round == 0) continue;
        alone.push_back(one);
        on_ranks.push_back(all);
        ratios.push_back(one / all);
    }
    if (!is_first) return;
    for (std::vector<double>* figures : {&alone, &on_ranks, &ratios}) std::ranges::sort(*figures);
    std::printf("%-20s %6s %12.3f %12.3f %7.2f (%.2f to %.2f)", work.name.c_str(),
                bench::size_text(size).c_str(), alone[rounds / 2] * 1e3, on_ranks[rounds / 2] * 1e3,
                ratios[rounds / 2], ratios.front(), ratios.back());
    if (&work == kWorks.data() && size == 10'000'000 && comm.size() == 2)
        std::printf(", target %.1f: %s", kSortTarget, ratios[rounds / 2] >= kSortTarget ? "met" : "MISSED");
    std::printf("\n");
}

int run(int argc, char** argv) {
    std::vector<double> sizes{1e7};
    size_t rounds = 9;
    std::string only;
    CLI::App app("Races MPI ranks of one thread each against one process with as many threads");
    app.add_option("--sizes", sizes, "Elements in the whole array")
        ->delimiter(',')
        ->check(CLI::Range(1e3, 4e9));
    app.add_option("--rounds", rounds)->check(CLI::PositiveNumber);
    app.add_option("--only", only, "Part of the names of the work to run");
    CLI11_PARSE(app, argc, argv);

    const par::mpi::communicator comm(MPI_COMM_WORLD, par::context({.backend = "cpp", .strict = true}));
    const auto count = static_cast<uint32_t>(comm.size());
    const par::context threads({.backend = "host", .threads = count, .strict = true});
    par::mpi::agree(comm, [&] {
        cpu_set_t cpus;
        sched_getaffinity(0, sizeof cpus, &cpus);
        if (CPU_COUNT(&cpus) < comm.size() || par::describe(threads).threads != count)
            throw std::runtime_error(
                "one process cannot use a CPU for each rank; start fewer, with --bind-to none");
    });
    if (comm.rank() == 0)
        std::printf(
            "%s; %u ranks against %s with %u threads; medians of %zu rounds\n%-20s %6s %12s %12s %7s\n",
            bench::hardware().c_str(), count, par::describe(threads).backend, count, rounds, "work", "size",
            "process, ms", "ranks, ms", "ratio");
    for (const double size : sizes) {
        for (const Work& work : kWorks) {
            if (work.name.find(only) != std::string::npos)
                race(work, comm, threads, static_cast<size_t>(size), rounds);
        }
    }
    return 0;
}

}  // namespace

int main(int argc, char** argv) {
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    int status = 1;
    try {
        status = run(argc, argv);
    } catch (const std::exception& failure) {
        std::fprintf(stderr, "%s\n", failure.what());
        MPI_Abort(MPI_COMM_WORLD, status);
    }
    MPI_Finalize();
    return status;
}
