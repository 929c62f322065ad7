// Typed trees from the inside, for what the API does not reach: tuples, capabilities and pinned formulas.
#include <cmath>

#include "conformance/patterns.h"
#include "expr/formula_cache.h"
#include "expr/print.h"
#include "host/eval/evaluator.h"
#include "support/catch.h"

using namespace libpar;
using conformance::Column;
using conformance::Random;
using Types = std::vector<par_type>;

namespace {

constexpr std::string_view kParameters = "(x, y, table, c) => ";

// Runs `text` over `elements`. The operands are the values of kParameters, and c is bound.
void evaluate(const std::string& text, const std::vector<Column>& operands, host::Span elements,
              const std::vector<Column*>& outputs, host::InstructionSet instruction_set) {
    Types parameters;
    std::vector<par_array> inputs;
    for (const Column& operand : operands) {
        parameters.push_back(operand.type);
        inputs.push_back(packed_array(operand.at(0), operand.size, operand.type));
    }
    inputs.pop_back();
    par_value bound{0, operands.back().type};
    std::memcpy(&bound.bits, operands.back().at(0), size_of(bound.type));
    Types results;
    std::vector<std::byte*> destinations;
    for (Column* output : outputs) {
        results.push_back(output->type);
        destinations.push_back(output->at(elements.first));
    }

    const Formula formula(text);
    const Operation operation{.code = &formula.specialize({parameters, inputs.size(), results}),
                              .values = {&bound, 1}};
    std::vector<std::byte> scratch(host::measure<host::Evaluator>(operation, instruction_set));
    host::Arena arena(scratch.data());
    host::Evaluator(arena, operation, instruction_set).evaluate(inputs, elements, destinations);
}

// Which NaN an operation passes on depends on the order of its operands, which loop fusion may swap.
size_t count_differences(const Column& a, const Column& b) {
    return conformance::with_type(a.type, [&]<class T>(T) {
        size_t differences = 0;
        for (size_t j = 0; j < a.size; ++j) {
            const bool are_nans = std::isnan(a.get<T>(j)) && std::isnan(b.get<T>(j));
            if (!are_nans && std::memcmp(a.at(j), b.at(j), sizeof(T)) != 0) ++differences;
        }
        return differences;
    });
}

// Most types are one and the same, so that steps are fused and outputs can replace inputs.
void check_tuple(const std::string& locals, const std::vector<std::string>& results, Random& random) {
    const par_type usual_type = random.pick(conformance::kNumberTypes);
    const auto any_type = [&] {
        return random.one_in(5) ? random.pick(conformance::kNumberTypes) : usual_type;
    };
    const size_t size = 1 + random.below(random.one_in(4) ? 5000 : 100);
    const size_t first = random.below(size);
    const host::Span elements{first, 1 + random.below(size - first)};
    const auto instruction_set = static_cast<host::InstructionSet>(
        random.below(static_cast<size_t>(host::best_instruction_set()) + 1));
    const auto any_column = [&] {
        return conformance::generate(any_type(), size, conformance::Pattern::kNormal, random.next());
    };
    std::vector<Column> operands{any_column(), any_column(), any_column(), any_column()};

    // The first two outputs may be x and y. The elements outside `elements` must stay as they are.
    std::vector<Column> separate(results.size());
    std::vector<Column*> outputs;
    std::vector<Column> expected;
    for (size_t k = 0; k < results.size(); ++k) {
        separate[k] = any_column();
        outputs.push_back(k < 2 && random.one_in(2) ? &operands[k] : &separate[k]);
        expected.push_back(*outputs[k]);
        evaluate(concat(kParameters, locals, results[k]), operands, elements, {&expected[k]},
                 instruction_set);
    }
    const std::string text = concat(kParameters, locals, '(', join(results, ", "), ')');
    evaluate(text, operands, elements, outputs, instruction_set);
    for (size_t k = 0; k < results.size(); ++k) {
        CAPTURE(text, k, size, type_name(usual_type), host::name_of(instruction_set));
        REQUIRE(count_differences(*outputs[k], expected[k]) == 0);
    }
}

const expr::TypedTree& tree_of(std::string_view text, const Types& inputs, const Types& results) {
    return pinned_formula(text).specialize({inputs, inputs.size(), results}).tree;
}

}  // namespace

TEST_CASE("results may be equal, bare inputs, uniform, or operands of one another") {
    const std::vector<std::vector<std::string>> tuples{{"x * y", "x * y", "x * y"},
                                                       {"y", "x"},
                                                       {"x", "x", "x * x"},
                                                       {"c", "c + 1", "7", "x + c"},
                                                       {"x + y", "(x + y) * c", "(x + y) * c - x"},
                                                       {"(x + y) * c - x", "(x + y) * c", "x + y"},
                                                       {"i + 1", "table[i + 1]", "i"},
                                                       {"table[i]", "table[i32(y)]", "min(x, y)"}};
    Random random(1);
    for (const auto& results : tuples) {
        for (int trial = 0; trial < 40; ++trial) check_tuple("", results, random);
    }
}

