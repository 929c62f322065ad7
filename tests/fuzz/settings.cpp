// The variables that a context reads. An input is their values, in order, separated by '|'.
#include <par/par.h>

#include <array>
#include <cstring>
#include <sstream>

#include "fuzz/fuzzer.h"

namespace {

using fuzz::require;

constexpr std::array kVariables{"PAR_BACKEND", "PAR_HOST_BACKEND",  "PAR_NUM_THREADS",
                                "PAR_STRICT",  "PAR_DETERMINISTIC", "PAR_INSTRUCTION_SET",
                                "PAR_LOG",     "PAR_SCRATCH_LIMIT"};

void check_line(void* /*user*/, par_log_level /*level*/, const char* line) {
    require(std::strpbrk(line, "\n\r\x1b") == nullptr, "a line of the log is one line of plain text");
}

par_status sort_with(const par_options& options) {
    std::array keys{3, 1, 2};
    par_context* context = nullptr;
    par_status status = par_context_create(&options, &context);
    if (status == PAR_OK)
        status = par_sort(context, par_host_array(keys.data(), keys.size(), PAR_I32), PAR_ASCENDING);
    par_context_destroy(context);
    require(keys == (status == PAR_OK ? std::array{1, 2, 3} : std::array{3, 1, 2}),
            "keys are sorted, or as they were");
    return status;
}

}  // namespace

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    par_set_log_level(PAR_LOG_DEBUG);
    par_set_log_sink(check_line, nullptr);
    std::istringstream values(std::string(reinterpret_cast<const char*>(data), size));
    // Unlike setenv, putenv keeps no copy of each value for good.
    static auto& entries = *new std::array<std::string, kVariables.size()>();
    for (size_t k = 0; k < kVariables.size(); ++k) {
        std::string value;
        std::getline(values, value, '|');
        unsetenv(kVariables[k]);
        entries[k] = std::string(kVariables[k]) + '=' + value;
        putenv(entries[k].data());
    }
    require(sort_with({.struct_size = sizeof(par_options), .strict = PAR_OFF}) == PAR_OK,
            "no setting stops a lenient call");
    const char* const names_in_code[] = {"", getenv("PAR_HOST_BACKEND")};
    for (const char* in_code : names_in_code) {
        const par_status status = sort_with({.struct_size = sizeof(par_options), .backend = in_code});
        require(status == PAR_OK || status == PAR_ERROR_ARGUMENT || status == PAR_ERROR_UNAVAILABLE,
                par_last_error());
    }
    return 0;
}
