#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/transform.h>

float job(thrust::device_vector<float>& x, thrust::device_vector<float>& y, float a) {
    thrust::sort(x.begin(), x.end());
    thrust::inclusive_scan(x.begin(), x.end(), y.begin());
    thrust::transform(x.begin(), x.end(), y.begin(), y.begin(), [a](float u, float v) { return a * u + v; });
    return thrust::reduce(y.begin(), y.end(), 0.0F);
}
