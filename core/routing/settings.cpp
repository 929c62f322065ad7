#include "routing/settings.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "process/environment.h"
#include "process/float_mode.h"
#include "process/log.h"
#include "support/error.h"
#include "support/sized_struct.h"

namespace libpar {
namespace {

std::optional<uint32_t> parse_number(std::string_view text) {
    uint32_t number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

std::optional<uint32_t> parse_threads(std::string_view text) {
    if (lower_case(text) == "auto") return 0;
    const std::optional<uint32_t> threads = parse_number(text.starts_with('+') ? text.substr(1) : text);
    return threads <= kMostThreads ? threads : std::nullopt;
}

// A size such as 0, 4096, 64M, 64 MiB or 1.5GB. The units are powers of 1024, however they are spelt.
std::optional<size_t> parse_bytes(std::string_view text) {
    constexpr std::string_view kUnits = "kmgt";
    constexpr double kMostBytes = 0x1p62;
    const StandardFloatMode mode;
    double number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    const std::string lowered = lower_case(trim(std::string_view(end, text.end())));
    std::string_view suffix = lowered;
    if (const size_t unit = suffix.empty() ? kUnits.npos : kUnits.find(suffix[0]); unit != kUnits.npos) {
        number = std::ldexp(number, 10 * static_cast<int>(unit + 1));
        suffix.remove_prefix(suffix.substr(1).starts_with('i') ? 2 : 1);
    }
    if (error != std::errc() || !(number >= 0) || (!suffix.empty() && suffix != "b")) return std::nullopt;
    return static_cast<size_t>(std::clamp(number, 1.0, kMostBytes));
}

std::optional<host::InstructionSet> parse_instruction_set(std::string_view text) {
    const auto* found = std::ranges::find(host::kInstructionSetNames, lower_case(text));
    if (found == host::kInstructionSetNames.end()) return std::nullopt;
    return static_cast<host::InstructionSet>(found - host::kInstructionSetNames.begin());
}

std::optional<std::vector<Choice>> parse_choices(std::string_view text) {
    std::vector<Choice> choices;
    for (const std::string_view entry : split(text, ',')) {
        if (trim(entry).empty()) continue;
        const auto parts = split(entry, ':');
        Choice choice{lower_case(trim(parts[0])),
                      parts.size() == 2 ? parse_number(trim(parts[1])) : std::nullopt};
        if (choice.name.empty() || (parts.size() > 1 && (!choice.device || choice.is_wildcard())))
            return std::nullopt;
        choices.push_back(std::move(choice));
    }
    return choices;
}

class Reader {
public:
    explicit Reader(bool strict) : strict_(strict) {}

    // Returns nothing if the text is empty or invalid.
    template <class Parse>
    auto read(std::string_view name, std::string_view text, const Parse& parse,
              std::string_view choices) const {
        auto value = text.empty() ? std::nullopt : parse(text);
        if (text.empty() || value) return value;
        const std::string problem = concat(name, '=', in_quotes(text), " makes no sense; it takes ", choices);
        if (strict_) reject(problem);
        warn_once(problem + "; using the default");
        return value;
    }

    template <class Parse>
    auto read_variable(const char* name, const Parse& parse, std::string_view choices) const {
        return read(name, environment_value(name), parse, choices);
    }

    bool read_switch(const char* variable, par_switch option) const {
        if (option != PAR_DEFAULT) return option == PAR_ON;
        return read_variable(variable, parse_switch, kSwitchWords).value_or(false);
    }

    Preferences read_preferences(const char* variable, std::string_view option_name,
                                 const char* option) const {
        const bool in_code = option != nullptr && !trim(option).empty();
        const std::string_view name = in_code ? option_name : variable;
        const std::string_view text = in_code ? trim(option) : environment_value(variable);
        auto choices = read(name, text, parse_choices,
                            "names with optional device numbers, such as hip:1,tbb, or host or auto");
        return {concat(name, '=', in_quotes(text)), std::move(choices).value_or(std::vector<Choice>()),
                in_code};
    }

private:
    bool strict_;
};

}  // namespace

Settings read_settings(const par_options& options) {
    const bool strict = Reader(false).read_switch("PAR_STRICT", options.strict);
    const Reader reader(strict);
    reader.read_variable("PAR_LOG", parse_log_level, kLogLevelChoices);
    const host::InstructionSet best = host::best_instruction_set();
    const auto cap =
        reader.read_variable("PAR_INSTRUCTION_SET", parse_instruction_set, "baseline, sse4, avx2 or avx512");
    const auto read_threads = [&] {
        return reader
            .read_variable("PAR_NUM_THREADS", parse_threads,
                           concat("a number from 1 to ", kMostThreads, ", or 0 or auto for the default"))
            .value_or(0);
    };
    const Preferences backend = reader.read_preferences("PAR_BACKEND", "options.backend", options.backend);
    // The option "host" does not say which host backend, so PAR_BACKEND still chooses it.
    const bool leaves_host_open =
        backend.is_from_code && backend.choices.size() == 1 && backend.choices[0].name == "host";
    return {.backend = backend,
            .host_backend =
                reader.read_preferences("PAR_HOST_BACKEND", "options.host_backend", options.host_backend),
            .host_hint = leaves_host_open ? reader.read_preferences("PAR_BACKEND", "", nullptr) : backend,
            .threads = options.threads != 0 ? options.threads : read_threads(),
            .instruction_set = std::min(best, cap.value_or(best)),
            .strict = strict,
            .deterministic = reader.read_switch("PAR_DETERMINISTIC", options.deterministic),
            .asynchronous = options.asynchronous == PAR_ON,
            .stream = options.stream,
            .allocator =
                options.allocator != nullptr ? std::optional(read_sized(options.allocator)) : std::nullopt,
            .scratch_limit =
                reader.read_variable("PAR_SCRATCH_LIMIT", parse_bytes, "a size such as 0, 64M or 1.5GiB")
                    .value_or(0)};
}

}  // namespace libpar
