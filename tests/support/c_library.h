#pragma once

#include <dlfcn.h>

#include <memory>
#include <stdexcept>

#include "support/process.h"

namespace tests {

// C source, compiled so that it computes as the expression language does.
class CLibrary {
public:
    explicit CLibrary(const std::string& source) {
        const TemporaryFolder folder;
        const std::string library = (folder.path() / "oracle.so").string();
        // Without -fno-builtin the compiler works out library functions of constants itself, to other last
        // bits.
        const Finished compiler = run({PAR_C_COMPILER, "-std=gnu11", "-w", "-Wno-parentheses", "-O0",
                                       "-fwrapv", "-ffp-contract=off", "-fno-builtin", "-shared", "-fPIC",
                                       folder.write("oracle.c", source), "-o", library, "-lm"});
        handle_.reset(compiler.status == 0 ? dlopen(library.c_str(), RTLD_NOW) : nullptr);
        if (!handle_)
            throw std::runtime_error("the oracle does not compile: " + compiler.err.substr(0, 2000));
    }

    template <class Function>
    Function* find(const std::string& name) const {
        return reinterpret_cast<Function*>(dlsym(handle_.get(), name.c_str()));
    }

private:
    std::unique_ptr<void, int (*)(void*)> handle_{nullptr, dlclose};
};

}  // namespace tests
