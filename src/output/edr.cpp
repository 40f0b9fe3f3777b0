#include "output/edr.h"

#include "output/file.h"
#include "output/xdr.h"
#include "support/errors.h"
#include "support/format.h"

namespace tessera::output {
namespace {

constexpr int edr_version = 5;
constexpr int header_magic = -55555;
constexpr int frame_magic = -7777777;

// Readers detect single or double precision from these magic numbers.
constexpr float precision_probe = -2e10F;
constexpr int nominal_bytes_per_value = 4 * sizeof(float);

/// Reads what a frame's header says of its blocks, and returns their size. Negative if it is wrong.
std::int64_t read_size_of_blocks(XdrReader& in) {
    constexpr int type_of_doubles = 2;
    std::int64_t bytes = 0;
    for (int blocks = in.get_int(); blocks > 0; --blocks) {
        in.get_int();  // its id
        for (int lists = in.get_int(); lists > 0; --lists) {
            const int type = in.get_int();
            const std::int64_t count = in.get_int();
            if (type < 0 || type > type_of_doubles || count < 0) return -1;
            bytes += count * (type == type_of_doubles ? 8 : 4);
        }
    }
    return bytes;
}

void put_block_headers(XdrWriter& out, const std::vector<EnergyBlock>& blocks) {
    out.put_int(size_of(blocks));
    for (const EnergyBlock& block : blocks) {
        out.put_int(block.id);
        out.put_int(size_of(block.lists));
        for (const auto& list : block.lists) {
            out.put_int(static_cast<int>(list.index()));
            std::visit([&](const auto& numbers) { out.put_int(size_of(numbers)); }, list);
        }
    }
}

struct ListWriter {
    XdrWriter& out;

    void operator()(const std::vector<int>& list) const {
        for (const int number : list) out.put_int(number);
    }
    void operator()(const std::vector<float>& list) const {
        for (const float number : list) out.put_float(number);
    }
    void operator()(const std::vector<double>& list) const {
        for (const double number : list) out.put_double(number);
    }
};

/// Appends a frame's time and values to the table, unless the frame is truncated.
bool read_frame(XdrReader& in, EnergyTable& table) {
    if (in.get_float() != precision_probe || in.get_int() != frame_magic) return false;
    if (in.get_int() != edr_version) return false;
    const double time = in.get_double();
    const std::int64_t step = in.get_long();
    const int bytes_per_value = in.get_int() > 0 ? 12 : 4;
    in.take(16);  // the steps since the last frame, and the time step
    if (in.get_int() != size_of(table.series)) return false;
    in.get_int();
    const std::int64_t bytes_of_blocks = read_size_of_blocks(in);
    if (bytes_of_blocks < 0) return false;
    in.take(12);

    XdrReader values(in.take(table.series.size() * bytes_per_value));
    in.take(bytes_of_blocks);
    table.steps.push_back(step);
    table.times.push_back(time);
    for (EnergySeries& series : table.series) {
        series.values.push_back(XdrReader(values.take(bytes_per_value)).get_float());
    }
    return true;
}

}  // namespace

std::string encode_edr_header(const std::vector<Quantity>& quantities) {
    XdrWriter out;
    out.put_int(header_magic);
    out.put_int(edr_version);
    out.put_int(size_of(quantities));
    for (const Quantity& quantity : quantities) {
        out.put_string(quantity.name);
        out.put_string(quantity.unit);
    }
    return out.bytes();
}

std::string encode_edr_frame(const EnergyFrame& frame) {
    const auto samples = static_cast<int>(frame.since_frame.front().count);
    const bool has_sums = samples > 1;
    XdrWriter out;
    out.put_float(precision_probe);
    out.put_int(frame_magic);
    out.put_int(edr_version);
    out.put_double(frame.time);
    out.put_long(frame.step);
    out.put_int(has_sums ? samples : 0);
    out.put_long(frame.steps_since_frame);
    out.put_double(frame.time_step);
    out.put_int(size_of(frame.values));
    out.put_int(0);  // no distance restraints
    put_block_headers(out, frame.blocks);
    out.put_int(size_of(frame.values) * nominal_bytes_per_value);
    out.put_long(0);  // reserved
    for (int index = 0; index < size_of(frame.values); ++index) {
        out.put_float(frame.values[index]);
        if (!has_sums) continue;
        out.put_float(frame.since_frame[index].squared_deviations);
        out.put_float(frame.since_frame[index].mean * samples);
    }
    for (const EnergyBlock& block : frame.blocks) {
        for (const auto& list : block.lists) std::visit(ListWriter{out}, list);
    }
    return out.bytes();
}

const EnergySeries* EnergyTable::find(const std::string& name) const {
    const auto found = std::ranges::find(series, name, &EnergySeries::name);
    return found == series.end() ? nullptr : &*found;
}

EnergyTable read_edr(const std::filesystem::path& path) {
    const std::string bytes = File(path, File::Mode::read).read_all();
    const InputError foreign(format("{} is not an energy file of Tessera's", path.string()));
    XdrReader in(bytes);
    EnergyTable table;
    bool has_header = false;
    try {
        if (in.get_int() != header_magic || in.get_int() != edr_version) throw InputError(foreign);
        for (int left = in.get_int(); left > 0; --left) {
            table.series.push_back({in.get_string(), in.get_string()});
        }
        has_header = true;
        while (in.bytes_left() > 0) {
            if (!read_frame(in, table)) throw InputError(foreign);
        }
    } catch (const XdrEnd&) {
        if (!has_header) throw InputError(foreign);
    }
    return table;
}

}  // namespace tessera::output
