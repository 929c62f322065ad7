// A query like TPC-H's Q1, in one pass over the columns and with no temporary column.
//
//     SELECT flag, status, SUM(quantity), SUM(price), SUM(price * (100 - discount)),
//            SUM(price * (100 - discount) * (100 + tax)), SUM(discount), COUNT(*)
//     FROM items WHERE day <= 2436 GROUP BY flag, status
//
//     pricing_summary_cpp [ROWS]
#include "example.hpp"

namespace {

constexpr size_t kGroups = 6;
constexpr size_t kSums = 6;

// Prices are in cents, and discounts and taxes in percent.
struct Items {
    par::vector<uint16_t> day;
    par::vector<uint8_t> flag, status, quantity, discount, tax;
    par::vector<int64_t> price;
};

using Summary = std::array<par::vector<int64_t>, kSums>;

Summary summarize(const Items& items, int last_day) {
    const auto terms =
        par::map(items.quantity, items.price, items.discount, items.tax,
                 [](auto quantity, auto price, auto discount, auto tax) {
                     const auto discounted = price * (100 - discount);
                     return std::tuple(quantity, price, discounted, discounted * (100 + tax), discount, 1);
                 });
    const auto group =
        par::map(items.flag, items.status, [](auto flag, auto status) { return flag * 2 + status; });
    const auto is_shipped = par::map(items.day, [last_day](auto day) { return day <= last_day; });

    Summary sums;
    for (par::vector<int64_t>& column : sums) column.resize(kGroups);
    par::scatter_reduce_if(terms, group, is_shipped,
                           par::zip(sums[0], sums[1], sums[2], sums[3], sums[4], sums[5]));
    return sums;
}

template <class T>
std::vector<T> random_column(size_t size, size_t below) {
    std::vector<T> column(size);
    for (T& value : column) value = static_cast<T>(random_below(below));
    return column;
}

void job(size_t size) {
    constexpr int kLastDay = 2436;
    const auto day = random_column<uint16_t>(size, 2526);
    const auto flag = random_column<uint8_t>(size, 3);
    const auto status = random_column<uint8_t>(size, 2);
    const auto quantity = random_column<uint8_t>(size, 50);
    const auto discount = random_column<uint8_t>(size, 11);
    const auto tax = random_column<uint8_t>(size, 9);
    const auto price = random_column<int64_t>(size, 1'000'000);

    const Summary sums = summarize({day, flag, status, quantity, discount, tax, price}, kLastDay);

    std::vector<std::vector<int64_t>> serial(kSums, std::vector<int64_t>(kGroups));
    for (size_t row = 0; row < size; ++row) {
        const int64_t discounted = price[row] * (100 - discount[row]);
        const std::array<int64_t, kSums> terms = {
            quantity[row], price[row], discounted, discounted * (100 + tax[row]), discount[row], 1};
        for (size_t k = 0; k < kSums && day[row] <= kLastDay; ++k)
            serial[k][flag[row] * 2U + status[row]] += terms[k];
    }
    for (size_t k = 0; k < kSums; ++k) expect("sum " + std::to_string(k), sums[k], serial[k]);
    std::printf("%zu rows, in groups of", size);
    for (const int64_t count : serial.back()) std::printf(" %lld", static_cast<long long>(count));
}

}  // namespace

int main(int argc, char** argv) { return run_example(argc, argv, job); }
