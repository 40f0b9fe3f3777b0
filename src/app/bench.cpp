#include <cstdio>
#include <nlohmann/json.hpp>

#include "app/device_options.h"
#include "bench/limits.h"
#include "bench/reduction.h"
#include "gpu/restrictions.h"
#include "mpi/session.h"
#include "support/errors.h"
#include "support/format.h"

namespace tessera::app {
namespace {

using Json = nlohmann::ordered_json;

constexpr int format_version = 1;
constexpr int elements_on_gpu = 1 << 26, elements_on_cpu = 1 << 24;
constexpr double giga = 1e9, micro = 1e-6;

/// The options as given, and then without sub-groups, where the device has them.
std::vector<gpu::DeviceOptions> variants_of(const gpu::DeviceInfo& device,
                                            const gpu::DeviceOptions& options) {
    const gpu::Capabilities has = gpu::restricted(device, options).capabilities;
    std::vector<gpu::DeviceOptions> variants = {options};
    if (has.subgroup_size > 0) variants.emplace_back(options).subgroup_size = 0;
    return variants;
}

Json to_json(const bench::Answers& answers) {
    Json json;
    for (const auto& [name, value] : answers) json[name] = value;
    return json;
}

Json measure_pattern(gpu::Device& device, const bench::Pattern& pattern, int elements,
                     double copy) {
    const bench::Reduction reduction(device, pattern, elements);
    const bench::Answers answers = reduction.compute(), exact = reduction.exact();
    const double bandwidth = reduction.bytes_per_second();
    return {{"pattern", pattern.name},
            {"subgroups", device.capabilities().subgroup_size > 0},
            {"fp64", false},  // no kernel uses double precision
            {"correct", answers == exact},
            {"gb_per_second", bandwidth / giga},
            {"share_of_copy", bandwidth / copy},
            {"answers", to_json(answers)},
            {"exact", to_json(exact)}};
}

std::string as_line(const Json& row) {
    return format("{:<19}{:<12}{:>8.1f}{:>8.0f}%  {}\n", row["pattern"].get<std::string>(),
                  row["subgroups"].get<bool>() ? "with" : "without",
                  row["gb_per_second"].get<double>(), 100 * row["share_of_copy"].get<double>(),
                  row["correct"].get<bool>()
                      ? "exact"
                      : "WRONG: " + row["answers"].dump() + " for " + row["exact"].dump());
}

class Bench : public Command {
public:
    void declare(Usage& usage) override {
        usage.may_run_apart = true;
        usage.add({"what",
                   &what_,
                   "The six patterns of reduction, or the device's bandwidth and arithmetic peak",
                   "WHAT",
                   {"reductions", "limits"},
                   true});
        usage.add(
            {"--elements", &elements_, "The arrays' length; 2^26 on a GPU and 2^24 on a CPU", "N"});
        usage.add({"--json", &json_, "Print JSON instead of a table"});
        device_.declare(usage);
        usage.examples = {"tessera bench reductions",
                          "tessera bench limits --backend opencl --json"};
    }

    ExitStatus run() override {
        const gpu::DeviceInfo device = choose_device();
        const int elements =
            elements_.value_or(device.capabilities.is_gpu ? elements_on_gpu : elements_on_cpu);
        if (elements < 1 || elements > bench::most_elements)
            throw InputError(
                format("--elements must be from 1 to {}, not {}", bench::most_elements, elements));
        report_ = {{"format_version", format_version},
                   {"backend", device.backend},
                   {"device", device.name},
                   {"elements", elements}};
        table_ = format("{} ({}), {} elements\n", device.name, device.backend, elements);

        const ExitStatus status = what_ == "limits" ? measure_limits(device, elements)
                                                    : measure_reductions(device, elements);
        std::fputs((json_ ? report_.dump(2) + '\n' : table_).c_str(), stdout);
        if (std::fflush(stdout) != 0) throw std::runtime_error("cannot write to standard output");
        return status;
    }

private:
    gpu::DeviceInfo choose_device() const {
        if (mpi::Session::world().size() > 1)
            throw InputError("bench measures one device: run it without mpirun");
        const std::vector<gpu::DeviceInfo> devices = gpu::choose_devices(device_.get());
        if (devices.empty())
            throw InputError("bench needs an OpenCL or CUDA device, not the reference backend");
        return devices.front();
    }

    void add_figure(const char* key, const char* label, double value, const char* unit) {
        report_[key] = value;
        table_ += format("{:<40}{:>8.1f} {}\n", label, value, unit);
    }

    ExitStatus measure_limits(const gpu::DeviceInfo& device, int elements) {
        const bench::Limits limits =
            bench::measure_limits(*gpu::open_device(device, device_.get()), elements);
        add_figure("copy_gb_per_second", "Copy, read plus written",
                   limits.copy_bytes_per_second / giga, "GB/s");
        add_figure("gflop_per_second", "Multiply-add in single precision",
                   limits.operations_per_second / giga, "GFLOP/s");
        add_figure("launch_microseconds", "Empty launch", limits.launch_seconds / micro, "us");
        add_figure("host_gb_per_second", "To or from the host", limits.host_bytes_per_second / giga,
                   "GB/s");
        add_figure("host_round_microseconds", "Round trip through the host",
                   limits.host_round_seconds / micro, "us");
        return ExitStatus::done;
    }

    ExitStatus measure_reductions(const gpu::DeviceInfo& info, int elements) {
        const double copy = bench::copy_bandwidth(*gpu::open_device(info, device_.get()), elements);
        add_figure("copy_gb_per_second", "Copy, read plus written", copy / giga, "GB/s");
        table_ += "\nPattern            Sub-groups      GB/s  Of copy  Answer\n";
        ExitStatus status = ExitStatus::done;
        for (const gpu::DeviceOptions& variant : variants_of(info, device_.get())) {
            const auto device = gpu::open_device(info, variant);
            for (const bench::Pattern& pattern : bench::all_patterns()) {
                const Json row = measure_pattern(*device, pattern, elements, copy);
                if (!row["correct"].get<bool>()) status = ExitStatus::failed;
                table_ += as_line(row);
                report_["reductions"].push_back(row);
            }
        }
        return status;
    }

    std::string what_;
    std::optional<int> elements_;
    bool json_ = false;
    DeviceOptions device_;
    Json report_;
    std::string table_;
};

const Registration<Bench> registration(
    "bench", "Check and time the reductions, or measure a device's limits");

}  // namespace
}  // namespace tessera::app
