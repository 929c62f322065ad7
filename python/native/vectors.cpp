// The commonest calls, on NumPy vectors that libpar takes as they are. Python's general way to the same
// results would take a short call several times as long.
#include "vectors.h"

#include "calls.h"
#include "operands.h"

namespace libpar::python {
namespace {

// Each call gives None if its arguments are not such vectors.
class Vectors {
public:
    // `codes` has the type of each dtype that needs no conversion.
    Vectors(const nb::module_& numpy, nb::dict codes)
        : ndarray_(numpy.attr("ndarray")),
          empty_(numpy.attr("empty")),
          int64_(numpy.attr("dtype")("int64")),
          codes_(std::move(codes)) {}

    nb::object sort(nb::handle x, nb::handle descending) const {
        const std::optional<Vector> in = read(x);
        if (!in) return nb::none();
        const par_order order = order_of(descending);
        return vector(in->array.size, in->dtype, [&](par_array out) {
            const par_status status = par_copy(nullptr, in->array, out);
            return status != PAR_OK ? status : par_sort(nullptr, out, order);
        });
    }

    nb::object argsort(nb::handle x, nb::handle descending) const {
        const std::optional<Vector> in = read(x);
        if (!in) return nb::none();
        const par_order order = order_of(descending);
        return vector(in->array.size, int64_,
                      [&](par_array out) { return par_argsort(nullptr, in->array, out, order); });
    }

    // `folds` has the built-in, and the result's dtype, for each input dtype.
    nb::object fold(nb::handle x, const nb::dict& folds, bool is_scan) const {
        const std::optional<Vector> in = read(x);
        if (!in) return nb::none();
        const nb::object fitted = folds[in->dtype];
        const par_op* const op = nb::cast<const Op&>(fitted[0]).handle.get();
        const nb::object totals = vector(is_scan ? in->array.size : 1, fitted[1], [&](par_array out) {
            return (is_scan ? par_inclusive_scan : par_reduce)(nullptr, in->array, out, op, nullptr);
        });
        return is_scan ? totals : nb::object(totals[0]);
    }

    // libpar puts -0 below +0, where NumPy takes the first. So this also gives None if the extreme is a zero.
    nb::object arg_extreme(nb::handle x, bool is_max) const {
        const std::optional<Vector> in = read(x);
        if (!in) return nb::none();
        const nb::object position = vector(1, int64_, [&](par_array out) {
            return (is_max ? par_argmax : par_argmin)(nullptr, in->array, out);
        })[0];
        return in->array.type < PAR_F32 || nb::bool_(nb::object(x[position])) ? position : nb::none();
    }

    // A negative index raises IndexError.
    nb::object take(nb::handle x, nb::handle indices) const {
        const std::optional<Vector> in = read(x);
        const std::optional<Vector> places = read(indices);
        if (!in || !places || places->array.type < PAR_I32 || places->array.type > PAR_U64) return nb::none();
        return vector(places->array.size, in->dtype,
                      [&](par_array out) { return par_gather(nullptr, in->array, places->array, out); });
    }

    nb::object search(nb::handle sorted, nb::handle needles, bool is_right) const {
        const std::optional<Vector> keys = read(sorted);
        const std::optional<Vector> sought = read(needles);
        if (!keys || !sought || keys->array.type != sought->array.type) return nb::none();
        return vector(sought->array.size, int64_, [&](par_array out) {
            return (is_right ? par_upper_bound : par_lower_bound)(nullptr, keys->array, sought->array, out,
                                                                  PAR_ASCENDING);
        });
    }

private:
    struct Vector {
        par_array array;
        nb::object dtype;
    };

    static par_order order_of(nb::handle descending) {
        return nb::bool_(descending) ? PAR_DESCENDING : PAR_ASCENDING;
    }

    std::optional<Vector> read(nb::handle x) const {
        if (!x.type().is(ndarray_)) return std::nullopt;
        nb::object dtype = x.attr(dtype_name_);
        const nb::handle code = PyDict_GetItem(codes_.ptr(), dtype.ptr());
        if (!code.is_valid()) return std::nullopt;
        const std::optional<Array> array = from_numpy(x, dtype, nb::cast<par_type>(code));
        if (!array || array->axes.size() != 1 || array->size() == 0) return std::nullopt;
        const std::optional<par_array> flat = array->flat();
        return flat ? std::optional<Vector>({*flat, std::move(dtype)}) : std::nullopt;
    }

    template <class Fill>
    nb::object vector(size_t size, const nb::object& dtype, const Fill& fill) const {
        nb::object result = empty_(size, dtype);
        const par_array out = read(result).value().array;
        call_without_gil([&] { return fill(out); });
        return result;
    }

    nb::object ndarray_;
    nb::object empty_;
    nb::object int64_;
    nb::dict codes_;
    nb::object dtype_name_ = nb::steal(PyUnicode_InternFromString("dtype"));
};

}  // namespace

void bind_vectors(nb::module_& module) {
    const auto any = nb::arg().none();
    nb::class_<Vectors>(module, "Vectors")
        .def(nb::init<nb::module_, nb::dict>())
        .def("sort", &Vectors::sort, any, any)
        .def("argsort", &Vectors::argsort, any, any)
        .def("fold", &Vectors::fold, any, nb::arg(), nb::arg())
        .def("arg_extreme", &Vectors::arg_extreme, any, nb::arg())
        .def("take", &Vectors::take, any, any)
        .def("search", &Vectors::search, any, any, nb::arg());
}

}  // namespace libpar::python
