// Statements, checked reads, and par_forall's arguments. The conformance suite has its results on each
// backend.
#include "support/catch.h"
#include "support/contexts.h"
#include "support/small_stack.h"
#include "support/views.h"

using conformance::parse;
using tests::view;
using tests::view_one;
using Ints = std::vector<int32_t>;

namespace {

const Ints kTable{10, 20, 30};

par_status forall(size_t size, const std::vector<par_array>& in, const std::vector<par_array>& out,
                  const std::string& body, const std::vector<par_reduction>& reductions = {},
                  par_context* context = nullptr) {
    par_op* op = nullptr;
    if (const par_status status = par_op_parse(body.c_str(), &op); status != PAR_OK) return status;
    return par_forall(context, &size, 1, PAR_LAYOUT_RIGHT, in.data(), in.size(), out.data(), out.size(),
                      conformance::own(PAR_OK, op).get(), reductions.data(), reductions.size());
}

// The body has kTable as x, and four zeros as y.
par_status run(const std::string& body, const Ints& y = Ints(4)) {
    return forall(y.size(), {view(kTable)}, {view(y)}, "(x, y) => " + body);
}

Ints stored_by(const std::string& body) {
    CAPTURE(body);
    Ints y(4);
    REQUIRE_OK(run(body, y));
    return y;
}

std::string repeat(const std::string& part, size_t count) {
    std::string text;
    while (count-- > 0) text += part;
    return text;
}

}  // namespace

TEST_CASE("statements mean what they do in C") {
    CHECK(stored_by("()") == Ints(4));
    CHECK(stored_by("y[i] = i") == Ints{0, 1, 2, 3});
    CHECK(stored_by("{ n = 1; n <<= i; n++; --n; y[i] += n; ++y[i]; }") == Ints{2, 3, 5, 9});
    CHECK(stored_by("if (i < 2) if (i == 0) y[i] = 1; else y[i] = 2;") == Ints{1, 2, 0, 0});
    CHECK(stored_by("if (y[i] == 0) { y[i] = 5; y[i]++; } else y[i] = 9;") == Ints{6, 6, 6, 6});
    CHECK(stored_by("n = 0; for (k = 0; k < 9; ++k) if (k == i) break; else n += 2; y[i] = n;") ==
          Ints{0, 2, 4, 6});
    CHECK(stored_by("a = 1; b = 2; for (k = 0; k < i; k++) { t = a; a = b; b = t; } y[i] = 10 * a + b;") ==
          Ints{12, 21, 12, 21});
    CHECK(stored_by("n = 0; for (i = 0; i < 3; ++i) n += x[i]; y[i] = n;") == Ints{60, 60, 60, 60});
    CHECK(stored_by("t = 1.0; if (i) { t = 3; y[i] = t / 2 * 2; }") == Ints{0, 3, 3, 3});
}

TEST_CASE("a loop's bounds are computed once, and by their values") {
    CHECK(stored_by("n = 2; for (k = 0; k < n; ++k) n++; y[i] = n;") == Ints{4, 4, 4, 4});
    CHECK(stored_by("for (k = -1; k < 1u; ++k) y[i]++;") == Ints{2, 2, 2, 2});
    CHECK(stored_by("for (k = 0; k < ~0ull; ++k) { if (k == i) break; y[i]++; }") == Ints{0, 1, 2, 3});
    CHECK(stored_by("for (k = 9223372036854775806; k < ~0ull; ++k) y[i]++;") == Ints{1, 1, 1, 1});
}

TEST_CASE("the new keywords and functions are still free as names") {
    const Ints out(3);
    const std::vector<par_array> in(4, view(kTable));
    REQUIRE_OK(par_transform(
        nullptr, in.data(), 4, view(out),
        parse("(if, for, break, bit_cast) => else = if + for; size = bit_cast < 20; break + else + size")
            .get()));
    CHECK(out == Ints{31, 60, 90});
    REQUIRE_OK(par_transform(nullptr, in.data(), 1, view(out), parse("(break) => break;").get()));
    CHECK(out == kTable);
}

