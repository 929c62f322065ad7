#include "conformance/shapes.h"

#include <algorithm>
#include <cmath>

#include "conformance/check_list.h"
#include "conformance/maps.h"
#include "conformance/reference.h"

namespace conformance {
namespace {

using Columns = std::vector<Column>;

// What an expression sees of one element. Dimensions past the rank have an extent of 1.
struct Point {
    int64_t i, i0, i1, i2, n0, n1, n2;
    par_layout layout;

    int64_t position(int64_t j0, int64_t j1, int64_t j2) const {
        return layout == PAR_LAYOUT_RIGHT ? (j0 * n1 + j1) * n2 + j2 : (j2 * n1 + j1) * n0 + j0;
    }

    template <class T>
    T read(const Column& column, int64_t j0, int64_t j1 = 0, int64_t j2 = 0) const {
        const bool is_inside = j0 >= 0 && j0 < n0 && j1 >= 0 && j1 < n1 && j2 >= 0 && j2 < n2;
        return is_inside ? column.get<T>(position(j0, j1, j2)) : T{0};
    }
};

struct ShapedMap {
    std::string text;
    Operator op;
    size_t rank;
    std::vector<MapInput> inputs;  // one that is only indexed is a short table here
    par_type out_type;
    std::function<void(const Columns& in, const Point& p, Column& out)> write;
};

// `element(in, point)` is the reference.
template <class Element>
ShapedMap shaped(const std::string& text, const Columns& bound, size_t rank, std::vector<MapInput> inputs,
                 Element element) {
    return {text,
            parse(text, bound),
            rank,
            std::move(inputs),
            type_of<decltype(element({}, {}))>(),
            [=](const Columns& in, const Point& p, Column& out) { out.set(p.i, element(in, p)); }};
}

constexpr auto kIndexed = MapInput::Use::kByValueAndIndexed;

// Its weights differ, so that swapped dimensions show.
ShapedMap seven_points() {
    return shaped(
        "(u, w) => w * u + (u[i0 - 1, i1, i2] - u[i0 + 1, i1, i2]) + 2 * (u[i0, i1 - 1, i2] - u[i0, i1 + 1, "
        "i2]) + "
        "3 * (u[i0, i1, i2 - 1] - u[i0, i1, i2 + 1])",
        {Column::of<float>({0.7F})}, 3, {{PAR_F32, Pattern::kNormal, kIndexed}},
        [](const Columns& in, const Point& p) {
            const auto u = [&](int d0, int d1, int d2) {
                return p.read<float>(in[0], p.i0 + d0, p.i1 + d1, p.i2 + d2);
            };
            return 0.7F * u(0, 0, 0) + (u(-1, 0, 0) - u(1, 0, 0)) + 2 * (u(0, -1, 0) - u(0, 1, 0)) +
                   3 * (u(0, 0, -1) - u(0, 0, 1));
        });
}

std::vector<ShapedMap> shaped_maps() {
    return {
        seven_points(),
        shaped(
            "(u) => u[i0 - 1] * n0 + i0", {}, 1, {{PAR_I16, Pattern::kRandomBits, kIndexed}},
            [](const Columns& in, const Point& p) { return p.read<int16_t>(in[0], p.i0 - 1) * p.n0 + p.i0; }),
        shaped("() => (i0 << 40) + (i1 << 20) + i * n0 - n1", {}, 2, {},
               [](const Columns& /*in*/, const Point& p) {
                   return (p.i0 << 40) + (p.i1 << 20) + p.i * p.n0 - p.n1;
               }),
        shaped("(u, far) => u[i0 - 1, i1 + 2] - u[i0 + far, i1 - far] + u[i1, i0]",
               {Column::of<int32_t>({40})}, 2, {{PAR_U8, Pattern::kRandomBits, kIndexed}},
               [](const Columns& in, const Point& p) {
                   const auto u = [&](int64_t j0, int64_t j1) { return p.read<uint8_t>(in[0], j0, j1); };
                   return u(p.i0 - 1, p.i1 + 2) - u(p.i0 + 40, p.i1 - 40) + u(p.i1, p.i0);
               }),
        shaped("(x) => x + i0 * n2 + 1000003 * i1 - i2 * n1 * 77 + n0", {}, 3, {{PAR_I64, Pattern::kNormal}},
               [](const Columns& in, const Point& p) {
                   return in[0].get<int64_t>(p.i) + p.i0 * p.n2 + 1000003 * p.i1 - p.i2 * p.n1 * 77 + p.n0;
               }),
        // The last read's position would wrap round to one that is in range.
        shaped(
            "(u, table) => u[n0 - 1 - i0, (i1 + 1) % n1, i2 * 2] + table[i2] + u[i0, i1 + (1ll << 62), i2]",
            {}, 3,
            {{PAR_F64, Pattern::kNormal, kIndexed}, {PAR_F64, Pattern::kNormal, MapInput::Use::kOnlyIndexed}},
            [](const Columns& in, const Point& p) {
                return p.read<double>(in[0], p.n0 - 1 - p.i0, (p.i1 + 1) % p.n1, p.i2 * 2) +
                       (static_cast<size_t>(p.i2) < in[1].size ? in[1].get<double>(p.i2) : 0);
            }),
    };
}

Trial shaped_trial(const ShapedMap& map, const std::array<size_t, 3>& extents, par_layout layout,
                   bool in_place, uint64_t seed) {
    constexpr size_t kTableSize = 5;
    const size_t size = extents[0] * extents[1] * extents[2];
    Trial trial;
    Columns in;
    for (const MapInput& input : map.inputs) {
        const size_t count = input.use == MapInput::Use::kOnlyIndexed ? kTableSize : size;
        in.push_back(generate(input.type, count, input.pattern, seed + in.size()));
        trial.arguments.push_back(packed_input("in[" + std::to_string(in.size() - 1) + "]", in.back()));
    }
    Column expected(map.out_type, size);
    const auto extent = [&](size_t k) { return static_cast<int64_t>(extents.at(k)); };
    Point p{.n0 = extent(0), .n1 = extent(1), .n2 = extent(2), .layout = layout};
    for (p.i0 = 0; p.i0 < p.n0; ++p.i0) {
        for (p.i1 = 0; p.i1 < p.n1; ++p.i1) {
            for (p.i2 = 0; p.i2 < p.n2; ++p.i2) {
                p.i = p.position(p.i0, p.i1, p.i2);
                map.write(in, p, expected);
            }
        }
    }
    if (in_place) {
        trial.arguments[0].after = std::move(expected);
    } else {
        trial.arguments.push_back(output("out", Layout::kPacked, std::move(expected)));
    }
    trial.call = [=](par_context* context, const Arrays& a) {
        return par_transform_shaped(context, extents.data(), map.rank, layout, a.data(), map.inputs.size(),
                                    in_place ? a.front() : a.back(), map.op.get());
    };
    return trial;
}

// One dimension is as long as the check's size allows, and the others are at most as given.
struct Proportions {
    size_t rank;
    size_t long_dimension;
    std::array<size_t, 3> most;

