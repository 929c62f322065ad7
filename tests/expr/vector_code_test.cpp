// Seeded random expressions give the interpreter's bits as vector code, for each instruction set. PAR_JIT is
// eager.
#include <algorithm>

#include "support/catch.h"
#include "support/contexts.h"
#include "support/log_lines.h"
#include "support/random_expression.h"

using namespace conformance;
using tests::view;

namespace {

// An iteration of the most strips, single vectors, and a scalar rest.
constexpr size_t kElements = 128 + 3 * 16 + 7;

class Comparer {
public:
    explicit Comparer(uint64_t seed) : random(seed) {
        const std::string best = describe(nullptr).instruction_set;
        if (best.starts_with("avx"))
            subjects_.emplace_back(Setup{.backend = "cpp", .instruction_set = "avx2"});
        if (best == "avx512") subjects_.emplace_back(Setup{.backend = "cpp"});
    }

    bool has_vectors() const { return !subjects_.empty(); }
    double vectorised_share() const { return static_cast<double>(vectorised_) / static_cast<double>(runs_); }

    Column column(par_type type, size_t size) {
        const std::array patterns{Pattern::kRareEdgeValues, Pattern::kEdgeValues, Pattern::kSmallIntegers,
                                  Pattern::kPowersOfTwo,    Pattern::kNormal,     Pattern::kRandomBits};
        return generate(type, size, random.pick(patterns), random.next());
    }

    // The interpreter gives the status, and what each of the last `written` arguments is to hold.
    void compare(const std::string& text, Trial trial, size_t written, const std::string& kind = "vectors") {
        std::vector<Column> columns;
        columns.reserve(trial.arguments.size());
        for (const Argument& argument : trial.arguments) columns.push_back(argument.before);
        Arrays arrays(columns.size());
        std::ranges::transform(columns, arrays.begin(), [](const Column& own) { return view(own); });
        trial.status = trial.call(interpreter_.get(), arrays);
        CAPTURE(text, par_last_error());
        REQUIRE((trial.status == PAR_OK || trial.status == PAR_ERROR_INDEX));
        std::string types;
        for (size_t k = 0; k < columns.size(); ++k) {
            types += type_name(columns[k].type) + ' ';
            if (k + written < columns.size()) continue;
            trial.arguments[k].after = columns[k];
            trial.arguments[k].match = same_number;
        }
        for (const Subject& subject : subjects_) {
            const tests::LogLines log(PAR_LOG_DEBUG);
            const Verdict verdict = judge(trial, subject);
            CAPTURE(types, subject.description, verdict.why);
            REQUIRE(verdict.kind == Verdict::Kind::kPassed);
            ++runs_;
            vectorised_ +=
                std::ranges::any_of(log.lines,
                                    [&](const std::string& line) {
                                        return line.find("machine code for " + kind) != std::string::npos;
                                    })
                    ? 1
                    : 0;
        }
    }

    // The arguments are named a, b and c. With extents, it runs over a grid.
    void compare_map(const std::string& text, std::array<par_type, 3> types, par_type out,
                     const std::vector<size_t>& extents = {}) {
        size_t size = extents.empty() ? kElements : 1;
        for (const size_t extent : extents) size *= extent;
        const auto call = [=, op = parse(text, {column(types[2], 1)}),
                           layout = static_cast<par_layout>(random.below(2))](par_context* context,
                                                                              const Arrays& a) {
            return extents.empty() ? par_transform(context, a.data(), 2, a[2], op.get())
                                   : par_transform_shaped(context, extents.data(), extents.size(), layout,
                                                          a.data(), 2, a[2], op.get());
        };
        compare(text,
                {{{"a", Layout::kOffset, column(types[0], size)},
                  {"b", random.one_in(4) ? Layout::kStrided : Layout::kPacked, column(types[1], size)},
                  {"out", Layout::kPacked, column(out, size)}},
                 call},
                1);
    }

    par_type any_type() { return random.pick(kNumberTypes); }
    std::array<par_type, 3> any_types() { return {any_type(), any_type(), any_type()}; }
    std::string value(const std::vector<tests::Operand>& operands, par_type type) {
        return tests::make_exact_value(random, operands, type);
    }
    std::string small_number() { return std::to_string(static_cast<int>(random.below(9)) - 4); }

    Random random;

private:
    Subject interpreter_{{.backend = "cpp", .instruction_set = "baseline"}};
    std::vector<Subject> subjects_;
    size_t runs_ = 0;
    size_t vectorised_ = 0;
};

// Makes `cases` comparisons, of which at least that share must have run as vector code.
template <class Compare>
void run_cases(int cases, double least_share, const Compare& compare) {
    Comparer comparer(cases);
    if (!comparer.has_vectors()) SKIP_TEST("it needs AVX2");
    for (int index = 0; index < cases; ++index) compare(comparer, index);
    CHECK(comparer.vectorised_share() >= least_share);
}

}  // namespace