TEST_CASE("each result of a random tuple is what the same expression gives alone") {
    for (uint64_t seed = 0; seed < 600; ++seed) {
        CAPTURE(seed);
        Random random(seed);
        // The minimum is uniform, but no constant, so that dividing by a difference of two is allowed.
        std::vector<std::string> names{"x", "y", "c", "min(2, 3)", "table[i - 1]"};
        std::string locals;
        for (size_t k = 0, count = random.below(seed % 10 == 0 ? 120 : 12); k < count; ++k) {
            const std::string a = random.one_in(3) ? random.pick(names) : names.back();
            const std::string b = random.pick(names);
            const std::array unfused{concat("min(", a, ", ", b, ')'), concat(a, " < ", b, " ? ", b, " : i"),
                                     concat("i16(", a, ')'), concat("table[i8(", a, ")]")};
            const std::string fused = concat(a, random.pick(std::array{" + ", " - ", " * ", " / "}), b);
            names.push_back(concat('t', k));
            locals += concat(names.back(), " = ", random.one_in(6) ? random.pick(unfused) : fused, "; ");
        }
        std::vector<std::string> results(2 + random.below(6));
        for (std::string& result : results) result = random.pick(names);
        check_tuple(locals, results, random);
    }
}

TEST_CASE("a tuple is printed as one function, with its common subexpressions computed once") {
    const auto& tree = tree_of("(x) => (x * x, x, x * x + x)", {PAR_F32}, {PAR_F32, PAR_F64, PAR_F32});
    const std::string source = expr::print_as_c(tree, "f");
    CHECK(source.substr(source.rfind("PAR_FUNCTION")) ==
          R"(PAR_FUNCTION void f(par_i64 i, par_f32 p0, par_f32* r0, par_f64* r1, par_f32* r2) {
    const par_f32 v0 = p0;
    const par_f32 v1 = v0 * v0;
    const par_f32 v2 = v1 + v0;
    const par_f64 v3 = (par_f64)(v0);
    *r0 = v1;
    *r1 = v3;
    *r2 = v2;
}
)");
}

TEST_CASE("a tuple is only the whole result, and needs a type for each item") {
    for (const char* text : {"(x) => (x, x) + 1", "(x) => 1 + (x, x)", "(x) => ((x, x), x)", "(x) => (x, )",
                             "(x) => (x, x", "(x) => t = (x, x); t"}) {
        CAPTURE(text);
        CHECK_THROWS_AS(pinned_formula(text), Error);
    }
    CHECK(pinned_formula("(x) => (min(x, 1)) + x[0, 1]").expression().results.size() == 1);
    CHECK_THROWS_AS(tree_of("(x) => (x, x)", {PAR_I32}, {PAR_I32}), Error);
    CHECK(tree_of("(x) => (x, x)", {PAR_I32}, {PAR_I32, PAR_U8}).result(1) == PAR_U8);
    CHECK(tree_of("(x) => (x, x)", {PAR_I32}, {PAR_I32, PAR_F64}).result(1) == PAR_F64);
}

TEST_CASE("par_op_parse takes a tuple, which a call that needs one result refuses, cached or not") {
    const char* const text = "(x) => (x, x * x)";
    int32_t number = 3;
    const par_array array = par_host_array(&number, 1, PAR_I32);
    for (int pass = 0; pass < 2; ++pass) {
        par_op* op = nullptr;
        REQUIRE_OK(par_op_parse(text, &op));
        CHECK_FAILS(par_transform(nullptr, &array, 1, array, op), PAR_ERROR_EXPRESSION, "2 results, not 1");
        par_op_destroy(op);
        CHECK(pinned_formula(text).expression().results.size() == 2);
    }
}

TEST_CASE("a tree needs the capabilities of its parameters, values and operations") {
    CHECK(tree_of("(x) => sqrt(x)", {PAR_F32}, {PAR_F32}).needs == PAR_CAN_F32);
    CHECK(tree_of("(x, unused) => x", {PAR_U8, PAR_F64}, {PAR_U8}).needs == (PAR_CAN_INTEGERS | PAR_CAN_F64));
    CHECK(tree_of("(x) => dead = exp(x); x", {PAR_I32}, {PAR_I32}).needs == PAR_CAN_INTEGERS);
    CHECK(tree_of("(x) => (x, x[0])", {PAR_I32}, {PAR_I32, PAR_I32}).needs ==
          (PAR_CAN_INTEGERS | PAR_CAN_INDEXED_READS));
    for (const char* call : {"exp(x)", "log(x)", "log2(x)", "pow(x, x)", "sin(x)", "cos(x)", "tan(x)",
                             "tanh(x)", "atan2(x, x)"}) {
        CHECK(tree_of(concat("(x) => ", call), {PAR_F64}, {PAR_F64}).needs ==
              (PAR_CAN_F64 | PAR_CAN_MATH_FUNCTIONS));
    }
}

TEST_CASE("the cache evicts a user's formulas, but never a pinned one") {
    const std::weak_ptr<const Formula> unpinned = formula_for("(a) => a - 1");
    const std::weak_ptr<const Formula> pinned = formula_for("(a) => a - 2");
    CHECK(&pinned_formula("(a) => a - 2") == pinned.lock().get());
    for (int k = 0; k < 3000; ++k) formula_for(concat("(a) => a + ", k));
    CHECK(unpinned.expired());
    CHECK(formula_for("(a) => a - 2") == pinned.lock());
}
