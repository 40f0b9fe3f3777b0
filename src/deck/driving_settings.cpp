#include <algorithm>

#include "deck/run_settings.h"

namespace tessera::deck {
namespace {

bool are_zeros(const std::vector<double>& values) {
    return std::ranges::all_of(values, [](double value) { return value == 0; });
}

std::vector<Vec3> read_accelerations(const Mdp& mdp) {
    const std::vector<double> values = mdp.numbers("accelerate");
    const std::size_t groups = mdp.words("acc-grps").size();
    if (are_zeros(values)) return {};
    if (values.size() != 3 * groups) {
        mdp.reject("accelerate",
                   format("it needs three values for each of the {} groups in acc-grps", groups));
        return {};
    }
    std::vector<Vec3> accelerations;
    for (std::size_t first = 0; first < values.size(); first += 3)
        accelerations.push_back({values[first], values[first + 1], values[first + 2]});
    return accelerations;
}

Matrix3 read_box_rates(const Mdp& mdp) {
    const std::vector<double> v = mdp.numbers("deform");
    if (are_zeros(v)) return {};
    if (v.size() != 6) {
        mdp.reject("deform", "it needs six values: a(x), b(y), c(z), b(x), c(x) and c(y)");
        return {};
    }
    return {{{v[0], 0, 0}, {v[3], v[1], 0}, {v[4], v[5], v[2]}}};
}

}  // namespace

void read_driving(const Mdp& mdp, Settings& settings) {
    DrivingSettings& driving = settings.driving;
    if (!settings.minimises()) driving.accelerations = read_accelerations(mdp);
    driving.cosine_acceleration = mdp.number("cos-acceleration");
    driving.box_rates = read_box_rates(mdp);
    driving.starts_flow = driving.deforms() && mdp.flag("deform-init-flow");
}

}  // namespace tessera::deck