TEST_CASE("random expressions") {
    run_cases(3000, 0.9, [](Comparer& c, int /*index*/) {
        const tests::RandomExpression e = tests::make_random_expression(c.random);
        c.compare_map(e.text(), {e.types[0], e.types[1], e.types[2]}, e.out_type);
    });
}

TEST_CASE("each conversion, and each integer operation that C leaves partly undefined") {
    const std::array<std::string, 16> operations{"a / b",
                                                 "a % b",
                                                 "a / c",
                                                 "a % c",
                                                 "a / 7 + a % 16",
                                                 "a / 4 - a % 1000",
                                                 "a * b",
                                                 "a * c",
                                                 "a << b",
                                                 "a >> b",
                                                 "a >> c",
                                                 "abs(a)",
                                                 "popcount(a) + 100 * clz(a)",
                                                 "min(a, b) ^ max(a, c)",
                                                 "philox(c, a, b)",
                                                 "i % 16 + i / 1000 + u8(i)"};
    run_cases(100, 1, [](Comparer& c, int index) {
        const par_type from = kNumberTypes[index / 10];
        c.compare_map("(a, b, c) => a", {from, from, from}, kNumberTypes[index % 10]);
    });
    run_cases(8 * 16 * 4, 1, [&](Comparer& c, int index) {
        const par_type type = PAR_I8 + index % 8;
        c.compare_map("(a, b, c) => r" + std::to_string(index) + " = 0; " + operations[index / 8 % 16],
                      {type, type, type}, PAR_I64);
    });
}

TEST_CASE("values that outnumber the registers") {
    run_cases(60, 0.8, [](Comparer& c, int /*index*/) {
        const std::array types = c.any_types();
        std::vector<tests::Operand> names{{"a", types[0]}, {"b", types[1]}, {"c", types[2]}};
        std::string text = "(a, b, c) => ";
        std::string mix = "0ull";
        while (names.size() < 40) {
            const tests::Operand name{'v' + std::to_string(names.size()), c.any_type()};
            text += name.text + " = " + c.value(names, name.type) + "; ";
            mix = "(" + mix.append(") * 31 + u64(i64(").append(name.text).append(" * 4))");
            names.push_back(name);
        }
        c.compare_map(text + mix, types, PAR_U64);
    });
}

TEST_CASE("grids, neighbours and tables") {
    run_cases(600, 0.7, [](Comparer& c, int /*index*/) {
        std::vector<size_t> extents(1 + c.random.below(3));
        for (size_t& extent : extents) extent = 1 + c.random.below(extents.size() == 3 ? 24 : 90);
        const std::array types{c.any_type(), c.any_type(), par_type{PAR_I8}};
        const auto coordinate = [&] { return 'i' + std::to_string(c.random.below(extents.size())); };
        const auto neighbour = [&] {
            std::string indices;
            for (size_t k = 0; k < extents.size(); ++k)
                indices += (k == 0 ? "i" : ", i") + std::to_string(k) +
                           (c.random.one_in(2) ? "" : " + " + (c.random.one_in(8) ? "c" : c.small_number()));
            return "a[" + indices + ']';
        };
        const std::array<tests::Operand, 6> others{
            {{"b[" + coordinate() + " + " + c.small_number() + ']', types[1]},
             {"b[i + c]", types[1]},
             {"b[c]", types[1]},
             {"b[i * 7 % 300 - 20]", types[1]},
             {"b[i16(i) * 3 - 5]", types[1]},
             {coordinate(), PAR_I64}}};
        std::string text = "(a, b, c) => 0.0";
        for (int term = 0; term < 3; ++term)
            text += " + " + c.value({{neighbour(), types[0]}, {neighbour(), types[0]}, c.random.pick(others)},
                                    PAR_I16);
        c.compare_map(text, types, PAR_F64, extents);
    });
}

TEST_CASE("loops of uneven lengths") {
    run_cases(300, 0.9, [](Comparer& c, int /*index*/) {
        const std::array types = c.any_types();
        const std::vector<tests::Operand> given{{"a", types[0]}, {"b", types[1]}, {"c", types[2]}};
        std::vector<tests::Operand> names = given;
        names.insert(names.end(), {{"p", c.any_type()}, {"q", c.any_type()}, {"k", PAR_I64}});
        const auto assign = [&](size_t k) {
            return names[k].text + " = " + c.value(names, names[k].type) + "; ";
        };
        std::string text = "(a, b, c) => p = " + c.value(given, names[3].type) +
                           "; q = " + c.value(given, names[4].type) + "; for (k = 0; k < i % 5; ++k) { " +
                           assign(3);
        if (c.random.one_in(2)) text += "if (" + c.value(names, PAR_U8) + " % 3 == 0) break; ";
        text += c.random.one_in(2) ? assign(4) : "for (j = k; j < 3; ++j) { " + assign(4) + "} ";
        c.compare_map(text + "} f64(p) + sin(f32(q))", types, PAR_F64);
    });
}

