#include <bit>
#include <cmath>
#include <numeric>

#include "mpi/ranks.h"

using namespace tests;
using conformance::ill_conditioned;
using conformance::Operator;
using conformance::parse;
using conformance::require_ok;

namespace {

constexpr std::array<size_t, 7> kSizes{0, 1, 2, 7, 64, 1000, 33333};

// One kind of fold. Its columns are zipped if there are several.
struct Kind {
    std::string name;
    std::function<std::vector<Column>(size_t size)> make_input;
    std::vector<par_type> out;  // A type of 0 is discarded.
    const par_op* op;
    std::vector<uint64_t> init;  // These are the bits of a C struct.
};

Column near_one(par_type type, size_t size) {
    conformance::Random random(3);
    Column column(type, size);
    for (size_t j = 0; j < size; ++j) {
        const double factor = 1 + (random.unit() - 0.5) / 64;
        type == PAR_F32 ? column.set(j, static_cast<float>(factor)) : column.set(j, factor);
    }
    return column;
}

Column retyped(Column column, par_type type) {
    column.type = type;
    return column;
}

// This composes affine maps, so it is associative but not commutative.
int32_t compose(void* /*user*/, void* total, const void* in, void* out, size_t count) {
    using Affine = std::array<uint32_t, 2>;
    auto& running = *static_cast<Affine*>(total);
    for (size_t j = 0; j < count; ++j) {
        const Affine next = static_cast<const Affine*>(in)[j];
        running = {running[0] * (next[0] | 1), running[1] * (next[0] | 1) + next[1]};
        if (out != nullptr) static_cast<Affine*>(out)[j] = running;
    }
    return 0;
}

// This is not associative, so its result shows any change in how the operands are grouped. It works on the
// first word of a record of `user` bytes.
int32_t hash_grouping(void* user, void* total, const void* in, void* out, size_t count) {
    const size_t words = *static_cast<const size_t*>(user) / sizeof(uint64_t);
    auto* const running = static_cast<uint64_t*>(total);
    for (size_t j = 0; j < count; ++j) {
        *running = std::rotl(*running, 17) * 0x9e3779b97f4a7c15 + static_cast<const uint64_t*>(in)[j * words];
        if (out != nullptr) std::copy_n(running, words, static_cast<uint64_t*>(out) + j * words);
    }
    return 0;
}

template <size_t kBytes>
const par_op* grouping_hash() {
    static size_t bytes = kBytes;
    par_op* op = nullptr;
    static const Operator hash =
        conformance::own(par_op_combine_callback(hash_grouping, &bytes, PAR_RECORD(kBytes), &op), op);
    return hash.get();
}

Column odd_affine_maps(size_t size) {
    Column column = generate(PAR_U64, size, Pattern::kRandomBits, 8);
    for (size_t j = 0; j < size; ++j) column.set(j, column.get<uint64_t>(j) | 1);
    return retyped(column, PAR_RECORD(8));
}

std::vector<Kind> all_kinds() {
    static const Operator rounding = parse("(a, b) => (a * 2 + b * 2) / 2");
    static const Operator last_nonzero = parse("(a, b) => b != 0 ? b : a");
    static const Operator spelt_min = parse("(a, b) => a < b ? a : b");
    static const Operator mixed = parse("(a, b, c, d, e, f) => (a + d, max(b, e), c * f)");
    static const Operator affine = parse("(a, b, c, d) => (a * c, b * c + d)");
    const auto one = [](auto make) { return [=](size_t size) { return std::vector<Column>{make(size)}; }; };
    const auto ill = [&](par_type type) {
        return one([=](size_t size) { return ill_conditioned(type, size); });
    };
    const auto of = [&](par_type type, Pattern pattern) {
        return one([=](size_t size) { return generate(type, size, pattern, 5); });
    };
    const auto three = [](size_t size) {
        return std::vector{ill_conditioned(PAR_F32, size), generate(PAR_I32, size, Pattern::kRandomBits, 6),
                           near_one(PAR_F64, size)};
    };
    const uint64_t tenth = std::bit_cast<uint32_t>(0.1F);
    const auto wide_tenth = std::bit_cast<uint64_t>(0.1);
    std::vector<Kind> kinds{
        {"f32 sum", ill(PAR_F32), {PAR_F32}, PAR_SUM, {tenth}},
        {"f64 sum", ill(PAR_F64), {PAR_F64}, PAR_SUM, {wide_tenth}},
        {"sum of -0",
         one([](size_t size) { return Column::of(std::vector(size, -0.0F)); }),
         {PAR_F32},
         PAR_SUM,
         {0x80000000}},
        {"f32 product",
         one([](size_t size) { return near_one(PAR_F32, size); }),
         {PAR_F32},
         PAR_PRODUCT,
         {tenth}},
        {"f32 sum into f64", ill(PAR_F32), {PAR_F64}, PAR_SUM, {wide_tenth}},
        {"f32 sum into i32", of(PAR_F32, Pattern::kNormal), {PAR_I32}, PAR_SUM, {1U << 30}},
        {"f32 sum into f16", of(PAR_F32, Pattern::kNormal), {PAR_F16}, PAR_SUM, {0x3555}},
        {"spelt min of f32 into i16", of(PAR_F32, Pattern::kNormal), {PAR_I16}, spelt_min.get(), {9}},
        {"max of i64 into u8", of(PAR_I64, Pattern::kRandomBits), {PAR_U8}, PAR_MAX, {9}},
        {"i8 sum", of(PAR_I8, Pattern::kRandomBits), {PAR_I8}, PAR_SUM, {7}},
        {"xor into bools", of(PAR_U16, Pattern::kFewDistinct), {PAR_BOOL}, PAR_BIT_XOR, {1}},
        {"expression that rounds", ill(PAR_F32), {PAR_F32}, rounding.get(), {tenth}},
        {"expression that does not commute",
         of(PAR_I32, Pattern::kMostlyZeros),
         {PAR_I32},
         last_nonzero.get(),
         {7}},
        {"a built-in for each column", three, {PAR_F32, PAR_I32, PAR_F64}, mixed.get(), {tenth, wide_tenth}},
        {"a discarded column", three, {PAR_F32, 0, PAR_F64}, PAR_SUM, {tenth, wide_tenth}},
        {"whole tuples",
         [](size_t size) {
             return std::vector{near_one(PAR_F64, size), ill_conditioned(PAR_F64, size)};
         },
         {PAR_F64, PAR_F64},
         affine.get(),
         {wide_tenth, wide_tenth}}};
    if (std::getenv("PAR_TEST_DEVICE") != nullptr) return kinds;
    static par_op* callback = nullptr;
    if (callback == nullptr) require_ok(par_op_combine_callback(compose, nullptr, PAR_RECORD(8), &callback));
    kinds.push_back({"callback", one(odd_affine_maps), {PAR_RECORD(8)}, callback, {0x500000003}});
    // These have leaves of 8,192 and of 512 elements.
    kinds.push_back({"grouping of small records",
                     of(PAR_RECORD(8), Pattern::kRandomBits),
                     {PAR_RECORD(8)},
                     grouping_hash<8>(),
                     {3}});
    kinds.push_back({"grouping of large records",
                     of(PAR_RECORD(128), Pattern::kRandomBits),
                     {PAR_RECORD(128)},
                     grouping_hash<128>(),
                     std::vector<uint64_t>(16, 3)});
    return kinds;
}

// An operand for one process, and this rank's beside it.
class Operand {
public:
    enum class Extent : uint8_t { kPart, kWhole };

