#include "conformance/view_recipe.h"

namespace conformance {

par_array ViewStorage::build(const ViewRecipe& recipe) {
    if (recipe.is_zeroed) return {};
    if (recipe.argument) {
        const par_array& array = arguments_[*recipe.argument];
        return recipe.step == 1 ? array : par_strided(array, recipe.step);
    }
    const size_t start = column_count_;
    column_count_ += recipe.columns.size();
    for (size_t k = 0; k < recipe.columns.size(); ++k) columns_.at(start + k) = build(recipe.columns[k]);
    par_view& view = views_.at(view_count_++);
    view = {.struct_size = sizeof view,
            .columns = recipe.columns.empty() ? nullptr : &columns_.at(start),
            .count = recipe.columns.size(),
            .map = recipe.map.get(),
            .types = recipe.types.empty() ? nullptr : recipe.types.data(),
            .type_count = recipe.types.size(),
            .first = recipe.first,
            .size = recipe.size,
            .descending = recipe.descending,
            .constant = recipe.constant.first_or_null(),
            .indices = recipe.indices_argument ? arguments_[*recipe.indices_argument] : par_array{}};
    return par_view_array(&view);
}

}  // namespace conformance