    std::string describe() const {
        std::string text;
        for (size_t k = 0; k < rank; ++k)
            text += (k == 0 ? "" : " x ") +
                    (k == long_dimension ? "the rest" : "up to " + std::to_string(most.at(k)));
        return text;
    }

    std::array<size_t, 3> extents(size_t size) const {
        std::array<size_t, 3> result{1, 1, 1};
        const auto root =
            static_cast<size_t>(std::pow(static_cast<double>(size), 1 / static_cast<double>(rank)));
        for (size_t k = 0; k < rank; ++k) {
            if (k != long_dimension) result.at(k) = std::min(most.at(k), root + 1);
        }
        const size_t others = result[0] * result[1] * result[2];
        result.at(long_dimension) = (size + others - 1) / others;
        return result;
    }
};

}  // namespace

Trial stencil_trial(const std::array<size_t, 3>& extents, par_layout layout) {
    return shaped_trial(seven_points(), extents, layout, false, 1);
}

std::vector<Check> shape_checks() {
    CheckList list;
    Deck<size_t> widths(list.random, {1, 2, 3, 7, 32, 33, 1000, 1000});
    for (const par_layout layout : {PAR_LAYOUT_RIGHT, PAR_LAYOUT_LEFT}) {
        const std::string layout_name =
            layout == PAR_LAYOUT_RIGHT ? ", PAR_LAYOUT_RIGHT, " : ", PAR_LAYOUT_LEFT, ";
        const auto add = [&](const ShapedMap& map, size_t check_size) {
            const Proportions shape{
                map.rank, list.random.below(map.rank), {widths.draw(), widths.draw(), widths.draw()}};
            const bool in_place =
                !map.inputs.empty() && map.inputs[0].use == MapInput::Use::kByValue && list.random.one_in(2);
            list.add("par_transform_shaped " + std::string(in_place ? "in place " : "") + "with " + map.text +
                         layout_name + shape.describe(),
                     check_size, [=](size_t size, uint64_t seed) {
                         return shaped_trial(map, shape.extents(size), layout, in_place, seed);
                     });
        };
        Deck<ShapedMap> maps(list.random, shaped_maps());
        for (const size_t size : swept_sizes(4)) add(maps.draw(), size);
        for (const ShapedMap& map : shaped_maps()) add(map, 150'001);
    }
    list.add("par_transform_shaped with a stencil, 131 x 67 x the rest", streamed_size(PAR_F32),
             CheckList::kOffset, [](size_t size, uint64_t /*seed*/) {
                 return stencil_trial(Proportions{3, 2, {131, 67}}.extents(size), PAR_LAYOUT_RIGHT);
             });
    return std::move(list.checks);
}

}  // namespace conformance
