/* Sorts an array of particle structs into a grid of unit cells, and adds up each cell's mass.
 *
 *     cell_list [PARTICLES] */
#include "example.h"

typedef struct {
    float x, y, z;
    float mass;
} particle;

typedef struct {
    uint32_t nx, ny, nz;
} grid;

/* Cell c holds the particles from offsets[c] up to offsets[c + 1]. Particle j came from order[j]. */
typedef struct {
    par_array particles, order, offsets, masses;
} cell_list;

static cell_list build_cell_list(par_array particles, grid box) {
    const size_t size = particles.size;
    const size_t cell_count = (size_t)box.nx * box.ny * box.nz;
    const cell_list list = {.particles = allocate(size, particles.type),
                            .order = allocate(size, PAR_U32),
                            .offsets = allocate(cell_count + 1, PAR_U32),
                            .masses = allocate(cell_count, PAR_F32)};

    /* The coordinates are read where they lie in the structs. */
    const par_array position[] = {par_field(particles, offsetof(particle, x), PAR_F32),
                                  par_field(particles, offsetof(particle, y), PAR_F32),
                                  par_field(particles, offsetof(particle, z), PAR_F32)};
    const par_op* cell_of = expression("(x, y, z, nx, ny) => (u32(z) * ny + u32(y)) * nx + u32(x)");
    cell_of = with_value(with_value(cell_of, &box.ny, PAR_U32), &box.nx, PAR_U32);
    const par_array cells = allocate(size, PAR_U32);
    check(par_transform(NULL, position, 3, cells, cell_of));

    check(par_sequence(NULL, list.order, NULL, NULL));
    check(par_sort_by_key(NULL, cells, list.order, PAR_ASCENDING));
    check(par_gather(NULL, particles, list.order, list.particles));

    /* A search finds where each cell starts, an empty one too. */
    const par_array every_cell = allocate(cell_count + 1, PAR_U32);
    check(par_sequence(NULL, every_cell, NULL, NULL));
    check(par_lower_bound(NULL, cells, every_cell, list.offsets, PAR_ASCENDING));

    const par_array mass = par_field(list.particles, offsetof(particle, mass), PAR_F32);
    check(par_segmented_reduce(NULL, mass, list.offsets, list.masses, PAR_SUM, NULL));
    return list;
}

typedef struct {
    const uint32_t *order, *offsets;
    const float* masses;
} results;

static size_t serial_cell_of(particle p, grid box) {
    return ((size_t)p.z * box.ny + (size_t)p.y) * box.nx + (size_t)p.x;
}

/* Compares libpar's list with a counting sort's. */
static results run(const particle* particles, size_t size, grid box) {
    const cell_list list = build_cell_list(upload(particles, size, PAR_RECORD(sizeof(particle))), box);

    const size_t cell_count = (size_t)box.nx * box.ny * box.nz;
    particle* sorted = host_zeros(size, sizeof *sorted);
    uint32_t* order = host_zeros(size, sizeof *order);
    uint32_t* offsets = host_zeros(cell_count + 1, sizeof *offsets);
    uint32_t* filled = host_zeros(cell_count, sizeof *filled);
    float* masses = host_zeros(cell_count, sizeof *masses);
    for (size_t j = 0; j < size; ++j) ++offsets[serial_cell_of(particles[j], box) + 1];
    for (size_t cell = 0; cell < cell_count; ++cell) offsets[cell + 1] += offsets[cell];
    for (size_t j = 0; j < size; ++j) {
        const size_t cell = serial_cell_of(particles[j], box);
        const size_t place = offsets[cell] + filled[cell]++;
        sorted[place] = particles[j];
        order[place] = (uint32_t)j;
        masses[cell] += particles[j].mass;
    }
    expect("particles", list.particles, sorted, size);
    return (results){expect("order", list.order, order, size),
                     expect("offsets", list.offsets, offsets, cell_count + 1),
                     expect("masses", list.masses, masses, cell_count)};
}

static float random_coordinate(uint32_t cells) { return (float)random_below((size_t)cells * 1024) / 1024; }

int main(int argc, char** argv) {
    const size_t size = size_argument(argc, argv, 1000000, 1000000000);

    const particle few[] = {
        {2.5F, 0, 0, 1}, {0.5F, 0, 0, 1}, {2.1F, 0, 0, 1}, {0.9F, 0, 0, 1}, {3.0F, 0, 0, 1}};
    const results small = run(few, 5, (grid){4, 1, 1});
    print_list("5 particles in 4 cells: order ", small.order, 5);
    print_list(", offsets ", small.offsets, 5);
    puts("");

    /* About four particles to a cell. Masses are whole, so any order of adding them gives the same sum. */
    uint32_t side = 1;
    while ((size_t)side * side * side * 4 < size) ++side;
    particle* particles = host_zeros(size, sizeof *particles);
    for (size_t j = 0; j < size; ++j) {
        particles[j].x = random_coordinate(side);
        particles[j].y = random_coordinate(side);
        particles[j].z = random_coordinate(side);
        particles[j].mass = (float)(1 + random_below(16));
    }
    const results large = run(particles, size, (grid){side, side, side});

    const size_t cell_count = (size_t)side * side * side;
    float heaviest = 0;
    for (size_t cell = 0; cell < cell_count; ++cell) {
        if (large.masses[cell] > heaviest) heaviest = large.masses[cell];
    }
    printf("%zu particles in %zu cells, the heaviest of mass %g: right on %s\n", size, cell_count, heaviest,
           par_last_backend());
    free_everything();
    return 0;
}
