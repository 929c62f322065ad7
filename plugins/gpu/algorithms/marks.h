#pragma once

#include "gpu/recipe.h"
#include "gpu_kernel_texts.h"

namespace gpu {

// Adds kernels/marks.cl, over an operand of flags or else of keys.
inline void add_marks(Recipe& recipe, const par_operand& operand, bool has_flags) {
    has_flags ? recipe.source("keys", operand) : recipe.keys(operand.columns[0], PAR_ASCENDING);
    recipe.define("PAR_HAS_FLAGS", has_flags ? 1 : 0);
    recipe.include(texts::kMarks);
}

}  // namespace gpu
