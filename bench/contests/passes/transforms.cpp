// Expressions, which libpar gets as text at run time, against the same formula compiled into one loop.
#include <cmath>
#include <execution>

#include "arrays.h"
#include "tuned_loops.h"
#ifdef PAR_HAS_THRUST
#include <thrust/transform.h>

#include "thrust_peers.h"
#endif

namespace bench {
namespace {

template <class T, class Formula, class... Inputs>
void on_one_thread(const Formula& formula, size_t size, T* out, const Inputs*... in) {
#pragma omp simd
    for (size_t j = 0; j < size; ++j) out[j] = formula(in[j]...);
}

template <class T, class Formula, class... Inputs>
void on_all_threads(const Formula& formula, size_t size, T* out, const Inputs*... in) {
#pragma omp parallel for simd
    for (size_t j = 0; j < size; ++j) out[j] = formula(in[j]...);
}

template <class T, class Formula, class... Inputs>
bool holds_results(const Formula& formula, size_t size, const T* out, const Inputs*... in) {
    size_t faults = 0;
    for (size_t j = 0; j < size; ++j) faults += out[j] != formula(in[j]...) ? 1 : 0;
    return faults == 0;
}

// kInputs is 0, 1, ... for the formula's arguments.
template <class T, size_t... kInputs, class Formula>
Contest transform(size_t size, T (*number)(uint64_t), const char* text, Formula formula) {
    const auto d = std::make_shared<PassArrays<T>>(size, sizeof...(kInputs), size, number);
    Contest contest = contest_on(d);
    contest.is_right = [=] { return holds_results(formula, size, d->out(), d->in(kInputs)...); };
    contest.libpar = [d, op = parse(text)](par_context* context) {
        const std::array in{d->in_array(kInputs)...};
        return par_transform(context, in.data(), in.size(), d->out_array(), op.get());
    };
    contest.peers = {{"vector loop", [=] { on_one_thread(formula, size, d->out(), d->in(kInputs)...); },
                      Role::kSerialPeer},
                     {"OpenMP loop", [=] { on_all_threads(formula, size, d->out(), d->in(kInputs)...); }}};
    // Their transforms take no more inputs.
    if constexpr (sizeof...(kInputs) <= 2) {
        const auto with = [=](const auto& function, auto... policy) {
            if constexpr (sizeof...(kInputs) == 1) {
                function(policy..., d->in(), d->end(), d->out(), formula);
            } else {
                function(policy..., d->in(), d->end(), d->in(1), d->out(), formula);
            }
        };
        const auto std_transform = [](auto... arguments) { std::transform(arguments...); };
        contest.peers.push_back({"std, serial", [=] { with(std_transform); }, Role::kSerialPeer});
        contest.peers.push_back({"std, parallel", [=] { with(std_transform, std::execution::par_unseq); }});
#ifdef PAR_HAS_THRUST
        add_thrust_peers(contest, [=](auto policy) {
            with([](auto... arguments) { thrust::transform(arguments...); }, policy);
        });
#endif
    }
    return contest;
}

Contest sum_of_two(size_t size) {
    return transform<float, 0, 1>(size, small_number<float>, "(x, y) => x + y",
                                  [](float x, float y) { return x + y; });
}

Contest axpy(size_t size) {
    return transform<float, 0, 1>(size, small_number<float>, "(x, y) => 2.5f * x + y",
                                  [](float x, float y) { return 2.5F * x + y; });
}

Contest sum_of_products(size_t size) {
    return transform<float, 0, 1, 2, 3>(size, small_number<float>, "(a, b, c, d) => a * b + c * d",
                                        [](float a, float b, float c, float d) { return a * b + c * d; });
}

Contest bit_field(size_t size) {
    return transform<uint32_t, 0>(size, uniform_from<uint32_t>, "(x) => (x >> 7 & 0xfffu) + 1u",
                                  [](uint32_t x) { return (x >> 7 & 0xfffU) + 1U; });
}

// 30 operations: 14 for each coordinate, and 2 to join them.
Contest morton_code(size_t size) {
    const auto spread = [](uint32_t bits) {
        bits = bits >> 4 & 0xffffU;
        bits = (bits | bits << 8) & 0x00ff00ffU;
        bits = (bits | bits << 4) & 0x0f0f0f0fU;
        bits = (bits | bits << 2) & 0x33333333U;
        return (bits | bits << 1) & 0x55555555U;
    };
    const char* text = R"((x, y) =>
        a = x >> 4 & 0xffffu;           b = (a | a << 8) & 0x00ff00ffu; c = (b | b << 4) & 0x0f0f0f0fu;
        d = (c | c << 2) & 0x33333333u; e = (d | d << 1) & 0x55555555u;
        p = y >> 4 & 0xffffu;           q = (p | p << 8) & 0x00ff00ffu; r = (q | q << 4) & 0x0f0f0f0fu;
        s = (r | r << 2) & 0x33333333u; t = (s | s << 1) & 0x55555555u;
        e | t << 1)";
    return transform<uint32_t, 0, 1>(size, uniform_from<uint32_t>, text,
                                     [=](uint32_t x, uint32_t y) { return spread(x) | spread(y) << 1; });
}

// 30 operations, which the peers may fuse into 15.
Contest polynomial(size_t size) {
    constexpr int kDegree = 15;
    std::string sum = std::string(kDegree, '(') + "17.0f";
    for (int power = kDegree; power > 0; --power) sum += ") * x + " + std::to_string(power) + ".0f";
    return transform<float, 0>(size, small_number<float>, ("(x) => " + sum).c_str(), [](float x) {
        float value = 17;
#pragma GCC unroll 15
        for (int power = kDegree; power > 0; --power) value = value * x + static_cast<float>(power);
        return value;
    });
}

// Its types have three widths.
Contest mixed_types(size_t size) {
    return transform<uint32_t, 0>(
        size, uniform_from<uint32_t>,
        "(x) => i32(0.25 * u8(x) + 0.5 * u8(x >> 8) + (u8(x >> 16) > 99 ? 0.125 : 2.0) * u8(x >> 24))",
        [](uint32_t x) {
            const auto byte = [&](int shift) { return static_cast<uint8_t>(x >> shift); };
            return static_cast<uint32_t>(static_cast<int32_t>(0.25 * byte(0) + 0.5 * byte(8) +
                                                              (byte(16) > 99 ? 0.125 : 2.0) * byte(24)));
        });
}

Contest division(size_t size) {
    return transform<int64_t, 0>(size, uniform_from<int64_t>, "(x) => x % 16 + x / 1000",
                                 [](int64_t x) { return x % 16 + x / 1000; });
}

// The arguments are from 1/16 to 16. Both sides are checked against the C library's scalar function.
template <tuned::Function kFunction, class T>
Contest function(size_t size) {
    static constexpr auto kWhich = static_cast<size_t>(kFunction);
    const auto d = std::make_shared<PassArrays<T>>(
        size, 1, size, [](uint64_t bits) { return 16 * uniform_from<T>(bits) + T{0.0625}; });
    Contest contest = contest_on(d);
    contest.is_right = [=] {
        constexpr size_t kCheckedStep = 61;
        for (size_t j = (size - 1) % kCheckedStep; j < size; j += kCheckedStep) {
            const T x = d->in()[j];
            const T wanted = std::array{std::exp(x), std::log(x), std::sin(x)}[kWhich];
            if (!(std::fabs(d->out()[j] - wanted) <=
                  5 * std::numeric_limits<T>::epsilon() * std::fabs(wanted)))
                return false;
        }
        return true;
    };
    contest.libpar = [d, op = parse(std::array{"(x) => exp(x)", "(x) => log(x)", "(x) => sin(x)"}[kWhich])](
                         par_context* context) {
        const par_array in = d->in_array();
        return par_transform(context, &in, 1, d->out_array(), op.get());
    };
    contest.peers = {{"libmvec", [=] { tuned::apply<kFunction, T>({d->in(), size}, d->out()); }}};
    return contest;
}

}  // namespace

std::vector<Entry> transform_contests() {
    using enum tuned::Function;
    return {{"x+y f32", sum_of_two},
            {"a*x+y f32", axpy},
            {"a*b+c*d f32", sum_of_products},
            {"bit field u32", bit_field},
            {"Morton code u32", morton_code},
            {"polynomial f32", polynomial},
            {"u8 and f64", mixed_types},
            {"division i64", division},
            {"exp f32", function<kExp, float>},
            {"log f32", function<kLog, float>},
            {"sin f32", function<kSin, float>},
            {"exp f64", function<kExp, double>},
            {"log f64", function<kLog, double>},
            {"sin f64", function<kSin, double>}};
}

}  // namespace bench
