// cell_list.c in C++: sorts particle structs into a cube of unit cells, and adds up each cell's mass.
//
//     cell_list_cpp [PARTICLES]
#include <algorithm>
#include <numeric>

#include "example.hpp"

namespace {

struct Particle {
    float x, y, z;
    float mass;

    bool operator==(const Particle& other) const {
        return x == other.x && y == other.y && z == other.z && mass == other.mass;
    }
};

// Cell c holds the particles from offsets[c] up to offsets[c + 1]. Particle j came from order[j].
struct CellList {
    par::vector<Particle> particles;
    par::vector<uint32_t> order, offsets;
    par::vector<float> masses;
};

// A generic lambda: libpar traces it for the device, and the serial version calls it on plain numbers.
auto cell_finder(uint32_t side) {
    return [side](auto x, auto y, auto z) {
        return (par::cast<uint32_t>(z) * side + par::cast<uint32_t>(y)) * side + par::cast<uint32_t>(x);
    };
}

CellList build_cell_list(const par::vector<Particle>& particles, uint32_t side) {
    const size_t size = particles.size();
    const size_t cell_count = size_t{side} * side * side;
    CellList list = {{size, par::uninitialized},
                     {size, par::uninitialized},
                     {cell_count + 1, par::uninitialized},
                     {cell_count, par::uninitialized}};

    par::vector<uint32_t> cells(size, par::uninitialized);
    par::transform(par::field(particles, &Particle::x), par::field(particles, &Particle::y),
                   par::field(particles, &Particle::z), cells, cell_finder(side));
    par::sequence(list.order);
    par::sort_by_key(cells, list.order);
    par::gather(particles, list.order, list.particles);

    // A search finds where each cell starts, an empty one too.
    par::vector<uint32_t> every_cell(cell_count + 1, par::uninitialized);
    par::sequence(every_cell);
    par::lower_bound(cells, every_cell, list.offsets);
    par::segmented_reduce(par::field(list.particles, &Particle::mass), list.offsets, list.masses);
    return list;
}

void job(size_t size) {
    // About four particles to a cell. Masses are whole, so any order of adding them gives the same sum.
    uint32_t side = 1;
    while (size_t{side} * side * side * 4 < size) ++side;
    const auto coordinate = [side] { return static_cast<float>(random_below(size_t{side} * 1024)) / 1024; };
    std::vector<Particle> particles(size);
    for (Particle& p : particles)
        p = {coordinate(), coordinate(), coordinate(), static_cast<float>(1 + random_below(16))};

    const CellList list = build_cell_list(particles, side);

    const auto cell_of = [&](uint32_t j) {
        return cell_finder(side)(particles[j].x, particles[j].y, particles[j].z);
    };
    std::vector<uint32_t> order(size);
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(),
                     [&](uint32_t a, uint32_t b) { return cell_of(a) < cell_of(b); });
    std::vector<Particle> sorted;
    std::vector<uint32_t> offsets(list.offsets.size());
    std::vector<float> masses(list.masses.size());
    for (const uint32_t j : order) {
        sorted.push_back(particles[j]);
        ++offsets[cell_of(j) + 1];
        masses[cell_of(j)] += particles[j].mass;
    }
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    expect("particles", list.particles, sorted);
    expect("order", list.order, order);
    expect("offsets", list.offsets, offsets);
    expect("masses", list.masses, masses);
    std::printf("%zu particles in %zu cells, the heaviest of mass %g", size, masses.size(),
                *std::max_element(masses.begin(), masses.end()));
}

}  // namespace

int main(int argc, char** argv) { return run_example(argc, argv, job); }