TEST_CASE("a read out of range is a fault only where its value is used") {
    CHECK(stored_by("y[i] = i < 3 ? x[i] : -1;") == Ints{10, 20, 30, -1});
    CHECK(stored_by("v = x[i - 1]; y[i] = i == 0 || v > 10;") == Ints{1, 0, 1, 1});
    CHECK(stored_by("v = x[i]; if (i < size(x) && v == 20) y[i] = v;") == Ints{0, 20, 0, 0});
    CHECK(stored_by("unused = x[99]; y[i] = value_or(x[i], -1);") == Ints{10, 20, 30, -1});
    CHECK(stored_by("v = x[i]; for (k = i; k < 3; ++k) y[i] += v;") == Ints{30, 40, 30, 0});
    CHECK(stored_by("y[i] = i < 3 ? lower_bound(x, x[i]) : 7;") == Ints{0, 1, 2, 7});
    CHECK(stored_by("if (i < 3) { s = x[i]; for (k = 0; k < x[i] / 10; ++k) s++; y[i] = s; }") ==
          Ints{11, 22, 33, 0});
    for (const char* body :
         {"y[i] = x[i];", "if (x[i]) y[i] = 1;", "y[x[i] * 0] = 1;", "y[i] = i > 2 ? x[i] : 0;",
          "y[i] = lower_bound(x, x[i]);", "y[i] = value_or(x[x[i]], 0);", "atomic_add(y[0], x[i]);",
          "v = x[i]; if (i < 3) y[i] = v; y[i] = v;", "v = x[i]; for (k = i; k < 3; ++k) y[i] = v; y[i] = v;",
          "s = x[i]; for (k = 0; k < 2; ++k) s++; y[i] = s;", "for (k = 0; k < x[i]; ++k) y[i] = 1;",
          "if (i > 1) for (k = 0; k < x[i]; ++k) y[i] = 1;"}) {
        CAPTURE(body);
        CHECK_FAILS(run(body), PAR_ERROR_INDEX,
                    "par_forall: element 3 reads out of range: in[0] has 3 i32 elements");
    }
}

TEST_CASE("a place is off the grid if any of its indices is") {
    const std::array<size_t, 2> extents{2, 2};
    const Ints y(4);
    const par_array out = view(y);
    CHECK_FAILS(par_forall(nullptr, extents.data(), 2, PAR_LAYOUT_RIGHT, nullptr, 0, &out, 1,
                           parse("(y) => y[i0, i1 + 1] = 7;").get(), nullptr, 0),
                PAR_ERROR_INDEX, "element 1 stores out of range");
    CHECK(y == Ints{0, 7, 0, 7});
}

TEST_CASE("any map's checked reads are checked before the call changes its output") {
    const Ints at{2, 0, 3};
    const Ints out{1, 2, 3};
    const std::array in{view(kTable), view(at)};
    const conformance::Operator read = parse("(x, at) => checked(x[at])");
    CHECK_FAILS(par_transform(nullptr, in.data(), 2, view(out), read.get()), PAR_ERROR_INDEX,
                "par_transform: element 2 reads out of range: in[0] has 3 i32 elements");
    tests::Views views;
    const par_array mapped = views.map({in[0], in[1]}, read.get());
    CHECK_FAILS(par_inclusive_scan(nullptr, mapped, view(out), PAR_SUM, nullptr), PAR_ERROR_INDEX,
                "element 2 reads out of range");
    CHECK(out == Ints{1, 2, 3});
    // Nothing uses the element that is out of range.
    REQUIRE_OK(par_gather(nullptr, mapped, view(Ints{1, 0, 1}), view(out)));
    CHECK(out == Ints{10, 30, 10});
}

TEST_CASE("loops and searches fuse with views, even with a view that has the same loop") {
    tests::Views views;
    const conformance::Operator prefix =
        parse("(x, n) => s = 0; for (k = 0; k < i + 1; ++k) s += x[k]; s + 0 * n");
    const par_array sums = views.map({view(kTable), view(kTable)}, prefix.get());
    const Ints out(3);
    REQUIRE_OK(par_copy(nullptr, views.map({sums, view(kTable)}, prefix.get()), view(out)));
    CHECK(out == Ints{10, 40, 100});
    const std::array in{sums, view(kTable)};
    REQUIRE_OK(par_transform(nullptr, in.data(), 2, view(out),
                             parse("(sums, key) => 10 * size(sums) + upper_bound(sums, key)").get()));
    CHECK(out == Ints{31, 31, 32});
}