    Operand(Parts& parts, std::vector<Column> columns, Extent extent = Extent::kPart)
        : columns_(std::move(columns)) {
        std::vector<par_array> all;
        for (const Column& column : columns_) {
            all.push_back(column.type == 0 ? par_array{} : view(column));
            own_.push_back(column.type == 0          ? par_array{}
                           : extent == Extent::kPart ? parts.part_of(column)
                                                     : parts.copy_of(column));
        }
        whole = all.size() == 1 ? all[0] : parts.views.zip(all);
        own = all.size() == 1 ? own_[0] : parts.views.zip(own_);
    }

    // Compares this rank's first `size` elements with the whole's from `first` on.
    std::string differences(const Parts& parts, size_t first, size_t size) const {
        std::string all;
        for (size_t k = 0; k < own_.size(); ++k) {
            if (own_[k].type != 0)
                all += parts.differences(par_slice(own_[k], 0, size), rows_of(columns_[k], first, size));
        }
        return all;
    }

    par_array whole;
    par_array own;

private:
    std::vector<Column> columns_;
    std::vector<par_array> own_;
};

std::vector<Column> room_for(const std::vector<par_type>& types, size_t size) {
    std::vector<Column> columns(types.size());
    for (size_t k = 0; k < types.size(); ++k) columns[k] = Column(types[k], size);
    return columns;
}

// body(kind, parts, init) is called for each kind and size, with and without an init.
void for_each_fold(const std::function<void(const Kind&, Parts&, const void*)>& body) {
    for (const Kind& kind : all_kinds()) {
        for (const size_t size : kSizes) {
            for (const bool has_init : {false, true}) {
                // The test device interprets one element at a time.
                Parts parts(default_job(),
                            next_split(std::getenv("PAR_TEST_DEVICE") != nullptr ? size % 1111 : size));
                CAPTURE(kind.name, parts.split, has_init);
                body(kind, parts, has_init ? kind.init.data() : nullptr);
            }
        }
    }
}

int32_t give_positions(void* /*user*/, const void* const* /*in*/, void* out, size_t first, size_t count) {
    for (size_t j = 0; j < count; ++j) static_cast<float*>(out)[j] = 1.0F / static_cast<float>(1 + first + j);
    return 0;
}

}  // namespace

