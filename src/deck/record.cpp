#include "deck/record.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "deck/limits.h"
#include "support/arithmetic.h"

namespace tessera::deck {

namespace {

bool starts_like_number(std::string_view word) {
    const std::size_t digit = word.find_first_not_of("+-.,");
    return digit != std::string_view::npos && is_digit(word[digit]);
}

}  // namespace

void Record::require(int count, std::string_view fields) const {
    if (size() < count) throw BadLine{format("too few fields; expected {}", fields)};
}

std::string_view Record::word(int column) const {
    if (column >= size()) throw BadLine{"too few fields"};
    return words_[column];
}

double Record::number(int column) const {
    if (const auto value = to_number(word(column))) return *value;
    throw BadLine{why_not_a_number(word(column))};
}

int Record::integer(int column) const {
    const auto value = to_integer(word(column));
    if (value && std::abs(static_cast<double>(*value)) < 2e9) return static_cast<int>(*value);
    throw BadLine{format("'{}' is {}", word(column), value ? "too large" : "not a whole number")};
}

int Record::whole_number(int column) const {
    const std::optional<std::int64_t> value = to_whole_number(word(column));
    return value && std::in_range<std::int16_t>(*value) ? static_cast<int>(*value)
                                                        : integer(column);
}

void Record::ignore_from(int column) const {
    if (column < size()) note_once("text after the last field is ignored; comments start with ';'");
}

void Record::note_once(std::string_view message) const {
    const auto is_same = [&](const Problem& problem) {
        return problem.message == message && problem.file == place_.file;
    };
    if (std::ranges::none_of(problems_.list(), is_same)) problems_.note(place_, "{}", message);
}

std::vector<double> Record::numbers_from(int column) const {
    std::vector<double> values;
    for (; column < size(); ++column) {
        const std::string_view text = words_[column];
        std::string_view rest = text;
        // Two numbers need no space between them if the second has a sign.
        do {
            const std::optional<double> value = take_number(rest);
            const bool is_word = !value || !rest.empty();  // "nan" is a number, "nanotube" is not
            if (is_word && !starts_like_number(text)) {
                ignore_from(column);
                return values;
            }
            if (!value || !std::isfinite(*value)) throw BadLine{why_not_a_number(text)};
            values.push_back(*value);
        } while (rest.starts_with('-') || rest.starts_with('+'));
        if (rest.empty() || (rest == "," && column + 1 == size())) continue;
        // Martini's elastic networks are written RUBBER_FC*1.000000.
        if (!rest.starts_with('*')) throw BadLine{why_not_a_number(text)};
        if (to_number(rest.substr(1)) != 1.0) {
            problems_.note({place_.file}, "as in GROMACS, a factor after '*' is not applied");
        }
        break;
    }
    return values;
}

const Function& Record::function(std::string_view directive, int column) const {
    const int number = column < size() ? whole_number(column) : 1;
    const Function* found = find_function(directive, std::abs(number));
    if (found && (number > 0 || found->is(Function::mirrorable))) return *found;
    throw BadLine{format("[ {} ] has no function type {}", directive, number)};
}

Parameters parameters_of(const Function& function, std::span<const double> values) {
    const int count = size_of(values);
    const int with_state_b = function.parameters + function.state_b_parameters;
    // The multiplicity of a periodic dihedral need not be repeated.
    const bool is_periodic = function.is_periodic();
    if (count != function.parameters && count != with_state_b &&
        !(is_periodic && count == with_state_b - 1) && function.term != TermKind::connection) {
        throw BadLine{format("[ {} ] type {} ({}) takes {} parameters, not {}", function.directive,
                             function.number, function.name, function.parameters, count)};
    }
    Parameters parameters{};
    std::copy_n(values.begin(), function.parameters, parameters.begin());
    if (is_periodic && parameters[2] != std::rint(parameters[2])) {
        throw BadLine{format("the multiplicity {} is not a whole number", parameters[2])};
    }
    if (is_periodic && std::abs(parameters[2]) > limits::multiplicity) {
        throw BadLine{format("the multiplicity {} passes the limit of {}", parameters[2],
                             limits::multiplicity)};
    }
    if (is_tabulated(function.term) &&
        (parameters[0] < 0 || parameters[0] > 1e9 || parameters[0] != std::rint(parameters[0]))) {
        throw BadLine{format("{} is not the number of a table", parameters[0])};
    }
    return parameters;
}

BothStates states_of(const Function& function, std::span<const double> values, bool matters) {
    const Parameters in_a = parameters_of(function, values);
    BothStates states = {in_a, in_a};
    if (matters && function.state_b_parameters > 0)
        std::ranges::copy(values.subspan(function.parameters), states.b.begin());
    return states;
}

}  // namespace tessera::deck
