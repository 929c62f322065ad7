/* Lets heat spread through a block whose surroundings stay at 0. The stencil is written once, and runs on a
 * grid in C's layout and on one in Fortran's.
 *
 *     stencil [POINTS ALONG THE SHORTEST SIDE] */
#include "example.h"

enum { STEPS = 10 };

static par_array simulate(const size_t extents[3], par_layout layout) {
    const par_op* start = expression("() => (7 * i0 + 3 * i1 + i2) % 100");
    /* The block conducts best along its first dimension. A read outside the grid gives 0. */
    const par_op* step = expression(
        "(u) => here = u[i0, i1, i2];"
        "       here + 0.2f * (u[i0 - 1, i1, i2] + u[i0 + 1, i1, i2] - 2 * here)"
        "            + 0.1f * (u[i0, i1 - 1, i2] + u[i0, i1 + 1, i2] - 2 * here)"
        "            + 0.05f * (u[i0, i1, i2 - 1] + u[i0, i1, i2 + 1] - 2 * here)");

    const size_t size = extents[0] * extents[1] * extents[2];
    const par_array u[] = {allocate(size, PAR_F32), allocate(size, PAR_F32)};
    check(par_transform_shaped(NULL, extents, 3, layout, NULL, 0, u[0], start));
    for (int t = 0; t < STEPS; ++t)
        check(par_transform_shaped(NULL, extents, 3, layout, &u[t % 2], 1, u[(t + 1) % 2], step));
    return u[STEPS % 2];
}

/* The serial version has a border of zeros round its grid. */
static size_t bordered(const size_t n[3], size_t i0, size_t i1, size_t i2) {
    return ((i0 + 1) * (n[1] + 2) + i1 + 1) * (n[2] + 2) + i2 + 1;
}

static const float* simulate_serially(const size_t n[3]) {
    const size_t line = n[2] + 2, plane = (n[1] + 2) * line, size = (n[0] + 2) * plane;
    float* grids[] = {host_zeros(size, sizeof(float)), host_zeros(size, sizeof(float))};
    for (int t = 0; t <= STEPS; ++t) {
        const float* u = grids[(t + 1) % 2];
        for (size_t i0 = 0; i0 < n[0]; ++i0) {
            for (size_t i1 = 0; i1 < n[1]; ++i1) {
                for (size_t i2 = 0; i2 < n[2]; ++i2) {
                    const size_t j = bordered(n, i0, i1, i2);
                    grids[t % 2][j] = t == 0 ? (float)((7 * i0 + 3 * i1 + i2) % 100)
                                             : u[j] + 0.2F * (u[j - plane] + u[j + plane] - 2 * u[j]) +
                                                   0.1F * (u[j - line] + u[j + line] - 2 * u[j]) +
                                                   0.05F * (u[j - 1] + u[j + 1] - 2 * u[j]);
                }
            }
        }
    }
    return grids[STEPS % 2];
}

/* Not to the last bit, since a C compiler may fuse the serial version's multiplies and adds. */
static void expect_near(const char* layout, float found, float serial, size_t i0, size_t i1, size_t i2) {
    if (found - serial < 1e-3F && serial - found < 1e-3F) return;
    fprintf(stderr, "u[%zu, %zu, %zu] is %g in the %s layout, but %g in the serial version\n", i0, i1, i2,
            found, layout, serial);
    exit(1);
}

int main(int argc, char** argv) {
    const size_t side = size_argument(argc, argv, 100, 1000);
    const size_t n[] = {side, side + 3, side + 7};
    const float* right = download(simulate(n, PAR_LAYOUT_RIGHT));
    const float* left = download(simulate(n, PAR_LAYOUT_LEFT));

    const float* serial = simulate_serially(n);
    double heat = 0;
    for (size_t i0 = 0; i0 < n[0]; ++i0) {
        for (size_t i1 = 0; i1 < n[1]; ++i1) {
            for (size_t i2 = 0; i2 < n[2]; ++i2) {
                const float in_c = right[(i0 * n[1] + i1) * n[2] + i2];
                const float in_fortran = left[(i2 * n[1] + i1) * n[0] + i0];
                expect_near("right", in_c, serial[bordered(n, i0, i1, i2)], i0, i1, i2);
                expect_near("left", in_fortran, serial[bordered(n, i0, i1, i2)], i0, i1, i2);
                heat += in_c;
            }
        }
    }
    printf("%zu x %zu x %zu points in both layouts, with heat %.6g after %d steps: right on %s\n", n[0], n[1],
           n[2], heat, STEPS, par_last_backend());
    free_everything();
    return 0;
}
