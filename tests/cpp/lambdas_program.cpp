// Runs traced lambdas on the default context, checks each against plain C++, and prints a hash of its
// results.
#include <cstdio>
#include <par/par.hpp>

namespace {

constexpr size_t kSize = 10'007;

template <class T>
void report(const char* name, const std::vector<T>& found, const std::vector<T>& expected) {
    const std::string_view bytes(reinterpret_cast<const char*>(found.data()), found.size() * sizeof(T));
    std::printf("%s: %s %zx on %s\n", name, found == expected ? "right" : "WRONG",
                std::hash<std::string_view>()(bytes), par::last_backend().c_str());
}

template <class A, class B, class F>
void check_transform(const char* name, const std::vector<A>& a, const std::vector<B>& b, F function) {
    std::vector<decltype(function(a[0], b[0]))> expected(kSize);
    for (size_t j = 0; j < kSize; ++j) expected[j] = function(a[j], b[j]);
    par::vector<typename decltype(expected)::value_type> out(kSize, par::uninitialized);
    par::transform(par::vector(a), b, out, function);
    report(name, out.to_host(), expected);
}

void check_all() {
    std::vector<float> floats(kSize);
    std::vector<uint32_t> words(kSize);
    std::vector<int8_t> bytes(kSize);
    for (uint32_t j = 0; j < kSize; ++j) {
        words[j] = j * 2654435761U;
        floats[j] = static_cast<float>(words[j] >> 12) / 1000 - 500;
        bytes[j] = static_cast<int8_t>(words[j] >> 20);
    }

    for (const float a : {2.5F, -0.1F})
        check_transform("a * x + y", floats, bytes, [a](auto x, auto y) { return a * x + y; });
    check_transform("math", floats, bytes, [](auto x, auto y) {
        const auto root = par::sqrt(par::abs(x));
        return par::where(x > y, root / 3.0, par::floor(x) * par::clamp(y, -5.5F, 5)) + root;
    });
    check_transform("bits", words, bytes, [](auto x, auto y) {
        x ^= x >> 15;
        x *= 0x2c1b3c6dU;
        return par::cast<uint16_t>(x % 1000 + par::cast<uint32_t>(par::popcount(y) * par::countl_zero(x)));
    });

    std::vector<float> out(kSize);
    std::vector<float> expected(kSize);
    par::transform(par::indices(), par::indexed(floats), out, [](auto i, auto x) { return x[i + 1] - x[i]; });
    for (size_t j = 0; j < kSize; ++j) expected[j] = (j + 1 < kSize ? floats[j + 1] : 0) - floats[j];
    report("differences", out, expected);

    const auto last_odd = [](auto a, auto b) { return par::where(b & 1, b, a); };
    std::vector<uint32_t> scanned(kSize);
    std::vector<uint32_t> serial = words;
    par::inclusive_scan(words, scanned, last_odd);
    for (size_t j = 1; j < kSize; ++j) serial[j] = last_odd(serial[j - 1], words[j]);
    report("scan", scanned, serial);

    const auto squared = [](auto y) { return y * y; };
    int64_t sum = 0;
    for (const int8_t y : bytes) sum += squared(y);
    report<int64_t>("reduce", {par::transform_reduce(bytes, int64_t{0}, std::plus<>(), squared)}, {sum});
}

}  // namespace

int main() {
    check_all();
    const std::vector<int> one = {1};
    par::reduce(par::host, one);
    std::printf("par::host is %s\n", par::last_backend().c_str());
}
