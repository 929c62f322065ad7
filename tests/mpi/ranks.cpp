#include "mpi/ranks.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <numeric>

namespace tests {
namespace {

using conformance::require_ok;

struct World {
    World() {
        int provided = 0;
        MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        MPI_Comm_size(MPI_COMM_WORLD, &ranks);
        // Another MPI's launcher would start each process as a job of one rank, and all would pass.
        const char* const wanted = std::getenv("PAR_TEST_RANKS");
        if (wanted != nullptr && wanted != std::to_string(ranks))
            throw std::runtime_error("the launcher is not that of this MPI; set MPIEXEC_EXECUTABLE");
    }
    World(const World&) = delete;
    World& operator=(const World&) = delete;
    ~World() { MPI_Finalize(); }

    int rank = 0;
    int ranks = 0;
};

const World& world() {
    static const World started;
    return started;
}

par_type bits_of(par_type type) { return PAR_RECORD(par_type_size(type)); }

}  // namespace

int own_rank() { return world().rank; }
int rank_count() { return world().ranks; }

Job::Job(const std::string& backend, par_switch asynchronous)
    : context_(conformance::create_context(
          {.backend = backend.c_str(), .strict = PAR_ON, .asynchronous = asynchronous})) {
    world();
    par_mpi_comm* comm = nullptr;
    if (par_mpi_create(MPI_COMM_WORLD, context(), &comm) != PAR_OK)
        throw std::runtime_error(par_mpi_last_error());
    comm_.reset(comm, par_mpi_destroy);
}

const Job& default_job() {
    const char* const device = std::getenv("PAR_TEST_DEVICE");
    // Some ranks only queue their device's work.
    static const Job job(device != nullptr ? device : "host", own_rank() % 2 == 1 ? PAR_ON : PAR_OFF);
    return job;
}

par_context* one_process() {
    static const conformance::Context context = conformance::create_context({.backend = "builtin"});
    return context.get();
}

Split even_split(size_t size) {
    Split split;
    for (int rank = 0; rank <= rank_count(); ++rank) split.starts.push_back(size * rank / rank_count());
    return split;
}

Split next_split(size_t size) {
    static conformance::Random random(1);
    Split split = even_split(size);
    const size_t kind = random.below(5);
    for (int rank = 1; kind != 0 && rank < rank_count(); ++rank) {
        const size_t any = random.below(size + 1);
        const size_t at_an_end = random.one_in(2) ? 0 : size;
        split.starts[rank] = kind == 1                        ? std::bit_floor(any)
                             : kind == 2 && !random.one_in(4) ? at_an_end
                                                              : any;
    }
    std::ranges::sort(split.starts);
    return split;
}

Column rows_of(const Column& column, size_t first, size_t size) {
    Column rows(column.type, size);
    std::copy_n(column.at(first), rows.bytes.size(), rows.bytes.begin());
    return rows;
}

Column gathered(const Column& own) {
    const auto own_bytes = static_cast<int>(own.bytes.size());
    std::vector<int> bytes(rank_count());
    MPI_Allgather(&own_bytes, 1, MPI_INT, bytes.data(), 1, MPI_INT, MPI_COMM_WORLD);
    std::vector<int> starts(bytes.size());
    std::exclusive_scan(bytes.begin(), bytes.end(), starts.begin(), 0);
    Column all(own.type, (starts.back() + bytes.back()) / own.element_size);
    MPI_Allgatherv(own.at(0), own_bytes, MPI_BYTE, all.at(0), bytes.data(), starts.data(), MPI_BYTE,
                   MPI_COMM_WORLD);
    return all;
}

Parts::Parts(const Job& job, Split its_split, Strides strides)
    : split(std::move(its_split)), job_(job), strides_(strides) {}

Parts::~Parts() {
    for (const par_array& array : allocated_) par_free(job_.context(), array);
}

par_array Parts::copy_of(const Column& column) {
    static conformance::Random random(own_rank());
    const size_t step = strides_ == Strides::kSome && random.one_in(3) ? 2 : 1;
    par_array& room = allocated_.emplace_back();
    require_ok(par_alloc(job_.context(), column.size * step, column.type, &room));
    const par_array array = par_strided(room, step);
    require_ok(par_copy(job_.context(), view(column), array));
    return array;
}

Column Parts::read(const par_array& array) const {
    Column column(array.type, array.size);
    require_ok(par_copy(job_.context(), par_field(array, 0, bits_of(array.type)),
                        par_host_array(column.at(0), column.size, bits_of(array.type))));
    return column;
}

std::string Parts::differences(const par_array& array, const Column& expected) const {
    return tests::differences(read(array), expected);
}

std::string differences(const Column& found, const Column& expected) {
    const std::string where = "rank " + std::to_string(own_rank());
    if (found.size != expected.size)
        return where + " has " + std::to_string(found.size) + " elements, not " +
               std::to_string(expected.size);
    const size_t position =
        (std::ranges::mismatch(found.bytes, expected.bytes).in1 - found.bytes.begin()) / found.element_size;
    if (position == found.size) return "";
    return where + " has " + conformance::format_element(found.type, found.at(position)) + " at " +
           std::to_string(position) + ", not " +
           conformance::format_element(found.type, expected.at(position));
}

}  // namespace tests
