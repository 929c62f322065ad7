#include "conformance/maps.h"

namespace conformance {
namespace {

using Columns = std::vector<Column>;
using Use = MapInput::Use;

template <class T>
T at_or_zero(const Column& column, int64_t index) {
    return index >= 0 && static_cast<size_t>(index) < column.size ? column.get<T>(index) : T{0};
}

// `element(inputs, index)` is the reference.
template <class Element>
Map expression(const std::string& text, const Columns& bound, std::vector<MapInput> inputs, par_type out_type,
               Element element) {
    return {text, parse(text, bound), std::move(inputs), out_type, [=](const Columns& in, size_t size) {
                return tabulate(size, [&](size_t j) { return element(in, static_cast<int64_t>(j)); });
            }};
}

Map shifted_read(int64_t shift) {
    Map map = expression(
        "(x, shift) => x[i - shift]", {Column::of<int64_t>({shift})},
        {{PAR_U8, Pattern::kRandomBits, Use::kOnlyIndexed}}, PAR_U8, [=](const Columns& in, int64_t i) {
            return at_or_zero<uint8_t>(in[0], static_cast<int64_t>(i - static_cast<uint64_t>(shift)));
        });
    map.name += " with shift " + std::to_string(shift);
    return map;
}

struct Particle {
    std::array<uint8_t, 6> bytes;
};

// Has the element's index in it, so that a wrong `first` shows.
Map particle_callback() {
    const auto element = [](Particle particle, int16_t step, size_t index) {
        particle.bytes.at(index % 6) += static_cast<uint8_t>(step);
        return particle;
    };
    const par_map_fn callback = [](void* /*user*/, const void* const* in, void* out, size_t first,
                                   size_t count) -> int32_t {
        for (size_t j = 0; j < count; ++j) {
            static_cast<Particle*>(out)[j] = decltype(element)()(
                static_cast<const Particle*>(in[0])[j], static_cast<const int16_t*>(in[1])[j], first + j);
        }
        return count == 0 ? 1 : 0;
    };
    const std::array<par_type, 2> types{type_of<Particle>(), PAR_I16};
    par_op* op = nullptr;
    return {"a callback over records",
            own(par_op_map_callback(callback, nullptr, types.data(), types.size(), types[0], &op), op),
            {{types[0], Pattern::kRandomBits}, {types[1], Pattern::kRandomBits}},
            types[0],
            [=](const Columns& in, size_t size) {
                return tabulate(size, [&](size_t j) {
                    return element(in[0].get<Particle>(j), in[1].get<int16_t>(j), j);
                });
            },
            {},
            true};
}

Map converted_callback() {
    const par_map_fn callback = [](void* /*user*/, const void* const* /*in*/, void* out, size_t first,
                                   size_t count) -> int32_t {
        for (size_t j = 0; j < count; ++j) static_cast<int16_t*>(out)[j] = static_cast<int16_t>(first + j);
        return 0;
    };
    par_op* op = nullptr;
    return {"a callback that gives i16",
            own(par_op_map_callback(callback, nullptr, nullptr, 0, PAR_I16, &op), op),
            {},
            PAR_I64,
            [](const Columns& /*in*/, size_t size) {
                return tabulate(size, [](size_t j) { return static_cast<int16_t>(j); });
            },
            {},
            true};
}

}  // namespace

std::vector<Map> structural_maps() {
    const MapInput floats{PAR_F32, Pattern::kNormal};
    return {
        expression(
            "(x, y, a) => a * x + y", {Column::of<float>({1.1F})}, {floats, floats}, PAR_F32,
            [](const Columns& in, int64_t i) { return 1.1F * in[0].get<float>(i) + in[1].get<float>(i); }),
        expression("(x) => t = x * x; t + t", {}, {{PAR_I16, Pattern::kRandomBits}}, PAR_U32,
                   [](const Columns& in, int64_t i) {
                       return 2U * static_cast<uint32_t>(in[0].get<int16_t>(i) * in[0].get<int16_t>(i));
                   }),
        expression("() => i * i", {}, {}, PAR_I64, [](const Columns& /*in*/, int64_t i) { return i * i; }),
        expression("(a, b) => a * 2 + b", {Column::of<uint8_t>({200}), Column::of<double>({0.5})}, {},
                   PAR_F64, [](const Columns& /*in*/, int64_t /*i*/) { return 400.5; }),
        expression("(x) => x[i + 1] - x", {}, {{PAR_I32, Pattern::kNormal, Use::kByValueAndIndexed}}, PAR_I32,
                   [](const Columns& in, int64_t i) {
                       return at_or_zero<int32_t>(in[0], i + 1) - in[0].get<int32_t>(i);
                   }),
        expression(
            "(at, table) => table[at] + table[3]", {},
            {{PAR_I64, Pattern::kOutliers}, {PAR_U64, Pattern::kRandomBits, Use::kOnlyIndexed}}, PAR_U64,
            [](const Columns& in, int64_t i) {
                return at_or_zero<uint64_t>(in[1], in[0].get<int64_t>(i)) + at_or_zero<uint64_t>(in[1], 3);
            }),
        expression("(x) => k = i + 2; x[k] * k", {}, {{PAR_I8, Pattern::kRandomBits, Use::kOnlyIndexed}},
                   PAR_I64,
                   [](const Columns& in, int64_t i) { return at_or_zero<int8_t>(in[0], i + 2) * (i + 2); }),
        expression("(x, y) => x < y ? x : y / 2", {},
                   {{PAR_I32, Pattern::kNormal}, {PAR_F64, Pattern::kNormal}}, PAR_F32,
                   [](const Columns& in, int64_t i) {
                       return in[0].get<int32_t>(i) < in[1].get<double>(i) ? in[0].get<int32_t>(i)
                                                                           : in[1].get<double>(i) / 2;
                   }),
        shifted_read(70),
        shifted_read(INT64_MIN + 40),
        particle_callback(),
        converted_callback(),
    };
}

}  // namespace conformance
