#pragma once

#include <cstdint>
#include <string>

namespace tessera::output {

/// Shows how far a run is on standard error: as a bar on a terminal, else as a line now and then.
class Progress {
public:
    Progress();
    ~Progress();

    bool is_due() const;

    /// `fraction` is negative for a run without a last step.
    void show(double fraction, const std::string& text);

private:
    bool on_terminal_;
    bool drawn_ = false;
    double start_;
    double due_;
};

/// Such as "42 s", "7 min 05 s", "3 h 20 min" or "2 d 4 h".
std::string duration_text(double seconds);

}  // namespace tessera::output
