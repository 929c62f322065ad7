#pragma once

#include <sys/ioctl.h>
#include <unistd.h>

#include <iostream>
#include <string>

namespace parctl {

// One line on stderr that rewrites itself, if stderr is a terminal. Empty text clears it.
inline void show_progress(const std::string& text) {
    winsize terminal{};
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &terminal) != 0) return;
    std::cerr << "\r\033[K" << text.substr(0, terminal.ws_col > 1 ? terminal.ws_col - 1 : 79) << std::flush;
}

}  // namespace parctl
