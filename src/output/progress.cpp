#include "output/progress.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "output/process.h"
#include "support/arithmetic.h"
#include "support/format.h"

namespace tessera::output {
namespace {

constexpr double seconds_between_bars = 0.15;

// Lines come often at first, and then seldom enough for a run of days.
constexpr double least_seconds_between_lines = 2;
constexpr double most_seconds_between_lines = 300;

int terminal_columns() {
    winsize size{};
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

std::string bar(double fraction, int room) {
    const int width = std::min(room - 3, 30);
    if (fraction < 0 || width < 5) return {};
    const auto filled = static_cast<int>(fraction * width);
    return format("[{}{}] ", std::string(filled, '='), std::string(width - filled, ' '));
}

}  // namespace

Progress::Progress()
    : on_terminal_(isatty(STDERR_FILENO) != 0),
      start_(process_seconds()),
      due_(start_ + (on_terminal_ ? 0 : least_seconds_between_lines)) {}

Progress::~Progress() {
    if (drawn_) std::fputc('\n', stderr);
}

bool Progress::is_due() const {
    return process_seconds() >= due_;
}

void Progress::show(double fraction, const std::string& text) {
    const double now = process_seconds();
    fraction = std::min(fraction, 1.0);
    std::string line =
        fraction < 0 ? text : format("{:3.0f}%  {}", std::floor(100 * fraction), text);
    if (!on_terminal_) {
        tell(line);
        due_ = now + std::clamp((now - start_) / 2, least_seconds_between_lines,
                                most_seconds_between_lines);
        return;
    }
    const int room = terminal_columns() - 1;
    line = bar(fraction, room - size_of(line)) + line;
    std::fprintf(stderr, "\r%s\033[K", line.substr(0, room).c_str());
    drawn_ = true;
    due_ = now + seconds_between_bars;
}

std::string duration_text(double seconds) {
    constexpr std::int64_t minute = 60, hour = 60 * minute, day = 24 * hour;
    const std::int64_t whole = std::llround(std::min(seconds, 1e15));
    if (whole < minute) return format("{} s", whole);
    if (whole < hour) return format("{} min {:02} s", whole / minute, whole % minute);
    if (whole < day) return format("{} h {:02} min", whole / hour, whole % hour / minute);
    return format("{} d {} h", whole / day, whole % day / hour);
}

}  // namespace tessera::output