TEST_CASE("reduces have one process's bits", "[results]") {
    for_each_fold([](const Kind& kind, Parts& parts, const void* init) {
        const Operand in(parts, kind.make_input(parts.split.starts.back()));
        const Operand out(parts, room_for(kind.out, 1), Operand::Extent::kWhole);
        // With no elements and no init, an operator that is not a built-in is an error for both.
        const par_status status = par_reduce(one_process(), in.whole, out.whole, kind.op, init);
        CHECK((status == PAR_OK || parts.split.starts.back() == 0));
        CHECK(par_mpi_reduce(default_job(), in.own, out.own, kind.op, init) == status);
        CHECK_NO(out.differences(parts, 0, 1));
    });
}

TEST_CASE("scans have one process's bits", "[results]") {
    for_each_fold([](const Kind& kind, Parts& parts, const void* init) {
        for (const bool is_exclusive : {false, true}) {
            CAPTURE(is_exclusive);
            const size_t size = parts.split.starts.back();
            const std::vector<Column> input = kind.make_input(size);
            const Operand in(parts, input);
            const Operand room(parts, room_for(kind.out, size));
            const bool is_in_place = size % 2 == 0 && std::ranges::equal(input, kind.out, {}, &Column::type);
            const Operand& out = is_in_place ? in : room;
            const par_status status = (is_exclusive ? par_exclusive_scan : par_inclusive_scan)(
                one_process(), in.whole, out.whole, kind.op, init);
            CHECK((status == PAR_OK || (is_exclusive && init == nullptr)));
            CHECK((is_exclusive ? par_mpi_exclusive_scan : par_mpi_inclusive_scan)(
                      default_job(), in.own, out.own, kind.op, init) == status);
            CHECK_NO(out.differences(parts, parts.split.first(), parts.split.size()));
        }
    });
}

TEST_CASE("a scan reads a map, and writes through a permutation", "[results]") {
    const Operator square = parse("(x) => x * x");
    for (const size_t size : {0, 9, 777}) {
        Parts parts(default_job(), next_split(size));
        CAPTURE(parts.split);
        const Operand in(parts, {ill_conditioned(PAR_F64, size)});
        const Column expected(PAR_F64, size);
        require_ok(par_inclusive_scan(one_process(), parts.views.map({in.whole}, square.get()),
                                      view(expected), PAR_SUM, nullptr));
        std::vector<uint32_t> places(parts.split.size());
        std::iota(places.rbegin(), places.rend(), 0);
        const par_array reversed = parts.part_of(Column(PAR_F64, size));
        CHECK_MPI(par_mpi_inclusive_scan(default_job(), parts.views.map({in.own}, square.get()),
                                         parts.views.permuted(reversed, view(places)), PAR_SUM, nullptr));
        std::vector<double> found = values_of<double>(parts.read(reversed));
        std::ranges::reverse(found);
        CHECK_NO(differences(Column::of(found), rows_of(expected, parts.split.first(), parts.split.size())));
    }
}

TEST_CASE("reduces by key have one process's bits, also for runs that span ranks", "[results]") {
    conformance::Random random(4);
    for_each_fold([&](const Kind& kind, Parts& parts, const void* init) {
        const size_t size = parts.split.starts.back();
        // A run's keys differ in their signs, so that only its first is the right one.
        const size_t odds = random.pick(std::array<size_t, 4>{1, 3, size / 3 + 1, SIZE_MAX});
        std::vector<Column> key_columns{Column(PAR_F32, size), Column(PAR_U8, size)};
        for (size_t j = 0, run = 0; j < size; ++j, run += random.one_in(odds) ? 1 : 0) {
            const float key = run % 2 == 0 ? 0 : NAN;
            key_columns[0].set(j, random.one_in(2) ? key : -key);
            key_columns[1].set(j, static_cast<uint8_t>(run / 2));
        }
        key_columns.resize(init != nullptr ? 2 : 1);
        CAPTURE(odds);
        const Operand keys(parts, key_columns);
        const Operand values(parts, kind.make_input(size));
        const Operand keys_out(parts, key_columns);
        const Operand out(parts, room_for(kind.out, size));
        size_t runs = 0;
        require_ok(par_reduce_by_key(one_process(), keys.whole, values.whole, keys_out.whole, out.whole,
                                     kind.op, &runs));
        size_t count = SIZE_MAX;
        CHECK_MPI(par_mpi_reduce_by_key(default_job(), keys.own, values.own, keys_out.own, out.own, kind.op,
                                        &count));
        size_t first = 0;
        size_t total = 0;
        CHECK_MPI(par_mpi_locate(default_job(), count, &first, &total));
        CHECK(total == runs);
        if (total != runs) return;
        CHECK_NO(keys_out.differences(parts, first, count));
        CHECK_NO(out.differences(parts, first, count));
    });
}

