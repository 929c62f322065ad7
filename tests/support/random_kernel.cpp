#include "support/random_kernel.h"

#include "conformance/kernel_call.h"
#include "conformance/reference.h"
#include "support/c_library.h"
#include "support/random_expression.h"

namespace tests {
namespace {

using namespace conformance;

constexpr size_t kElements = 300;
constexpr size_t kInputs = 4;
// Each element has four places of its own in p and in q. All add to `shared`.
constexpr std::array kArrayNames{"as", "bs", "t", "sorted", "p", "q", "shared"};
constexpr std::array<size_t, kArrayNames.size()> kArraySizes{kElements,     kElements,     37, 21,
                                                             4 * kElements, 4 * kElements, 8};

// The value is computed first, since it may read the place.
constexpr const char* kKernelPrelude = R"(
#include <string.h>
#define value_or(x, outside) ({ __auto_type z = &(x); z >= t && z < t + 37 ? *z : outside; })
#define lower_bound(table, key) ({ i64 n = 0; while (n < 21 && table[n] < key) ++n; n; })
#define upper_bound(table, key) ({ i64 n = 0; while (n < 21 && table[n] <= key) ++n; n; })
#define bits_of(x) ({ i32 from = x; u32 to; memcpy(&to, &from, 4); to; })
#define UPDATE(x, value, new) ({ __auto_type v = value; __auto_type z = &(x); __auto_type o = *z; *z = new; o; })
#define atomic_add(x, value) UPDATE(x, value, o + v)
#define atomic_min(x, value) UPDATE(x, value, min(o, v))
#define atomic_max(x, value) UPDATE(x, value, max(o, v))
#define atomic_and(x, value) UPDATE(x, value, o & v)
#define atomic_or(x, value) UPDATE(x, value, o | v)
#define atomic_exchange(x, value) UPDATE(x, value, v)
#define atomic_compare_exchange(x, expected, value) UPDATE(x, value, o == expected ? v : o)
static u64 philox(u64 key, u64 low, u64 high) {
    u32 x[4] = {low, low >> 32, high, high >> 32};
    for (u32 round = 0; round < 10; ++round) {
        const u64 first = 0xD2511F53ull * x[0], second = 0xCD9E8D57ull * x[2];
        const u32 next[4] = {second >> 32 ^ x[1] ^ key + round * 0x9E3779B9u, second,
                             first >> 32 ^ x[3] ^ (key >> 32) + round * 0xBB67AE85u, first};
        memcpy(x, next, sizeof x);
    }
    return x[0] + ((u64)x[1] << 32);
}
)";

// It writes one kernel twice: in the expression language, and as C.
class KernelWriter {
public:
    explicit KernelWriter(Random& random) : random_(random) {
        const auto any_type = [&] { return random.pick(kNumberTypes); };
        types_ = {any_type(), any_type(), any_type(), PAR_I32, any_type(), random.pick(kIndexLikeTypes),
                  PAR_U32};
        operands_ = {{"a", types_[0]}, {"b", types_[1]}};
        for (size_t k = 0; k < 3; ++k) declare(any_type());
        add_operands_of("i");
        for (size_t count = 2 + random.below(4); count-- > 0;) statement(3);
        for (size_t k = 0; k < 3; ++k)
            both("p[4 * i + " + std::to_string(k) + "] = " + cast_to(types_[4], variables_[k].text) + "; ",
                 random.one_in(2));
    }

    std::string text() const { return "(a, b, t, sorted, p, q, shared) => " + text_ + "()"; }

    // The function returns the first element that stores out of range, or -1.
    std::string as_c(const std::string& name) const {
        std::string source = "i64 " + name + "(void* const* arrays) {\n";
        for (size_t k = 0; k < types_.size(); ++k)
            source += type_name(types_[k]) + "* " + kArrayNames[k] + " = arrays[" + std::to_string(k) + "]; ";
        return source + "i64 fault = -1;\nfor (i64 i = 0; i < " + std::to_string(kElements) +
               "; ++i) {\n__auto_type a = as[i]; __auto_type b = bs[i];\n{ " + c_ +
               "}\nstop:; }\nreturn fault; }\n";
    }

    std::vector<Column> make_arrays() const {
        std::vector<Column> arrays;
        for (size_t k = 0; k < types_.size(); ++k) {
            const Pattern pattern = random_.pick(
                std::array{Pattern::kRareEdgeValues, Pattern::kSmallIntegers, Pattern::kFewDistinct});
            arrays.push_back(generate(types_[k], kArraySizes[k], pattern, random_.next()));
        }
        arrays[3] = sorted(arrays[3], PAR_ASCENDING);
        return arrays;
    }

private:
    static constexpr auto kIndexLikeTypes = std::to_array<par_type>({PAR_I32, PAR_U32, PAR_I64, PAR_U64});

    static std::string cast_to(par_type type, const std::string& value) {
        return type_name(type) + '(' + value + ')';
    }

    void write(const std::string& text, std::string c) {
        text_ += text;
        const std::string cast = "bit_cast<u32>";
        for (size_t at = 0; (at = c.find(cast, at)) != std::string::npos;)
            c.replace(at, cast.size(), "bits_of");
        c_ += c;
    }
    void both(const std::string& text, bool is_wanted = true) {
        if (is_wanted) write(text, text);
    }

    std::string value(par_type type) {
        std::vector<Operand> all = operands_;
        all.insert(all.end(), variables_.begin(), variables_.end());
        return make_exact_value(random_, all, type);
    }
    std::string own_place(const char* array) {
        return std::string(array) + "[4 * i + (" + value(PAR_I32) + " & 3)]";
    }

