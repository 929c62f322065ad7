#include <par/par.hpp>

float job(par::vector<float>& x, par::vector<float>& y, float a) {
    par::sort(x);
    par::inclusive_scan(x, y);
    par::transform(x, y, y, [a](auto u, auto v) { return a * u + v; });
    return par::reduce(y, 0.0F);
}