TEST_CASE("runs of computed keys are counted with a constant", "[results]") {
    const size_t size = 5000;
    Parts parts(default_job(), next_split(size));
    const Operator bucket = parse("() => i / 1300");
    const int32_t one = 1;
    const par_array keys =
        parts.views.of({.map = bucket.get(), .first = parts.split.first(), .size = parts.split.size()});
    const par_array ones = parts.views.of({.size = PAR_ANY_SIZE, .constant = &one}, {}, {PAR_I32});
    const par_array found_keys = parts.copy_of(Column(PAR_I16, 4));
    const par_array lengths = parts.copy_of(Column(PAR_I32, 4));
    size_t count = 0;
    CHECK_MPI(par_mpi_reduce_by_key(default_job(), keys, ones, found_keys, lengths, PAR_SUM, &count));
    CHECK(values_of<int16_t>(gathered(parts.read(par_slice(found_keys, 0, count)))) ==
          std::vector<int16_t>{0, 1, 2, 3});
    CHECK(values_of<int32_t>(gathered(parts.read(par_slice(lengths, 0, count)))) ==
          std::vector{1300, 1300, 1300, 1100});
}

TEST_CASE("a map's i counts through the whole array", "[results]") {
    const Operator weighted = parse("(x, table) => x * uniform(u32(philox(1, i, 0))) + table[i % 3]");
    const Operator pair = parse("(x, table) => (x + table[0], i)");
    const std::vector<float> table{1, 2, 3};
    for (const size_t size : {0, 5, 3333}) {
        for (const std::vector<par_type>& types :
             std::vector<std::vector<par_type>>{{PAR_F32}, {PAR_BF16}, {PAR_F32, PAR_I64}, {0, PAR_F32}}) {
            Parts parts(default_job(), next_split(size));
            CAPTURE(parts.split, types);
            const Operand x(parts, {ill_conditioned(PAR_F32, size)});
            const Operand out(parts, room_for(types, 1), Operand::Extent::kWhole);
            const par_op* const map = types.size() == 1 ? weighted.get() : pair.get();
            require_ok(par_transform_reduce(one_process(), size, std::array{x.whole, view(table)}.data(), 2,
                                            out.whole, map, PAR_SUM, nullptr));
            CHECK_MPI(par_mpi_transform_reduce(default_job(), parts.split.size(),
                                               std::array{x.own, view(table)}.data(), 2, out.own, map,
                                               PAR_SUM, nullptr));
            CHECK_NO(out.differences(parts, 0, 1));
        }
    }
}

TEST_CASE("a callback's first index counts through the whole array, and a built-in is a map",
          "[results][host]") {
    const size_t size = 9999;
    Parts parts(default_job(), next_split(size));
    par_op* callback = nullptr;
    require_ok(par_op_map_callback(give_positions, nullptr, nullptr, 0, PAR_F32, &callback));
    const Operand x(parts, {ill_conditioned(PAR_F32, size)});
    const Operand out(parts, room_for({PAR_F32}, 1), Operand::Extent::kWhole);
    for (const size_t inputs : {0, 2}) {
        const par_op* const map = inputs == 0 ? callback : PAR_PRODUCT;
        require_ok(par_transform_reduce(one_process(), size, std::array{x.whole, x.whole}.data(), inputs,
                                        out.whole, map, PAR_SUM, nullptr));
        CHECK_MPI(par_mpi_transform_reduce(default_job(), parts.split.size(), std::array{x.own, x.own}.data(),
                                           inputs, out.own, map, PAR_SUM, nullptr));
        CHECK_NO(out.differences(parts, 0, 1));
    }
    par_op_destroy(callback);
}

TEST_CASE("the job's backend does the work", "[results]") {
    Parts parts(default_job(), even_split(1000));
    const par_array numbers = parts.part_of(ill_conditioned(PAR_F32, 1000));
    const char* const device = std::getenv("PAR_TEST_DEVICE");
    CHECK((numbers.space != 0) == (device != nullptr));
    CHECK_MPI(par_mpi_inclusive_scan(default_job(), numbers, numbers, PAR_SUM, nullptr));
    CHECK(std::string(par_last_backend()) == (device != nullptr ? device : PAR_BEST_BACKEND));
}
