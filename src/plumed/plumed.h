#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "model/bias.h"
#include "mpi/communicator.h"
#include "plumed/appended_files.h"
#include "plumed/instance.h"

namespace tessera::plumed {

/// Throws InputError if the file is missing.
void require_input(const std::filesystem::path& input);

/// A PLUMED input as a bias. The first rank alone runs the library.
class Plumed final : public Bias {
public:
    /// Finds the input and the library, and changes no file.
    Plumed(std::filesystem::path input, std::filesystem::path log, mpi::Communicator ranks);

    /// Reads the input, which opens its files.
    void start(const System& system, const Settings& settings, Use use,
               const ForceStates& saved) override;

    bool has_seen(std::int64_t step) const override { return seen_step_ == step; }
    void note_new_positions() override;
    const Request& request(std::int64_t step) override;
    void see(const Box& box, std::span<const Vec3> positions, const Potential* unbiased) override;
    const Response& response() const override { return response_; }
    void save(ForceStates& states) override;
    bool wants_to_stop() const override { return ranks_.any(stop_flag_ != 0); }

    /// Lets PLUMED write what it has saved for the end, such as a histogram without a stride.
    void finish();

private:
    void describe(const System& system, const Settings& settings, bool resumes);
    void prepare(std::int64_t step);
    void calculate(const Box& box, std::span<const Vec3> positions, const Potential* unbiased);
    void conclude_step(bool for_checkpoint);

    std::filesystem::path input_, log_path_;
    mpi::Communicator ranks_;
    bool minimises_ = false, is_dynamics_ = true;

    std::optional<std::int64_t> requested_step_, seen_step_;
    Request request_;
    Response response_;

    // On the first rank. PLUMED keeps pointers to the numbers.
    std::int64_t evaluations_ = 0;
    std::optional<std::int64_t> unconcluded_step_, repeated_step_;
    double time_step_ = 0, thermal_energy_ = 0, potential_energy_ = 0;
    std::vector<double> masses_, charges_;
    std::vector<Vec3> positions_, forces_;
    Matrix3 box_{}, virial_{};
    int stop_flag_ = 0;
    std::optional<Instance> instance_;
    std::optional<AppendedFiles> files_;
};

}  // namespace tessera::plumed
