// query.c in C++: answers this over a table that is stored as columns.
//
//     SELECT customer, SUM(price * quantity) AS spent FROM sales
//     WHERE day >= 90 AND quantity > 1
//     GROUP BY customer ORDER BY spent DESC, customer LIMIT 10
//
//     query_cpp [ROWS]
#include <algorithm>

#include "example.hpp"

namespace {

constexpr size_t kLimit = 10;

struct Sales {
    par::vector<uint32_t> customer;
    par::vector<uint16_t> day;
    par::vector<int32_t> price;
    par::vector<uint8_t> quantity;
};

struct Answer {
    par::vector<uint32_t> customer;
    par::vector<int64_t> spent;
};

Answer best_customers(const Sales& sales, int first_day) {
    // WHERE: filtering the rows' numbers lets any column be picked afterwards.
    par::vector<uint32_t> every_row(sales.day.size(), par::uninitialized);
    par::vector<uint32_t> rows(sales.day.size(), par::uninitialized);
    par::sequence(every_row);
    rows.resize(
        par::copy_if(every_row, sales.day, sales.quantity, rows,
                     [first_day](auto day, auto quantity) { return day >= first_day && quantity > 1; }));

    par::vector<uint32_t> customers(rows.size(), par::uninitialized);
    par::vector<int64_t> amounts(rows.size(), par::uninitialized);
    par::gather(sales.customer, rows, customers);
    par::transform(
        rows, par::indexed(sales.price), par::indexed(sales.quantity), amounts,
        [](auto row, auto price, auto quantity) { return par::cast<int64_t>(price[row]) * quantity[row]; });

    // GROUP BY
    par::vector<uint32_t> group_customers(rows.size(), par::uninitialized);
    par::vector<int64_t> totals(rows.size(), par::uninitialized);
    par::sort_by_key(customers, amounts);
    totals.resize(par::reduce_by_key(customers, amounts, group_customers, totals));

    // ORDER BY and LIMIT: top-k is stable, so equal totals stay in the customers' order.
    const size_t k = std::min(totals.size(), kLimit);
    Answer best = {{k, par::uninitialized}, {k, par::uninitialized}};
    par::vector<uint32_t> best_groups(k, par::uninitialized);
    par::top_k(totals, best.spent, best_groups);
    par::gather(group_customers, best_groups, best.customer);
    return best;
}

void job(size_t size) {
    constexpr int kFirstDay = 90;
    std::vector<uint32_t> customer(size);
    std::vector<uint16_t> day(size);
    std::vector<int32_t> price(size);
    std::vector<uint8_t> quantity(size);
    std::vector<int64_t> totals(size / 20 + 1);
    for (size_t row = 0; row < size; ++row) {
        customer[row] = random_below(totals.size());
        day[row] = static_cast<uint16_t>(random_below(365));
        price[row] = static_cast<int32_t>(1 + random_below(10000));
        quantity[row] = static_cast<uint8_t>(1 + random_below(5));
    }

    const Answer best = best_customers({customer, day, price, quantity}, kFirstDay);

    // The serial version: a total for each customer, from which the greatest is taken ten times.
    for (size_t row = 0; row < size; ++row) {
        if (day[row] >= kFirstDay && quantity[row] > 1)
            totals[customer[row]] += int64_t{price[row]} * quantity[row];
    }
    std::vector<uint32_t> winners;
    std::vector<int64_t> spent;
    while (winners.size() < kLimit) {
        const auto greatest = std::max_element(totals.begin(), totals.end());
        if (*greatest == 0) break;
        winners.push_back(static_cast<uint32_t>(greatest - totals.begin()));
        spent.push_back(std::exchange(*greatest, 0));
    }
    expect("spent", best.spent, spent);
    std::printf("%zu rows, best customers", size);
    for (const uint32_t winner : expect("customer", best.customer, winners)) std::printf(" %u", winner);
}

}  // namespace

int main(int argc, char** argv) { return run_example(argc, argv, job); }
