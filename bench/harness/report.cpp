#include "report.h"

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <map>

namespace bench {

std::string size_text(size_t size) {
    const std::string digits = std::to_string(size);
    const bool is_round = digits.size() > 2 && digits.find_first_not_of('0', 1) == std::string::npos;
    return is_round ? digits.substr(0, 1) + 'e' + std::to_string(digits.size() - 1) : digits;
}

std::string hardware() {
    std::ifstream file("/proc/cpuinfo");
    for (std::string line; std::getline(file, line);) {
        if (line.starts_with("model name")) return line.substr(line.find(':') + 2);
    }
    return "an unnamed processor";
}

void print(const Result& result, double target) {
    std::printf("%s at %s%s\n", result.work.c_str(), size_text(result.size).c_str(),
                result.is_first_call ? ", first call" : "");
    const Timing* best_peer = result.fastest(&Timing::is_peer);
    for (const Timing& timing : result.timings) {
        std::printf("  %-34s %9.1f", timing.name.c_str(), timing.rate);
        if (timing.heat_size != 0)
            std::printf("  out in the heat at %s", size_text(timing.heat_size).c_str());
        if (timing.role == Role::kLibpar && best_peer != nullptr) {
            const double ratio = timing.rate / best_peer->rate;
            std::printf("  %6.2fx", ratio);
            if (target != 0) std::printf("  target %.2f %s", target, ratio >= target ? "met" : "MISSED");
        }
        std::printf("\n");
    }
    std::fflush(stdout);
}

void print_times(const Result& result, double most_microseconds) {
    std::printf("%s at %s, in microseconds\n", result.work.c_str(), size_text(result.size).c_str());
    for (const Timing& timing : result.timings) {
        const double microseconds = static_cast<double>(result.size) / timing.rate;
        std::printf("  %-34s %9.1f", timing.name.c_str(), microseconds);
        if (timing.role == Role::kLibpar)
            std::printf("  target under %g %s", most_microseconds,
                        microseconds < most_microseconds ? "met" : "MISSED");
        std::printf("\n");
    }
    std::fflush(stdout);
}

void print(const Verdict& verdict) {
    const double target = verdict.row->target;
    std::map<std::string, std::vector<double>> ratios;
    for (const Cell& cell : verdict.cells) ratios[cell.backend].push_back(cell.ratio);
    std::printf("%s: target %.2f", verdict.row->title.c_str(), target);
    for (const auto& [backend, own] : ratios) {
        const auto [least, most] = std::ranges::minmax(own);
        std::printf(own.size() > 1 ? "; %s %.2f to %.2f" : "; %s %.2f", backend.c_str(), least, most);
    }
    const auto misses = [&](const Cell& cell) { return cell.ratio < target; };
    std::puts(std::ranges::any_of(verdict.cells, misses) ? ": MISSED" : ": met");
    for (const Cell& cell : verdict.cells) {
        if (!misses(cell)) continue;
        std::printf("  %s at %s, %s: %.2f of %s\n", cell.work.c_str(), size_text(cell.size).c_str(),
                    cell.backend.c_str(), cell.ratio, cell.rival.c_str());
    }
}

}  // namespace bench