    void add_operands_of(const std::string& index) {
        const std::string search = random_.one_in(2) ? "lower_bound" : "upper_bound";
        operands_.insert(
            operands_.end(),
            {{index, PAR_I64},
             {"p[4 * i + (" + index + " & 3)]", types_[4]},
             {"t[u32(" + index + ") % 37]", types_[2]},
             {"value_or(t[" + index + " * 3 - 2], 7)", std::max<par_type>(types_[2], PAR_I32)},
             {'(' + index + " > 0 && " + index + " < 9 ? sorted[" + index + " - 1] : 1)", PAR_I32},
             {random_.one_in(2) ? search + "(sorted, i32(" + index + " - 3))"
                                : "i64(philox(i, " + index + ", bit_cast<u32>(i32(b))))",
              PAR_I64}});
    }

    void declare(par_type type, const std::string& given = "") {
        const std::string name = 'v' + std::to_string(names_++);
        const std::string assignment = name + " = " + (given.empty() ? value(type) : given) + "; ";
        write(assignment, type_name(type) + ' ' + assignment);
        variables_.push_back({name, type});
    }

    void block(int depth) {
        const size_t outer_variables = variables_.size();
        both("{ ");
        for (size_t count = 1 + random_.below(3); count-- > 0;) statement(depth);
        both("} ");
        variables_.resize(outer_variables);
    }

    // C computes a bound again for each iteration, so it uses nothing that changes.
    void loop(int depth) {
        const std::string k = 'k' + std::to_string(names_++);
        const std::string first = random_.pick(std::array{"0", "-1", "i % 3", "i32(a) & 1"});
        const std::string end =
            random_.pick(std::array{"3", "i % 5", "(i32(b) & 7)", "(i % 64 == 9 ? 20 : 1)"});
        const std::string header = k + " = " + first + "; " + k + " < " + end +
                                   (random_.one_in(2) ? "; ++" + k : "; " + k + "++") + ") ";
        write("for (" + header, "for (i64 " + header);
        const size_t outer_operands = operands_.size();
        add_operands_of(k);
        ++loops_;
        block(depth);
        --loops_;
        operands_.resize(outer_operands);
    }

    void atomic() {
        const std::string name =
            random_.pick(std::array{"add", "min", "max", "and", "or", "exchange", "compare_exchange"});
        const std::string expected = name == "compare_exchange" ? cast_to(types_[5], "i & 1") + ", " : "";
        const std::string place = own_place("q");
        declare(types_[5], "atomic_" + name + '(' + place + ", " + expected + value(types_[5]) + ')');
    }

    void statement(int depth) {
        const Operand target = random_.pick(variables_);
        switch (random_.below(depth > 0 ? 12 : 7)) {
            case 0:
            case 1: return both(target.text + " = " + value(target.type) + "; ");
            case 2: return declare(random_.pick(kNumberTypes));
            case 3: return store("p", " = ", types_[4]);
            case 4:
                return random_.one_in(2)
                           ? atomic()
                           : store("q", random_.pick(std::array{" += ", " ^= ", " *= "}), types_[5]);
            case 5: return both("atomic_add(shared[i & 7], " + value(PAR_U32) + "); ");
            case 6:
                return loops_ != 0 && !random_.one_in(8) ? both("if (" + value(PAR_I32) + " & 1) break; ")
                                                         : fault();
            case 7:
            case 8:
                both("if (" + value(target.type) + " > " + std::to_string(random_.below(3)) + ") ");
                block(depth - 1);
                if (random_.one_in(2)) return;
                both("else ");
                return block(depth - 1);
            default: return loop(depth - 1);
        }
    }

    void store(const char* array, const char* symbol, par_type type) {
        const std::string place = own_place(array);
        both(place + symbol + value(type) + "; ");
    }

    void fault() {
        const std::string test = "if (i % 97 == " + std::to_string(random_.below(300)) + ") ";
        write(test + "p[-1] = 0; ", test + "{ if (fault < 0) fault = i; goto stop; } ");
    }

    Random& random_;
    std::array<par_type, kArrayNames.size()> types_{};
    std::vector<Operand> operands_;
    std::vector<Operand> variables_;
    std::string text_;
    std::string c_;
    size_t names_ = 0;
    size_t loops_ = 0;
};

Trial trial_for(const KernelWriter& kernel, int64_t (*reference)(void* const* arrays)) {
    const std::vector<Column> before = kernel.make_arrays();
    std::vector<Column> after = before;
    std::array<void*, kArrayNames.size()> arrays{};
    for (size_t k = 0; k < arrays.size(); ++k) arrays[k] = after[k].at(0);
    const int64_t fault = reference(arrays.data());
    KernelCall call(parse(kernel.text()), {kElements});
    for (size_t k = 0; k < arrays.size(); ++k)
        k < kInputs ? call.input(kArrayNames[k], before[k])
                    : call.output(kArrayNames[k], before[k], after[k]);
    return call.trial(fault < 0 ? "" : "element " + std::to_string(fault) + " stores out of range");
}

}  // namespace

std::vector<RandomKernel> make_random_kernels(uint64_t seed, size_t count) {
    Random random(seed);
    std::vector<KernelWriter> writers;
    std::string source = std::string(kCPrelude) + kKernelPrelude;
    while (writers.size() < count) {
        const std::string name = "kernel_" + std::to_string(writers.size());
        source += writers.emplace_back(random).as_c(name);
    }
    const CLibrary oracle(source);
    std::vector<RandomKernel> kernels;
    for (const KernelWriter& writer : writers) {
        auto* const reference =
            oracle.find<int64_t(void* const*)>("kernel_" + std::to_string(kernels.size()));
        kernels.push_back({writer.text(), trial_for(writer, reference)});
    }
    return kernels;
}

}  // namespace tests