TEST_CASE("a mistake in a kernel is named, with its column") {
    const std::vector<std::pair<const char*, const char*>> mistakes{
        {"x[i] = 1;",
         "column 11 of \"(x, y) => x[i] = 1;\": \"x\" is an input, so nothing can be stored to it"},
        {"y[i] = y + 1;", "\"y\" is an output, so it is read and written with an index"},
        {"y[0.5] = 1;", "an index must be an integer"},
        {"s = 0; for (k = 0; k < 3; ++k) s += 0.5; y[i] = s;",
         "this name is i32 outside the block, and cannot hold the f64"},
        {"if (i) t = 1; y[i] = t;", "unknown name \"t\""},
        {"for (k = 0; k < 3; ++k) k = 2;", "counter cannot be assigned"},
        {"for (k = 0; k < 2.5; ++k) y[i] = 1;", "bounds must be integers"},
        {"for (k = 0; k <= 3; ++k) y[i] = 1;", "for (k = first; k < end; ++k)"},
        {"for (k = 0; k < 3 && i; ++k) y[i] = 1;", "for (k = first; k < end; ++k)"},
        {"for (k = 0; k < 3; k += 2) y[i] = 1;", "for (k = first; k < end; ++k)"},
        {"for (int k = 0; k < 3; ++k) y[i] = 1;", "for (k = first; k < end; ++k)"},
        {"while (i) y[i] = 1;", "for (k = first; k < end; ++k)"},
        {"if (i > 1) i = 0; y[i] = 1;", "i is the element's index"},
        {"break;", "break is not in a loop"},
        {"if (i) { y[i] = 1;", "expected a statement or }, but found the end"},
        {"y[i] = i ? atomic_add(y[0], 1) : 0;", "atomic_add must be a statement of its own"},
        {"t = y[i]; atomic_add(t, 1);", "must be an element, such as x[i]"},
        {"atomic_compare_exchange(y[i], 1);", "takes 3 arguments, not 2"},
        {"y[i] = bit_cast<f64>(x[i]);", "bit_cast needs types of one size, not i32 and f64"},
        {"y[i] = bit_cast(i);", "a type, as in bit_cast<u32>(x)"},
        {"y[i] = uniform(i);", "uniform needs a u32 or a u64, not i64"},
        {"y[i] = philox(0.5, i, 0);", "philox needs integers"},
        {"y[i] = size(3);", "expected an array's name"},
        {"y[i] = 1; 2", "has 1 result, not 0"}};
    for (const auto& [body, message] : mistakes) {
        CAPTURE(body);
        CHECK_FAILS(run(body), PAR_ERROR_EXPRESSION, message);
    }
    const std::vector<uint8_t> bytes(1);
    const std::vector<float> floats(1);
    CHECK_FAILS(forall(1, {}, {view(bytes)}, "(y) => atomic_add(y[0], 1);"), PAR_ERROR_EXPRESSION,
                "needs numbers of 32 or 64 bits, but \"y\" is u8");
    CHECK_FAILS(forall(1, {}, {view(floats)}, "(y) => atomic_or(y[0], 1);"), PAR_ERROR_EXPRESSION,
                "needs integers");
    const par_array in = view(floats);
    CHECK_FAILS(par_transform(nullptr, &in, 1, view(bytes), parse("(x) => x[0] = 1; 2").get()),
                PAR_ERROR_EXPRESSION, "only the body of par_forall can store");
}

TEST_CASE("the deepest statements work on a small stack, and deeper or larger ones are refused") {
    for (const auto& [open, close] :
         std::vector<std::pair<std::string, std::string>>{{"{", "}"},
                                                          {"if (i < 9) ", ""},
                                                          {"if (i > 9) n = 0; else ", ""},
                                                          {"for (k = 0; k < 1; ++k) {", "}"}}) {
        CAPTURE(open);
        CHECK_FAILS(run(repeat(open, 257) + "n = 1;" + repeat(close, 257)), PAR_ERROR_EXPRESSION,
                    "nested deeper than 256");
        CHECK_FAILS(run(repeat(open, 2000)), PAR_ERROR_EXPRESSION, "nested deeper than 256");
        const std::string deepest =
            "n = i; " + repeat(open, 256) + "n += 1;" + repeat(close, 256) + " y[i] = n;";
        const Ints y(4);
        par_status status = PAR_ERROR_INTERNAL;
        tests::run_on_small_stack([&, &deepest = deepest] { status = run(deepest, y); });
        CHECK(status == PAR_OK);
        CHECK(y == Ints{1, 2, 3, 4});
    }
    std::string names;
    for (size_t k = 0; k < 2000; ++k) names += 'v' + std::to_string(k) + "=i;";
    CHECK_FAILS(run(names + repeat("for(k=0;k<1;++k)", 250) + '{' + names + "}y[i]=1;"), PAR_ERROR_EXPRESSION,
                "more than 131072 operations");
    CHECK_FAILS(run("s=x[0]" + repeat("+x[i]", 3000) + ';' + repeat("if(i<1)y[0]=s;if(i<2)y[1]=s;", 1000)),
                PAR_ERROR_EXPRESSION, "under too many different conditions");
    CHECK_FAILS(run(repeat("y[i] = 1;", 8000)), PAR_ERROR_EXPRESSION, "longer than 65536 bytes");
}