TEST_CASE("tuples of a loop's variables and of the inputs, in place") {
    run_cases(200, 0.9, [](Comparer& c, int /*index*/) {
        const std::array types = c.any_types();
        const std::vector<tests::Operand> names{{"a", types[0]}, {"b", types[1]}, {"s", PAR_F64}};
        const auto result = [&] {
            return c.random.one_in(3) ? c.value(names, c.any_type()) : c.random.pick(names).text;
        };
        const std::string text = "(a, b) => s = 1.0; for (k = 0; k < 3; ++k) s += " + c.value(names, PAR_I8) +
                                 "; (" + result() + ", " + result() + ", " + result() + ')';
        const auto call = [op = parse(text)](par_context* context, const Arrays& a) {
            const std::array columns{a[1], a[0], a[2]};
            const par_view out{.struct_size = sizeof out, .columns = columns.data(), .count = columns.size()};
            return par_transform(context, a.data(), 2, par_view_array(&out), op.get());
        };
        c.compare(text,
                  {{packed_input("a", c.column(types[0], kElements)),
                    packed_input("b", c.column(types[1], kElements)),
                    packed_input("out", c.column(types[2], kElements))},
                   call},
                  3);
    });
}

TEST_CASE("kernels with contiguous stores, which may fault") {
    run_cases(800, 0.4, [](Comparer& c, int /*index*/) {
        const std::array types = c.any_types();
        const auto index = [&] { return c.random.one_in(3) ? "i + " + c.small_number() : "i"; };
        const std::string own = index();
        const std::vector<tests::Operand> reads{
            {"a[" + index() + ']', types[0]}, {"y[" + own + ']', types[1]}, {"a[i ^ 64]", types[0]}};
        const std::vector first_reads(reads.begin(), reads.end() - (c.random.one_in(4) ? 0 : 1));
        std::string text = "(a, y, z) => v = " + c.value(first_reads, types[1]) +
                           "; w = " + c.value(first_reads, types[2]) + "; ";
        const std::string stores = "y[" + own + "] = v; z[" + index() + "] = w;";
        const std::array<std::string, 4> forms{
            stores, "if (" + c.value(first_reads, PAR_U8) + " & 1) " + stores,
            "if (v > 0) { " + stores + " }", "if (y[" + own + "] > 0) { y[" + own + "] = 0; z[i] = 1; }"};
        text += c.random.pick(forms);
        const auto call = [op = parse(text)](par_context* context, const Arrays& a) {
            return par_forall(context, &kElements, 1, PAR_LAYOUT_RIGHT, a.data(), 1, a.data() + 1, 2,
                              op.get(), nullptr, 0);
        };
        c.compare(text,
                  {{packed_input("a", c.column(types[0], kElements + c.random.below(9))),
                    packed_input("y", c.column(types[1], kElements + c.random.below(9))),
                    {"z", Layout::kOffset, c.column(types[2], kElements + 4)}},
                   call},
                  2);
    });
}

TEST_CASE("reductions that are folded in registers") {
    run_cases(
        500, 0.5, [](Comparer& c, int /*index*/) {
            const std::array types = c.any_types();
            const size_t size = 1 + c.random.below(c.random.one_in(4) ? 40'000 : 1000);
            const std::vector<tests::Operand> reads{{"a", types[0]}, {"f64(value_or(b[i - 3], 1))", PAR_F64}};
            Trial trial{
                {packed_input("a", c.column(types[0], size)), packed_input("b", c.column(types[1], size))}};
            std::vector<const par_op*> builtins(1 + c.random.below(3));
            std::string text;
            for (const par_op*& builtin : builtins) {
                const par_type type = PAR_I32 + c.random.below(6);
                builtin = std::array{PAR_SUM,     PAR_PRODUCT, PAR_MIN,    PAR_MAX,
                                     PAR_BIT_AND, PAR_BIT_OR,  PAR_BIT_XOR}[c.random.below(
                    is_float(type) ? 4 : 7)];
                // Terms near 1 keep a sum or product finite, and round at each step.
                const std::string near_one =
                    type_name(type) + "(1 + " + c.value(reads, PAR_I8) + " / 9973.0 + i % 7 / 7919.0)";
                text += (text.empty() ? "" : ", ") +
                        (is_float(type) && !c.random.one_in(4) ? near_one : c.value(reads, type));
                trial.arguments.push_back(packed_input("total", c.column(type, 1)));
            }
            text = "(a, b) => (" + text + ')';
            trial.call = [=, op = parse(text)](par_context* context, const Arrays& a) {
                if (builtins.size() == 1)
                    return par_transform_reduce(context, size, a.data(), 2, a[2], op.get(), builtins[0],
                                                nullptr);
                std::vector<par_reduction> reductions(builtins.size());
                for (size_t k = 0; k < builtins.size(); ++k) reductions[k] = {builtins[k], a[2 + k], {}};
                return par_forall(context, &size, 1, PAR_LAYOUT_RIGHT, a.data(), 2, nullptr, 0, op.get(),
                                  reductions.data(), reductions.size());
            };
            c.compare(text, trial, builtins.size(), "vectors that fold");
        });
}
