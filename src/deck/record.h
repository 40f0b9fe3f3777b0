#pragma once

#include "deck/functions.h"
#include "deck/text.h"

namespace tessera::deck {

/// Why a line of a topology cannot be used. The reader reports it and goes on to the next.
struct BadLine {
    std::string message;
    bool is_lookup = false;  // a missing force-field entry, on which other lines fail too
};

/// One line of a topology. Its accessors throw BadLine.
class Record {
public:
    Record(std::string_view text, Place place, Problems& problems)
        : words_(split(text)), place_(place), problems_(problems) {}

    int size() const { return static_cast<int>(words_.size()); }
    Place place() const { return place_; }
    Problems& problems() const { return problems_; }

    /// Throws unless there are `count` fields; `fields` names them for the message.
    void require(int count, std::string_view fields) const;

    std::string_view word(int column) const;
    double number(int column) const;
    int integer(int column) const;

    /// Also takes "3.0", for the fields in which GROMACS does.
    int whole_number(int column) const;

    /// The numbers from `column` on. As in GROMACS, the first non-number ends the list.
    std::vector<double> numbers_from(int column) const;

    /// Notes any fields from `column` on, which mean nothing to GROMACS either.
    void ignore_from(int column) const;

    /// Makes a note at the first line of each file that deserves it.
    void note_once(std::string_view message) const;

    /// The function type in `column`, or type 1 if the line is shorter.
    const Function& function(std::string_view directive, int column) const;

private:
    Words words_;
    Place place_;
    Problems& problems_;
};

/// The parameters of state A. Throws BadLine unless the function takes that many values.
Parameters parameters_of(const Function& function, std::span<const double> values);

/// The same with state B, which is read only if it `matters`.
BothStates states_of(const Function& function, std::span<const double> values, bool matters);

}  // namespace tessera::deck
