// Expressions on grids, against loops over the rows.
#include <array>
#include <cmath>

#include "catalogue/columns.h"

namespace bench {
namespace {

using Extents = std::array<size_t, 3>;

// Rows outside the grid are read from `zeros`, so that the inner loop has no branch and is vectorised.
void laplacian(const float* in, float* out, Extents n, const float* zeros) {
#pragma omp parallel for collapse(2)
    for (size_t a = 0; a < n[0]; ++a) {
        for (size_t b = 0; b < n[1]; ++b) {
            const size_t start = (a * n[1] + b) * n[2];
            const float* row = in + start;
            const float* below = a > 0 ? row - n[1] * n[2] : zeros;
            const float* above = a + 1 < n[0] ? row + n[1] * n[2] : zeros;
            const float* before = b > 0 ? row - n[2] : zeros;
            const float* after = b + 1 < n[1] ? row + n[2] : zeros;
            const auto point = [&](size_t c, float left, float right) {
                out[start + c] = below[c] + above[c] + before[c] + after[c] + left + right - 6 * row[c];
            };
            const size_t last = n[2] - 1;
            point(0, 0, row[1]);
#pragma omp simd
            for (size_t c = 1; c < last; ++c) point(c, row[c - 1], row[c + 1]);
            point(last, row[last - 1], 0);
        }
    }
}

void average_of_five(const float* in, float* out, Extents n, const float* zeros) {
#pragma omp parallel for
    for (size_t a = 0; a < n[0]; ++a) {
        const float* row = in + a * n[1];
        const float* before = a > 0 ? row - n[1] : zeros;
        const float* after = a + 1 < n[0] ? row + n[1] : zeros;
        const auto point = [&](size_t b, float left, float right) {
            out[a * n[1] + b] = 0.2F * (row[b] + before[b] + after[b] + left + right);
        };
        const size_t last = n[1] - 1;
        point(0, 0, row[1]);
#pragma omp simd
        for (size_t b = 1; b < last; ++b) point(b, row[b - 1], row[b + 1]);
        point(last, row[last - 1], 0);
    }
}

void scale_columns(const float* in, float* out, Extents n, const float* /*zeros*/) {
#pragma omp parallel for
    for (size_t a = 0; a < n[0]; ++a) {
#pragma omp simd
        for (size_t b = 0; b < n[1]; ++b) out[a * n[1] + b] = in[a * n[1] + b] * in[b];
    }
}

// The grid is nearly a square or a cube, within a row or a plane of `size` points.
Contest on_grid(size_t size, size_t rank, const char* text, decltype(&laplacian) loop) {
    const size_t side =
        std::max<size_t>(2, static_cast<size_t>(rank == 2 ? std::sqrt(size) : std::cbrt(size)));
    const size_t slice = rank == 2 ? side : side * side;
    const Extents extents{std::max<size_t>(1, size / slice), side, side};
    const size_t points = extents[0] * slice;
    const auto d = job_with_outputs<float>(points, 0);
    const auto run = [=, zeros = std::vector<float>(side)](Floats& out) {
        loop(d->in.keys.data(), out.keys.data(), extents, zeros.data());
    };
    Contest contest = contest_on(
        d, [=](Random& random) { d->in.keys = small_numbers<float>(points, random); }, run);
    contest.peers = {{"OpenMP loop", [=] { run(d->out); }}};
    contest.libpar = [=, op = parse(text)](par_context* context) {
        const par_array in = view(d->in.keys);
        return par_transform_shaped(context, extents.data(), rank, PAR_LAYOUT_RIGHT, &in, 1,
                                    view(d->out.keys), op.get());
    };
    return contest;
}

}  // namespace

std::vector<Entry> grid_contests() {
    const auto entry = [](const char* name, size_t rank, const char* text, decltype(&laplacian) loop) {
        return Entry{name, [=](size_t size) { return on_grid(size, rank, text, loop); }};
    };
    return {entry("stencil f32, 5 points", 2,
                  "(u) => 0.2f * (u[i0, i1] + u[i0 - 1, i1] + u[i0 + 1, i1] + u[i0, i1 - 1] + u[i0, i1 + 1])",
                  average_of_five),
            entry("stencil f32, 7 points", 3,
                  "(u) => u[i0 - 1, i1, i2] + u[i0 + 1, i1, i2] + u[i0, i1 - 1, i2] + u[i0, i1 + 1, i2]"
                  "     + u[i0, i1, i2 - 1] + u[i0, i1, i2 + 1] - 6 * u[i0, i1, i2]",
                  laplacian),
            entry("matrix times a row f32", 2, "(u) => u * u[i1]", scale_columns)};
}

}  // namespace bench
