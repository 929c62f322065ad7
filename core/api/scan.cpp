#include "par/scan.h"

#include "api/checks.h"
#include "api/folds.h"
#include "routing/submit.h"

using namespace libpar;

namespace {

par_status scan(std::string_view call, Algorithm algorithm, par_context* context, par_array in, par_array out,
                const par_op* op, const void* init) {
    return guarded(call, [&] {
        check_input("in", in);
        check_output("out", out);
        require_size("out", out, "in", in.size);
        require_disjoint_or_same("in", in, out);
        Request request{
            .algorithm = algorithm, .call = call, .size = in.size, .inputs = {&in, 1}, .outputs = {&out, 1}};
        fit_scan(request, "in", op, init);
        submit(context, request);
    });
}

}  // namespace

par_status par_inclusive_scan(par_context* context, par_array in, par_array out, const par_op* op,
                              const void* init) {
    return scan(__func__, Algorithm::kInclusiveScan, context, in, out, op, init);
}

par_status par_exclusive_scan(par_context* context, par_array in, par_array out, const par_op* op,
                              const void* init) {
    return scan(__func__, Algorithm::kExclusiveScan, context, in, out, op, init);
}
