#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// The part of HDF5's C interface that checkpoints and H5MD need. Failures throw
/// std::runtime_error. Numbers may be std::uint8_t, std::int64_t, std::uint64_t, float or double.
namespace tessera::output::hdf5 {

/// An empty shape is a scalar.
using Shape = std::vector<std::size_t>;

/// A file, group or dataset. Names may be paths, whose groups are made as they are needed.
class Object {
public:
    /// Files are in the earliest format, which opens even if its writer was killed.
    static Object create_file(const std::filesystem::path& path);
    static Object open_file(const std::filesystem::path& path, bool writable);
    static Object create_in_memory();
    static Object open_image(std::string_view image);

    Object create_group(const std::string& name) const;
    Object open(const std::string& name) const;
    bool has(const std::string& name) const;
    std::vector<std::string> members() const;
    bool is_group() const;
    void hard_link(const std::string& name, const std::string& target) const;
    void soft_link(const std::string& name, const std::string& target) const;

    template <class Number>
    void write(const std::string& name, const Number* values, const Shape& shape) const;
    template <class Number>
    std::vector<Number> read(const std::string& name) const;
    void write_texts(const std::string& name, const std::vector<std::string>& texts) const;
    std::vector<std::string> read_texts(const std::string& name) const;

    template <class Number>
    void write_scalar(const std::string& name, Number value) const {
        write(name, &value, {});
    }
    template <class Number>
    Number read_scalar(const std::string& name) const {
        return read<Number>(name).at(0);
    }

    /// One value makes a scalar attribute.
    void set_texts(const std::string& attribute, const std::vector<std::string>& texts) const;
    void set_integers(const std::string& attribute, const std::vector<int>& values) const;

    /// Empty, or nothing, if the object has no such attribute.
    std::string text_attribute(const std::string& attribute) const;
    std::optional<double> number_attribute(const std::string& attribute) const;

    // Valid only for a dataset. A row is all that shares an index in the first dimension.
    Shape shape() const;
    std::vector<double> read_row(std::size_t row) const;

    /// A dataset that grows along its first dimension, by append().
    template <class Number>
    Object create_series(const std::string& name, const Shape& row, int rows_per_chunk) const;
    template <class Number>
    void append(const Number* row) const;

    // Valid only for an Object that is a file.
    void flush() const;
    std::int64_t allocated_bytes() const;
    std::string image() const;

private:
    explicit Object(std::int64_t id);
    std::int64_t id() const { return *id_; }

    std::shared_ptr<const std::int64_t> id_;
};

}  // namespace tessera::output::hdf5
