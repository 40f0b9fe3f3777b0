#include "output/dhdl_record.h"

#include <array>
#include <cstdio>

#include "output/lambda_slopes.h"
#include "support/arithmetic.h"

namespace tessera::output {
namespace {

// GROMACS's numbers for the blocks.
constexpr int dhdl_collection_id = 4;
constexpr int dhdl_column_id = 6;

bool records_dhdl(const FreeEnergySettings& settings) {
    return settings.dhdl_interval > 0 && (settings.writes_derivatives || !settings.states.empty());
}

void append_number(std::string& text, const char* pattern, double value) {
    std::array<char, 48> digits{};
    std::snprintf(digits.data(), digits.size(), pattern, value);
    text += digits.data();
}

}  // namespace

bool DhdlRecord::has_file(const Settings& settings) {
    return records_dhdl(settings.free_energy) && settings.free_energy.has_dhdl_file;
}

DhdlRecord::DhdlRecord(const Settings& settings, const std::filesystem::path& path,
                       const ForceStates& saved)
    : settings_(settings) {
    if (path.empty() || !records_dhdl(settings.free_energy)) return;
    columns_ = dhdl_columns(settings);
    if (has_file(settings)) {
        file_.emplace(path, File::Mode::write);
        if (file_->size() == 0) file_->append(dhdl_heading(settings));
    } else if (const auto found = saved.find(waiting_rows_name); found != saved.end()) {
        const std::vector<double>& numbers = found->second;
        if (numbers.size() < 2 || numbers[0] != size_of(columns_)) return;  // of another deck
        first_time_ = numbers[1];
        waiting_rows_.assign(numbers.begin() + 2, numbers.end());
    }
}

void DhdlRecord::add(double time, const Sample& sample, const Observables& seen) {
    if (waiting_rows_.empty()) first_time_ = time;
    if (file_) append_number(unwritten_, "%.4f", time);
    for (const DhdlColumn column : columns_) {
        const double value = column.value(settings_.free_energy, sample, seen) + 0.0;
        if (file_) {
            append_number(unwritten_, " %#.8g", value);
        } else {
            waiting_rows_.push_back(value);
        }
    }
    if (file_) unwritten_ += '\n';
}

void DhdlRecord::flush() {
    if (unwritten_.empty()) return;
    file_->append(unwritten_);
    unwritten_.clear();
}

/// Says when the rows were sampled, and at which state.
EnergyBlock DhdlRecord::collection_block() const {
    const FreeEnergySettings& free_energy = settings_.free_energy;
    const int interval = free_energy.dhdl_interval;
    std::vector<double> numbers = {dhdl_temperature(settings_), first_time_,
                                   interval * settings_.time_step, free_energy.lambda.value_or(-1),
                                   interval * free_energy.lambda_per_step};
    if (!free_energy.state) return {dhdl_collection_id, {numbers}};
    const std::vector<LambdaPart> parts = separate_parts(free_energy);
    std::vector<int> state_and_parts = {*free_energy.state, size_of(parts)};
    for (const LambdaPart part : parts) {
        numbers.push_back(free_energy.states[*free_energy.state][part]);
        state_and_parts.push_back(static_cast<int>(part));
    }
    return {dhdl_collection_id, {numbers, state_and_parts}};
}

EnergyBlock DhdlRecord::column_block(std::size_t place) const {
    const FreeEnergySettings& free_energy = settings_.free_energy;
    const auto [kind, index] = columns_[place];
    int earlier_slopes = 0;
    std::vector<double> lambdas;
    for (const LambdaPart part : separate_parts(free_energy)) {
        if (kind == DhdlColumn::Kind::difference)
            lambdas.push_back(free_energy.states[index][part]);
        if (kind == DhdlColumn::Kind::slope && static_cast<int>(part) < index) ++earlier_slopes;
    }
    if (kind == DhdlColumn::Kind::slope) lambdas = {free_energy.lambda.value_or(-1)};
    std::vector<float> values;
    for (std::size_t at = place; at < waiting_rows_.size(); at += columns_.size())
        values.push_back(static_cast<float>(waiting_rows_[at]));
    return {dhdl_column_id, {std::vector{static_cast<int>(kind), earlier_slopes}, lambdas, values}};
}

// gmx bar wants the blocks in every frame, even without rows.
std::vector<EnergyBlock> DhdlRecord::take_blocks(double time) {
    if (file_ || columns_.empty()) return {};
    if (waiting_rows_.empty()) first_time_ = time;
    std::vector<EnergyBlock> blocks = {collection_block()};
    for (std::size_t place = 0; place < columns_.size(); ++place)
        blocks.push_back(column_block(place));
    waiting_rows_.clear();
    return blocks;
}

void DhdlRecord::save(ForceStates& states) const {
    states.erase(waiting_rows_name);
    if (waiting_rows_.empty()) return;
    std::vector<double>& numbers = states[waiting_rows_name];
    numbers = {static_cast<double>(columns_.size()), first_time_};
    numbers.insert(numbers.end(), waiting_rows_.begin(), waiting_rows_.end());
}

std::optional<OutputPosition> DhdlRecord::output_position() const {
    return file_ ? std::optional(position_of(*file_)) : std::nullopt;
}

}  // namespace tessera::output