TEST_CASE("a bad argument of par_forall is named, and changes nothing") {
    const Ints y(4);
    const par_array out = view(y);
    const std::string body = "(x, y) => y[i] = 1;";
    CHECK_REJECTED(forall(4, {par_slice(out, 1, 2)}, {out}, body), "in[0] and out overlap");
    CHECK_REJECTED(forall(4, {}, {out, par_slice(out, 3, 1)}, body), "out[0] and out[1] overlap");
    CHECK_REJECTED(forall(4, {}, {out}, body), "has 2 parameters, but is given 1 input");
    CHECK_REJECTED(forall(4, {view(kTable)}, {out}, "(x, y) => y[i] = x;"),
                   "in[0] has 3 elements, but the grid has 4");
    CHECK_REJECTED(forall(4, {par_host_array(&kTable, 1, PAR_RECORD(8))}, {out}, body),
                   "in[0] is record(8), but a kernel takes numbers");
    CHECK_REJECTED(forall(4, {par_host_array(kTable.data(), 1, PAR_F16)}, {out}, body), "in[0] is f16");
    CHECK_REJECTED(forall(4, {view(kTable)}, {par_host_array(nullptr, 4, PAR_I32)}, body),
                   "out[0] has 4 elements, but its data is NULL");
    CHECK_REJECTED(forall(4, {tests::Views().zip({out})}, {out}, body), "in[0] is a view");
    CHECK_REJECTED(forall((size_t{1} << 46) + 1, {view(kTable)}, {out}, body), "the most is 2^46");

    const float total = 0;
    const int64_t position = 0;
    const auto reducing = [&](const par_reduction& reduction, size_t count = 1) {
        return forall(4, {}, {out}, "(y) => y[i] = 1; i", std::vector(count, reduction));
    };
    CHECK_REJECTED(reducing({nullptr, view_one(total), {}}), "reductions[0].op is not a built-in");
    CHECK_REJECTED(reducing({PAR_BIT_OR, view_one(total), {}}),
                   "needs integers, but reductions[0].total is f32");
    CHECK_REJECTED(reducing({PAR_SUM, view(kTable), {}}), "reductions[0].total has 3 elements, not 1");
    CHECK_REJECTED(reducing({PAR_SUM, par_slice(out, 0, 1), {}}), "out[0] and totals overlap");
    CHECK_REJECTED(reducing({PAR_SUM, view_one(total), view_one(position)}),
                   "has a position, but its op is PAR_SUM");
    CHECK_REJECTED(reducing({PAR_MIN, view_one(position), view_one(total)}), "position is f32, not i64");
    CHECK_REJECTED(reducing({PAR_MIN, view_one(position), view_one(position)}), "overlap");
    CHECK_REJECTED(reducing({PAR_SUM, view_one(total), {}}, 33), "the most is 32");

    const size_t size = 4;
    const conformance::Operator op = parse("(y) => y[i] = 1;");
    const auto call = [&](const size_t* extents, size_t rank, const par_array* outputs, const par_op* own,
                          size_t reductions) {
        return par_forall(nullptr, extents, rank, PAR_LAYOUT_RIGHT, nullptr, 0, outputs, 1, own, nullptr,
                          reductions);
    };
    CHECK_REJECTED(call(nullptr, 1, &out, op.get(), 0), "extents is NULL");
    CHECK_REJECTED(call(&size, 0, &out, op.get(), 0), "rank is 0");
    CHECK_REJECTED(call(&size, 1, nullptr, op.get(), 0), "out is NULL");
    CHECK_REJECTED(call(&size, 1, &out, nullptr, 0), "body is NULL");
    CHECK_REJECTED(call(&size, 1, &out, PAR_SUM, 0), "body is not an expression");
    CHECK_REJECTED(call(&size, 1, &out, op.get(), 1), "reductions is NULL");
    CHECK(y == Ints(4));
}
