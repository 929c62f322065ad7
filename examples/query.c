/* Answers this over a table that is stored as columns:
 *
 *     SELECT customer, SUM(price * quantity) AS spent FROM sales
 *     WHERE day >= 90 AND quantity > 1
 *     GROUP BY customer ORDER BY spent DESC, customer LIMIT 10
 *
 *     query [ROWS] */
#include "example.h"

enum { LIMIT = 10 };

typedef struct {
    par_array customer, day, price, quantity;
} sales_table;

typedef struct {
    par_array customer, spent;
} answer;

static answer best_customers(sales_table sales) {
    /* WHERE: filtering the rows' numbers lets any column be picked afterwards. */
    const size_t size = sales.customer.size;
    const par_array every_row = allocate(size, PAR_U32);
    const par_array tested[] = {sales.day, sales.quantity};
    par_array rows = allocate(size, PAR_U32);
    size_t kept = 0;
    check(par_sequence(NULL, every_row, NULL, NULL));
    check(par_copy_if(NULL, every_row, tested, 2, rows,
                      expression("(day, quantity) => day >= 90 && quantity > 1"), &kept));
    rows = par_slice(rows, 0, kept);

    const par_array customers = allocate(kept, PAR_U32);
    const par_array amounts = allocate(kept, PAR_I64);
    const par_array factors[] = {rows, sales.price, sales.quantity};
    check(par_gather(NULL, sales.customer, rows, customers));
    check(par_transform(NULL, factors, 3, amounts,
                        expression("(row, price, quantity) => i64(price[row]) * quantity[row]")));

    /* GROUP BY */
    const par_array group_customers = allocate(kept, PAR_U32);
    const par_array totals = allocate(kept, PAR_I64);
    size_t groups = 0;
    check(par_sort_by_key(NULL, customers, amounts, PAR_ASCENDING));
    check(par_reduce_by_key(NULL, customers, amounts, group_customers, totals, PAR_SUM, &groups));

    /* ORDER BY and LIMIT: top-k is stable, so equal totals stay in the customers' order. */
    const size_t k = groups < LIMIT ? groups : LIMIT;
    const answer best = {.customer = allocate(k, PAR_U32), .spent = allocate(k, PAR_I64)};
    const par_array best_groups = allocate(k, PAR_U32);
    check(par_top_k(NULL, par_slice(totals, 0, groups), best.spent, best_groups, PAR_DESCENDING));
    check(par_gather(NULL, group_customers, best_groups, best.customer));
    return best;
}

int main(int argc, char** argv) {
    const size_t size = size_argument(argc, argv, 1000000, 1000000000);
    const size_t customer_count = size / 20 + 1;
    uint32_t* customer = host_zeros(size, sizeof *customer);
    uint16_t* day = host_zeros(size, sizeof *day);
    int32_t* price = host_zeros(size, sizeof *price);
    uint8_t* quantity = host_zeros(size, sizeof *quantity);
    for (size_t row = 0; row < size; ++row) {
        customer[row] = random_below(customer_count);
        day[row] = (uint16_t)random_below(365);
        price[row] = (int32_t)(1 + random_below(10000));
        quantity[row] = (uint8_t)(1 + random_below(5));
    }

    const answer best =
        best_customers((sales_table){upload(customer, size, PAR_U32), upload(day, size, PAR_U16),
                                     upload(price, size, PAR_I32), upload(quantity, size, PAR_U8)});

    /* The serial version: a total for each customer, from which the greatest is taken ten times. */
    int64_t* totals = host_zeros(customer_count, sizeof *totals);
    for (size_t row = 0; row < size; ++row) {
        if (day[row] >= 90 && quantity[row] > 1) totals[customer[row]] += (int64_t)price[row] * quantity[row];
    }
    uint32_t winners[LIMIT];
    int64_t spent[LIMIT];
    size_t found = 0;
    for (; found < LIMIT; ++found) {
        uint32_t winner = 0;
        for (uint32_t other = 1; other < customer_count; ++other) {
            if (totals[other] > totals[winner]) winner = other;
        }
        if (totals[winner] == 0) break;
        winners[found] = winner;
        spent[found] = totals[winner];
        totals[winner] = 0;
    }
    expect("spent", best.spent, spent, found);
    const uint32_t* best_customer = expect("customer", best.customer, winners, found);

    printf("%zu rows, ", size);
    print_list("best customers ", best_customer, found);
    printf(": right on %s\n", par_last_backend());
    free_everything();
    return 0;
}
