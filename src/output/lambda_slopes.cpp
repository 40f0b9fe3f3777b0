#include "output/lambda_slopes.h"

namespace tessera::output {

std::vector<LambdaPart> separate_parts(const FreeEnergySettings& settings) {
    std::vector<LambdaPart> parts;
    for (int part = 0; part < lambda_part_count; ++part) {
        if (settings.is_separate[part]) parts.push_back(static_cast<LambdaPart>(part));
    }
    return parts;
}

double reported_slope(const FreeEnergySettings& settings, const LambdaDependence& by_lambda,
                      LambdaPart part) {
    Lambdas slopes = by_lambda.slopes;
    slopes[LambdaPart::bonded] += by_lambda.constraint_slope;
    double slope = slopes[part];
    for (int other = 1; part == LambdaPart::remaining && other < lambda_part_count; ++other) {
        if (!settings.is_separate[other]) slope += slopes.values[other];
    }
    return slope;
}

}  // namespace tessera::output
