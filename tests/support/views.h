#pragma once

#include <list>
#include <vector>

#include "par/par.h"

namespace tests {

// Makes views for the C API, and keeps what they point to.
class Views {
public:
    par_array of(par_view view, std::vector<par_array> columns = {}, std::vector<par_type> types = {}) {
        Kept& kept = kept_.emplace_back(Kept{view, std::move(columns), std::move(types)});
        kept.view.struct_size = sizeof view;
        if (!kept.columns.empty()) {
            kept.view.columns = kept.columns.data();
            kept.view.count = kept.columns.size();
        }
        if (!kept.types.empty()) {
            kept.view.types = kept.types.data();
            kept.view.type_count = kept.types.size();
        }
        return par_view_array(&kept.view);
    }

    par_array zip(std::vector<par_array> columns) { return of({}, std::move(columns)); }
    par_array map(std::vector<par_array> columns, const par_op* op) {
        return of({.map = op}, std::move(columns));
    }
    par_array indices(size_t size) { return of({.size = size}); }
    par_array permuted(par_array whole, par_array places) { return of({.indices = places}, {whole}); }

private:
    struct Kept {
        par_view view;
        std::vector<par_array> columns;
        std::vector<par_type> types;
    };

    std::list<Kept> kept_;
};

}  // namespace tests
