// Transforms of views, and questions about all their elements.
#include <algorithm>

#include "conformance/halves.h"
#include "conformance/maps.h"
#include "conformance/view_cases.h"

namespace conformance {
namespace {

const Types kPair{PAR_I32, PAR_F32};

Trial transform_call(ViewTrial& t, const std::string& text, size_t out) {
    return t.calling([out, op = parse(text)](par_context* context, const Operands& a) {
        return par_transform(context, a.data(), 1, a[out], op.get());
    });
}

// Each result needs the other column, so in place neither may be written early.
Trial crossed_transform(ViewTrial& t, bool in_place) {
    const Table in = t.rows(kPair);
    const Table out{converted(in[1], PAR_I32), tabulate(t.size, [&](size_t j) {
                        return static_cast<float>(in[0].get<int32_t>(j)) + in[1].get<float>(j);
                    })};
    in_place ? t.updated("in", in, out) : t.input("in", in);
    if (!in_place) t.output("out", out);
    return transform_call(t, "(a, b) => (b, a + b)", in_place ? 0 : 1);
}

Trial shaped_transform(ViewTrial& t) {
    const std::array<size_t, 2> extents{t.size / 7 + 1, std::min<size_t>(t.size, 7)};
    const size_t size = extents[0] * extents[1];
    const Table in = generate(kPair, size, Pattern::kNormal, t.random.next());
    t.input("in", in);
    t.output(
        "out",
        {tabulate(size, [&](size_t j) { return j < extents[1] ? 0 : in[0].get<int32_t>(j - extents[1]); }),
         tabulate(size, [&](size_t j) { return in[1].get<float>(j) + static_cast<float>(j % extents[1]); })});
    return t.calling(
        [=, op = parse("(u, x) => (u[i0 - 1, i1], x + f32(i1))")](par_context* context, const Operands& a) {
            return par_transform_shaped(context, extents.data(), 2, PAR_LAYOUT_RIGHT, a.data(), 1, a[1],
                                        op.get());
        });
}

// The first 65,536 elements have every bit pattern.
Trial widening(ViewTrial& t) {
    Table in(2, tabulate(t.size, [](size_t j) { return static_cast<uint16_t>(j * 40'503); }));
    in[0].type = PAR_F16;
    in[1].type = PAR_BF16;
    t.input("in", in);
    t.output("out", converted(in, {PAR_F32, PAR_F32}), same_number);
    return transform_call(t, "(a, b) => (a, b)", 1);
}

// Most of the numbers are at or next to a tie in one of the formats.
Trial narrowing(ViewTrial& t) {
    Column in = tabulate(t.size, [&](size_t /*j*/) {
        const size_t dropped = t.random.pick(std::array<size_t, 5>{0, 12, 15, 19, 23});
        return static_cast<uint32_t>((t.random.next() << dropped) + t.random.below(3) - 1);
    });
    in.type = PAR_F32;
    overwrite(in, 0, generate(PAR_F32, t.size / 8, Pattern::kEdgeValues, t.random.next()));
    t.input("in", {in});
    t.output("out", converted({in, in, in}, {PAR_F16, PAR_BF16, PAR_BOOL}), same_number);
    return transform_call(t, "(x) => (x, x, x)", 1);
}

Trial adjacent_difference(ViewTrial& t, bool has_op, bool in_place) {
    const Table in = t.rows(kPair);
    const auto differences = [&]<class T>(const Column& column, T scale) {
        return tabulate(
            t.size, [&](size_t j) { return column.get<T>(j) - (j == 0 ? 0 : scale * column.get<T>(j - 1)); });
    };
    const Table out{differences(in[0], int32_t{has_op ? 2 : 1}), differences(in[1], has_op ? -1.0F : 1.0F)};
    in_place ? t.updated("in", in, out) : t.input("in", in);
    if (!in_place) t.output("out", out);
    const Operator op = has_op ? parse("(a, b, c, d) => (a - 2 * c, b + d)") : nullptr;
    return t.calling([=](par_context* context, const Operands& a) {
        return par_adjacent_difference(context, a[0], a[in_place ? 0 : 1], op.get());
    });
}

// The test gives `rare` for at most two elements. This returns the first of those, or else the size.
size_t add_tested(ViewTrial& t, bool has_test, bool rare) {
    Column flags = tabulate(t.size, [&](size_t /*j*/) { return rare ? 0 : 256; });
    size_t first = t.size;
    for (size_t left = t.size == 0 ? 0 : t.random.below(3); left > 0; --left) {
        const size_t position = t.random.one_in(3) ? t.size - 1 : t.random.below(t.size);
        flags.set(position, rare ? 256 : 0);
        first = std::min(first, position);
    }
    t.input("in", has_test ? Table{flags, converted(flags, PAR_F32)} : Table{flags});
    return first;
}

Operator test_or_null(bool has_test) { return has_test ? parse("(a, b) => a + b > 300") : nullptr; }

Trial find_if(ViewTrial& t, bool has_test) {
    const size_t first = add_tested(t, has_test, true);
    return t.calling([=, test = test_or_null(has_test)](par_context* context, const Operands& a) {
        size_t position = SIZE_MAX;
        const par_status status = par_find_if(context, a[0], test.get(), &position);
        require_answer(status, position, first);
        return status;
    });
}

Trial any_or_all(ViewTrial& t, bool is_any, bool has_test) {
    const bool expected = (add_tested(t, has_test, is_any) != t.size) == is_any;
    return t.calling([=, test = test_or_null(has_test)](par_context* context, const Operands& a) {
        int32_t answer = -1;
        const par_status status = (is_any ? par_any_of : par_all_of)(context, a[0], test.get(), &answer);
        require_answer(status, static_cast<size_t>(answer), expected ? 1 : 0);
        return status;
    });
}

}  // namespace

ViewCases view_map_cases() {
    return {
        {"par_transform to two columns", [](ViewTrial& t) { return crossed_transform(t, false); }},
        {"par_transform of two columns in place", [](ViewTrial& t) { return crossed_transform(t, true); }},
        {"par_transform_shaped to two columns", shaped_transform},
        {"par_transform of f16 and bf16", widening},
        {"par_transform to f16, bf16 and bool", narrowing},
        {"par_adjacent_difference", [](ViewTrial& t) { return adjacent_difference(t, false, false); }},
        {"par_adjacent_difference in place, with an expression",
         [](ViewTrial& t) { return adjacent_difference(t, true, true); }},
        {"par_find_if with a test", [](ViewTrial& t) { return find_if(t, true); }},
        {"par_find_if with no test", [](ViewTrial& t) { return find_if(t, false); }},
        {"par_any_of with a test", [](ViewTrial& t) { return any_or_all(t, true, true); }},
        {"par_all_of with no test", [](ViewTrial& t) { return any_or_all(t, false, false); }},
    };
}

}  // namespace conformance
