// Sorts particles across ranks along a Morton curve, as a tree code does at each step. Every rank then has as
// many as before, in a compact region. The results are the same for any number of ranks.
//
//     mpirun -n 4 particles_mpi [PARTICLES]
#include <algorithm>
#include <par/mpi.hpp>

#include "example.hpp"

namespace {

struct Particle {
    float x, y, z;
    float mass;
    uint64_t id;
};

// A particle depends only on its id, so each rank can make its own.
std::vector<Particle> make_particles(size_t first, size_t end) {
    std::vector<Particle> particles;
    for (uint64_t id = first; id < end; ++id) {
        const auto draw = [&](int which) {
            return par::uniform(static_cast<uint32_t>(par::philox(1, id, which)));
        };
        // They crowd towards one corner, so equal volumes would not be equal shares.
        particles.push_back({draw(0) * draw(1), draw(2) * draw(3), draw(4), draw(5), id});
    }
    return particles;
}

// A generic lambda: libpar traces it, and computes the keys wherever the particles are.
const auto kMortonCode = [](auto x, auto y, auto z) {
    const auto spread = [](auto coordinate) {
        auto bits = par::cast<uint32_t>(coordinate * 1024.0F);
        bits = (bits | bits << 16) & 0x030000ffU;
        bits = (bits | bits << 8) & 0x0300f00fU;
        bits = (bits | bits << 4) & 0x030c30c3U;
        return (bits | bits << 2) & 0x09249249U;
    };
    return spread(x) | spread(y) << 1 | spread(z) << 2;
};

auto morton_codes(const par::vector<Particle>& particles) {
    return par::map(par::field(particles, &Particle::x), par::field(particles, &Particle::y),
                    par::field(particles, &Particle::z), kMortonCode);
}

// Each rank repeats the whole job alone, which only an example can afford.
void require_same_as_alone(const std::vector<Particle>& own, size_t first, size_t total, float mass) {
    par::vector<Particle> all(make_particles(0, total));
    par::sort_by_key(morton_codes(all), all);
    const std::vector<Particle> sorted = all.to_host();
    const auto is_same = [](const Particle& a, const Particle& b) { return a.id == b.id; };
    if (!std::equal(own.begin(), own.end(), sorted.data() + first, is_same) ||
        mass != par::reduce(par::field(all, &Particle::mass)))
        throw std::runtime_error("the results differ from one process's");
}

void job(size_t total) {
    // This comes first, since it gives the rank its own GPU and its share of the CPUs.
    const par::mpi::communicator comm(MPI_COMM_WORLD);
    const size_t first = total * comm.rank() / comm.size();
    const size_t end = total * (comm.rank() + 1) / comm.size();
    par::vector<Particle> particles;
    par::mpi::agree(comm, [&] { particles = par::vector<Particle>(make_particles(first, end)); });

    par::mpi::sort_by_key(comm, morton_codes(particles), particles);
    const float mass = par::mpi::reduce(comm, par::field(particles, &Particle::mass));

    par::mpi::agree(comm, [&] { require_same_as_alone(particles.to_host(), first, total, mass); });
    if (comm.rank() == 0)
        std::printf("%zu particles on %d ranks have the mass %.9g: right\n", total, comm.size(), mass);
}

}  // namespace

int main(int argc, char** argv) {
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    // A failure is thrown on every rank, so none needs MPI_Abort.
    const int status = run_job(argc, argv, job);
    MPI_Finalize();
    return status;
}
