#include "table.h"

#include <algorithm>

#include "error.h"

namespace libpar::mpi {
namespace {

Operator owned(par_op* op) { return {op, par_op_destroy}; }

uint64_t all_of(size_t columns) { return UINT64_MAX >> (64 - columns); }

// A GPU's allocator aligns arrays so, and its kernels then read whole vectors.
constexpr size_t kColumnAlignment = 256;

struct Allocation {
    explicit Allocation(par_context* its_context) : context(its_context) {}
    Allocation(const Allocation&) = delete;
    Allocation& operator=(const Allocation&) = delete;
    ~Allocation() { par_free(context, bytes); }

    par_context* context;
    par_array bytes{};
};

}  // namespace

Operator parse(const std::string& text) {
    par_op* op = nullptr;
    check(par_op_parse(text.c_str(), &op));
    return owned(op);
}

Operator bound(const std::string& text, const std::vector<par_array>& values) {
    par_op* op = nullptr;
    check(par_op_bind(parse(text).get(), values.data(), values.size(), &op));
    return owned(op);
}

std::string numbered(const char* name, size_t count) {
    std::string list;
    for (size_t k = 0; k < count; ++k) list += concat(k != 0 ? "," : "", name, std::to_string(k));
    return list;
}

bool is_zeroed(const par_array& array) { return array.type == 0 && array.data == nullptr && array.size == 0; }

bool is_float(par_type type) { return type == PAR_F32 || type == PAR_F64; }

par_array as_bits(par_array array) {
    if (array.type == PAR_F16 || array.type == PAR_BF16) array.type = PAR_U16;
    if (array.type == PAR_BOOL) array.type = PAR_U8;
    return array;
}

// A par_view with all that it points to.
struct Table::View {
    par_view view{.struct_size = sizeof(par_view)};
    par_view indices{.struct_size = sizeof(par_view)};
    std::vector<par_array> columns;
    Types types;
    Operator map;
    std::shared_ptr<const void> owner;
};

Table::Table(const char* name, const par_array& array) : array_(array) {
    par_array_info info{.struct_size = sizeof info};
    check(par_array_describe(array, name, &info));
    columns_.assign(info.columns, info.columns + info.count);
    size_ = info.size;
    space_ = info.space;
    computed_ = info.computed;
    permuted_ = info.permuted;
    descending_ = info.descending;
}

Table::Table(std::vector<par_array> columns, size_t size, uint64_t descending,
             std::shared_ptr<const void> owner)
    : columns_(std::move(columns)), size_(size), descending_(descending), owner_(std::move(owner)) {
    for (const par_array& column : columns_) space_ = std::max(space_, column.space);
    if (columns_.empty()) return;
    array_ = columns_[0];
    if (columns_.size() == 1 && descending == 0 && !is_zeroed(array_)) return;
    auto zip = std::make_shared<View>(View{.columns = columns_, .owner = owner_});
    zip->view.columns = zip->columns.data();
    zip->view.count = columns_.size();
    zip->view.descending = descending;
    array_ = par_view_array(&zip->view);
    owner_ = std::move(zip);
}

// The columns share one block, which on the host is then often the one that a sort of them has just used.
Table Table::allocate(par_context* context, const Types& types, size_t size, uint32_t space) {
    std::vector<size_t> starts{0};
    for (const par_type type : types) {
        size_t bytes = 0;
        if (__builtin_mul_overflow(size, par_type_size(type), &bytes) ||
            bytes > PTRDIFF_MAX / (2 * PAR_MOST_COLUMNS + 1))
            throw std::bad_alloc();
        starts.push_back(starts.back() +
                         (bytes + kColumnAlignment - 1) / kColumnAlignment * kColumnAlignment);
    }
    const auto memory = std::make_shared<Allocation>(context);
    check((space != 0 ? par_alloc : par_alloc_scratch)(context, starts.back(), PAR_U8, &memory->bytes));
    std::vector<par_array> columns(types.size());
    for (size_t k = 0; k < types.size(); ++k) {
        if (types[k] != 0)
            columns[k] = {static_cast<std::byte*>(memory->bytes.data) + starts[k], size, 0, types[k],
                          memory->bytes.space};
    }
    return {std::move(columns), size, 0, memory};
}

Types Table::types() const {
    Types all(columns_.size());
    std::ranges::transform(columns_, all.begin(), &par_array::type);
    return all;
}

Types Table::types_for(Types wanted) const {
    for (size_t k = 0; k < wanted.size(); ++k) wanted[k] = wanted[k] != 0 ? wanted[k] : columns_[k].type;
    return wanted;
}

// Makes this table the view's only operand.
Table Table::viewed(std::shared_ptr<View> view) const {
    view->columns = {array_};
    view->owner = owner_;
    view->view.columns = view->columns.data();
    view->view.count = 1;
    Table table = *this;
    table.array_ = par_view_array(&view->view);
    table.owner_ = std::move(view);
    return table;
}

Table Table::slice(size_t first, size_t size) const {
    if (first == 0 && size == size_) return *this;
    if (!is_stored()) return window(first, size);
    std::vector<par_array> parts = columns_;
    for (par_array& part : parts) part = is_zeroed(part) ? part : par_slice(part, first, size);
    return {std::move(parts), size, descending_, owner_};
}

Table Table::window(size_t first, size_t size) const {
    auto view = std::make_shared<View>();
    view->indices.first = first;
    view->indices.size = size;
    view->view.indices = par_view_array(&view->indices);
    Table table = viewed(std::move(view));
    table.size_ = size;
    table.permuted_ = all_of(columns_.size()) & ~computed_;
    return table;
}

Table Table::converted(const Types& wanted) const {
    const Types own = this->types();
    const Types types = types_for(wanted);
    if (types == own) return *this;
    const std::string names = numbered("x", own.size());
    auto view =
        std::make_shared<View>(View{.types = types, .map = parse(concat("(", names, ")=>(", names, ")"))});
    view->view.map = view->map.get();
    view->view.types = view->types.data();
    view->view.type_count = types.size();
    Table table = viewed(std::move(view));
    for (size_t k = 0; k < own.size(); ++k) table.columns_[k] = {.type = types[k]};
    table.computed_ = all_of(own.size());
    table.permuted_ = table.descending_ = 0;
    return table;
}

// A row of several columns has only numbers.
RowLayout::RowLayout(Types types) : types_(std::move(types)) {
    const auto align = [&](size_t multiple) {
        row_bytes_ = (row_bytes_ + multiple - 1) / multiple * multiple;
    };
    size_t widest = 1;
    for (const par_type type : types_) {
        const size_t bytes = par_type_size(type);
        align(bytes);
        offsets_.push_back(row_bytes_);
        row_bytes_ += bytes;
        widest = std::max(widest, bytes);
    }
    align(widest);
}

Table RowLayout::table(const std::byte* rows, size_t size, uint64_t descending) const {
    std::vector<par_array> columns;
    for (size_t k = 0; k < types_.size(); ++k) {
        columns.push_back(par_host_array(size != 0 ? rows + offsets_[k] : nullptr, size, types_[k]));
        columns.back().stride = static_cast<ptrdiff_t>(row_bytes_);
    }
    return {std::move(columns), size, descending};
}

}  // namespace libpar::mpi
