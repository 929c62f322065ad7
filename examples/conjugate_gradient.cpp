// Solves A x = b by conjugate gradients, for a sparse symmetric matrix. An iteration is three kernels, and
// the dot products are reductions beside their stores. So it takes the same steps, to the bit, on every
// backend.
#include <cmath>

#include "example.hpp"

namespace {

struct Matrix {
    std::vector<uint64_t> starts{0};
    std::vector<uint32_t> columns;
    std::vector<double> values;
};

// This is one implicit step of the heat equation, on a square grid whose last row may be short.
Matrix heat_step(size_t size) {
    size_t side = 1;
    while (side * side < size) ++side;
    Matrix a;
    for (size_t row = 0; row < size; ++row) {
        const auto add = [&](bool exists, size_t column, double value) {
            if (!exists) return;
            a.columns.push_back(static_cast<uint32_t>(column));
            a.values.push_back(value);
        };
        add(row >= side, row - side, -1);
        add(row % side != 0, row - 1, -1);
        add(true, row, 5);
        add((row + 1) % side != 0 && row + 1 < size, row + 1, -1);
        add(row + side < size, row + side, -1);
        a.starts.push_back(a.values.size());
    }
    return a;
}

double serial_residual(const Matrix& a, const std::vector<double>& x, const std::vector<double>& b) {
    double worst = 0;
    for (size_t row = 0; row < b.size(); ++row) {
        double left = b[row];
        for (uint64_t k = a.starts[row]; k < a.starts[row + 1]; ++k) left -= a.values[k] * x[a.columns[k]];
        if (!(std::abs(left) <= worst)) worst = std::abs(left);
    }
    return worst;
}

void solve(size_t size) {
    constexpr double kTolerance = 1e-9;
    constexpr int kMostIterations = 200;
    const Matrix matrix = heat_step(size);
    std::vector<double> b(size);
    for (double& value : b) value = 1 + random_below(100);

    const par::vector<uint64_t> starts = matrix.starts;
    const par::vector<uint32_t> columns = matrix.columns;
    const par::vector<double> values = matrix.values;
    par::vector<double> solution(size);
    par::vector<double> residual = b;
    par::vector<double> direction = b;
    par::vector<double> product(size);

    const auto s = par::indexed(starts);
    const auto c = par::indexed(columns);
    const auto a = par::indexed(values);
    const auto x = par::writable(solution);
    const auto r = par::writable(residual);
    const auto p = par::writable(direction);
    const auto q = par::writable(product);
    const par::indices rows(size);

    double rr = par::forall(
        rows, [=](auto i) { return r[i] * r[i]; }, std::plus<>());
    int iterations = 0;
    for (; rr > kTolerance * kTolerance && iterations < kMostIterations; ++iterations) {
        const auto multiply = [=](auto i) {
            q[i] = par::loop(s[i], s[i + 1], 0.0, [&](auto sum, auto k) { return sum + a[k] * p[c[k]]; });
            return p[i] * q[i];
        };
        const double alpha = rr / par::forall(rows, multiply, std::plus<>());
        const auto step = [=](auto i) {
            x[i] += alpha * p[i];
            r[i] -= alpha * q[i];
            return r[i] * r[i];
        };
        const double old_rr = std::exchange(rr, par::forall(rows, step, std::plus<>()));
        par::forall(rows, [=, beta = rr / old_rr](auto i) { p[i] = r[i] + beta * p[i]; });
    }
    if (!(serial_residual(matrix, solution.to_host(), b) < 10 * kTolerance))
        throw std::runtime_error("the solution does not solve the system");
    std::printf("%zu unknowns in %d iterations, with a squared residual of %a", size, iterations, rr);
}

}  // namespace

int main(int argc, char** argv) { return run_example(argc, argv, solve); }
