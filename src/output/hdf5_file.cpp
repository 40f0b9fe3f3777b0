#include "output/hdf5_file.h"

#include <hdf5.h>

#include <mutex>
#include <stdexcept>
#include <string_view>

namespace tessera::output::hdf5 {
namespace {

/// Replicas write side by side, and many builds of HDF5 allow only one thread at a time.
std::recursive_mutex library_mutex;

/// The innermost HDF5 error. For a failed system call, HDF5 buries it in a dump of arguments.
std::string last_error() {
    std::string cause = "unknown error";
    const auto take_first = [](unsigned depth, const H5E_error2_t* error, void* text) -> herr_t {
        if (depth == 0) *static_cast<std::string*>(text) = error->desc;
        return 0;
    };
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, take_first, &cause);
    constexpr std::string_view opening = "error message = '";
    if (const std::size_t found = cause.find(opening); found != std::string::npos) {
        cause.erase(0, found + opening.size());
        return cause.substr(0, cause.find('\''));
    }
    return cause;
}

template <class Status>
Status checked(Status status) {
    if (status < 0) throw std::runtime_error(last_error());
    return status;
}

/// HDF5 prints its errors unless each thread says otherwise.
void silence() {
    // After a failed write, the library's own clean-up at exit crashes.
    [[maybe_unused]] static const herr_t once = H5dont_atexit();
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

/// Owns an HDF5 datatype, dataspace or property list.
class Handle {
public:
    explicit Handle(hid_t id) : id_(checked(id)) {}
    Handle(Handle&& other) noexcept : id_(other.id_) { H5Iinc_ref(id_); }
    ~Handle() { H5Idec_ref(id_); }
    operator hid_t() const { return id_; }

private:
    hid_t id_;
};

template <class Number>
hid_t type_of() {
    if constexpr (std::is_same_v<Number, std::uint8_t>) return H5T_NATIVE_UINT8;
    if constexpr (std::is_same_v<Number, std::int64_t>) return H5T_NATIVE_INT64;
    if constexpr (std::is_same_v<Number, std::uint64_t>) return H5T_NATIVE_UINT64;
    return std::is_same_v<Number, float> ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
}

Handle text_type() {
    Handle type(H5Tcopy(H5T_C_S1));
    checked(H5Tset_size(type, H5T_VARIABLE));
    checked(H5Tset_cset(type, H5T_CSET_UTF8));
    return type;
}

Handle space_of(const Shape& shape) {
    if (shape.empty()) return Handle(H5Screate(H5S_SCALAR));
    const std::vector<hsize_t> sizes(shape.begin(), shape.end());
    return Handle(H5Screate_simple(static_cast<int>(sizes.size()), sizes.data(), nullptr));
}

Handle making_groups() {
    Handle properties(H5Pcreate(H5P_LINK_CREATE));
    checked(H5Pset_create_intermediate_group(properties, 1));
    return properties;
}

/// Without time stamps, equal runs write equal files.
Handle dataset_properties() {
    Handle properties(H5Pcreate(H5P_DATASET_CREATE));
    checked(H5Pset_obj_track_times(properties, false));
    return properties;
}

/// Allocates only at the end of the file and on demand, and does not lock readers out.
Handle file_access() {
    silence();
    Handle properties(H5Pcreate(H5P_FILE_ACCESS));
    checked(H5Pset_meta_block_size(properties, 0));
    checked(H5Pset_small_data_block_size(properties, 0));
    checked(H5Pset_cache(properties, 0, 0, 0, 1));
    checked(H5Pset_file_locking(properties, false, true));
    return properties;
}

/// HDF5 takes files in memory that have one name for one file.
std::string name_in_memory() {
    static std::int64_t count = 0;
    return "/in memory " + std::to_string(++count) + "/";
}

std::vector<const char*> pointers_to(const std::vector<std::string>& texts) {
    std::vector<const char*> pointers;
    for (const std::string& text : texts) pointers.push_back(text.c_str());
    return pointers;
}

void write_dataset(hid_t parent, const std::string& name, hid_t type, const void* values,
                   const Shape& shape) {
    const Handle dataset(H5Dcreate2(parent, name.c_str(), type, space_of(shape), making_groups(),
                                    dataset_properties(), H5P_DEFAULT));
    if (values) checked(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
}

template <class Value>
std::vector<Value> read_dataset(hid_t parent, const std::string& name, hid_t type) {
    const Handle dataset(H5Dopen2(parent, name.c_str(), H5P_DEFAULT));
    std::vector<Value> values(checked(H5Sget_simple_extent_npoints(Handle(H5Dget_space(dataset)))));
    if (values.empty()) return values;
    checked(H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
    return values;
}

/// Nothing if the attribute is not there.
std::optional<Handle> single_attribute(hid_t object, const std::string& name) {
    silence();
    if (checked(H5Aexists(object, name.c_str())) == 0) return std::nullopt;
    Handle attribute(H5Aopen(object, name.c_str(), H5P_DEFAULT));
    if (H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) != 1)
        throw std::runtime_error("the attribute '" + name + "' is not one value");
    return attribute;
}

void write_attribute(hid_t object, const std::string& name, hid_t type, const void* values,
                     std::size_t count) {
    const Handle space = space_of(count == 1 ? Shape{} : Shape{count});
    const Handle attribute(H5Acreate2(object, name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT));
    checked(H5Awrite(attribute, type, values));
}

}  // namespace

Object::Object(std::int64_t id)
    : id_(new std::int64_t(checked(id)), [](const std::int64_t* held) {
          const std::lock_guard lock(library_mutex);
          H5Idec_ref(*held);
          delete held;
      }) {}

Object Object::create_file(const std::filesystem::path& path) {
    const std::lock_guard lock(library_mutex);
    const Handle access = file_access();
    return Object(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access));
}

Object Object::open_file(const std::filesystem::path& path, bool writable) {
    const std::lock_guard lock(library_mutex);
    const Handle access = file_access();
    return Object(H5Fopen(path.c_str(), writable ? H5F_ACC_RDWR : H5F_ACC_RDONLY, access));
}

Object Object::create_in_memory() {
    const std::lock_guard lock(library_mutex);
    const Handle access = file_access();
    checked(H5Pset_fapl_core(access, 1 << 16, false));
    return Object(H5Fcreate(name_in_memory().c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access));
}

Object Object::open_image(std::string_view image) {
    const std::lock_guard lock(library_mutex);
    const Handle access = file_access();
    checked(H5Pset_fapl_core(access, 1 << 16, false));
    checked(H5Pset_file_image(access, const_cast<char*>(image.data()), image.size()));  // copies
    return Object(H5Fopen(name_in_memory().c_str(), H5F_ACC_RDONLY, access));
}

Object Object::create_group(const std::string& name) const {
    const std::lock_guard lock(library_mutex);
    return Object(H5Gcreate2(id(), name.c_str(), making_groups(), H5P_DEFAULT, H5P_DEFAULT));
}

Object Object::open(const std::string& name) const {
    const std::lock_guard lock(library_mutex);
    return Object(H5Oopen(id(), name.c_str(), H5P_DEFAULT));
}

bool Object::has(const std::string& name) const {
    const std::lock_guard lock(library_mutex);
    return checked(H5Lexists(id(), name.c_str(), H5P_DEFAULT)) > 0;
}

std::vector<std::string> Object::members() const {
    const std::lock_guard lock(library_mutex);
    std::vector<std::string> names;
    const auto add = [](hid_t, const char* name, const H5L_info_t*, void* list) -> herr_t {
        static_cast<std::vector<std::string>*>(list)->emplace_back(name);
        return 0;
    };
    checked(H5Literate(id(), H5_INDEX_NAME, H5_ITER_INC, nullptr, add, &names));
    return names;
}

bool Object::is_group() const {
    const std::lock_guard lock(library_mutex);
    return H5Iget_type(id()) == H5I_GROUP;
}

void Object::hard_link(const std::string& name, const std::string& target) const {
    const std::lock_guard lock(library_mutex);
    checked(H5Lcreate_hard(id(), target.c_str(), id(), name.c_str(), making_groups(), H5P_DEFAULT));
}

void Object::soft_link(const std::string& name, const std::string& target) const {
    const std::lock_guard lock(library_mutex);
    checked(H5Lcreate_soft(target.c_str(), id(), name.c_str(), making_groups(), H5P_DEFAULT));
}

template <class Number>
void Object::write(const std::string& name, const Number* values, const Shape& shape) const {
    const std::lock_guard lock(library_mutex);
    write_dataset(id(), name, type_of<Number>(), values, shape);
}

template <class Number>
std::vector<Number> Object::read(const std::string& name) const {
    const std::lock_guard lock(library_mutex);
    return read_dataset<Number>(id(), name, type_of<Number>());
}

void Object::write_texts(const std::string& name, const std::vector<std::string>& texts) const {
    const std::lock_guard lock(library_mutex);
    write_dataset(id(), name, text_type(), pointers_to(texts).data(), {texts.size()});
}

std::vector<std::string> Object::read_texts(const std::string& name) const {
    const std::lock_guard lock(library_mutex);
    std::vector<std::string> texts;
    for (char* text : read_dataset<char*>(id(), name, text_type())) {
        texts.emplace_back(text ? text : "");
        H5free_memory(text);
    }
    return texts;
}

void Object::set_texts(const std::string& attribute, const std::vector<std::string>& texts) const {
    const std::lock_guard lock(library_mutex);
    write_attribute(id(), attribute, text_type(), pointers_to(texts).data(), texts.size());
}

void Object::set_integers(const std::string& attribute, const std::vector<int>& values) const {
    const std::lock_guard lock(library_mutex);
    write_attribute(id(), attribute, H5T_NATIVE_INT, values.data(), values.size());
}

std::string Object::text_attribute(const std::string& attribute) const {
    const std::lock_guard lock(library_mutex);
    const std::optional<Handle> found = single_attribute(id(), attribute);
    if (!found) return {};
    const Handle type(H5Aget_type(*found));
    if (H5Tget_class(type) != H5T_STRING)
        throw std::runtime_error("the attribute '" + attribute + "' is no text");
    if (checked(H5Tis_variable_str(type)) == 0) {
        std::string padded(H5Tget_size(type), '\0');
        checked(H5Aread(*found, type, padded.data()));
        return padded.substr(0, padded.find('\0'));
    }
    char* held = nullptr;
    checked(H5Aread(*found, type, static_cast<void*>(&held)));
    std::string text = held ? held : "";
    H5free_memory(held);
    return text;
}

std::optional<double> Object::number_attribute(const std::string& attribute) const {
    const std::lock_guard lock(library_mutex);
    const std::optional<Handle> found = single_attribute(id(), attribute);
    if (!found) return std::nullopt;
    double value = 0;
    checked(H5Aread(*found, H5T_NATIVE_DOUBLE, &value));
    return value;
}

Shape Object::shape() const {
    const std::lock_guard lock(library_mutex);
    silence();
    hsize_t sizes[H5S_MAX_RANK]{};
    const int rank = checked(H5Sget_simple_extent_dims(Handle(H5Dget_space(id())), sizes, nullptr));
    return Shape(sizes, sizes + rank);
}

std::vector<double> Object::read_row(std::size_t row) const {
    const std::lock_guard lock(library_mutex);
    silence();
    const Handle in_file(H5Dget_space(id()));
    hsize_t sizes[H5S_MAX_RANK]{};
    const hsize_t start[H5S_MAX_RANK] = {row};
    const int rank = checked(H5Sget_simple_extent_dims(in_file, sizes, nullptr));
    sizes[0] = 1;
    const Handle in_memory(H5Screate_simple(rank, sizes, nullptr));
    checked(H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start, nullptr, sizes, nullptr));
    std::vector<double> values(checked(H5Sget_simple_extent_npoints(in_memory)));
    checked(H5Dread(id(), H5T_NATIVE_DOUBLE, in_memory, in_file, H5P_DEFAULT, values.data()));
    return values;
}

template <class Number>
Object Object::create_series(const std::string& name, const Shape& row, int rows_per_chunk) const {
    const std::lock_guard lock(library_mutex);
    const auto with_rows = [&](hsize_t rows) {
        std::vector<hsize_t> sizes = {rows};
        for (const std::size_t size : row) sizes.push_back(size);
        return sizes;
    };
    const int rank = static_cast<int>(row.size()) + 1;
    const Handle space(
        H5Screate_simple(rank, with_rows(0).data(), with_rows(H5S_UNLIMITED).data()));
    const Handle properties = dataset_properties();
    checked(H5Pset_chunk(properties, rank, with_rows(rows_per_chunk).data()));
    checked(H5Pset_fill_time(properties, H5D_FILL_TIME_NEVER));
    return Object(H5Dcreate2(id(), name.c_str(), type_of<Number>(), space, making_groups(),
                             properties, H5P_DEFAULT));
}

template <class Number>
void Object::append(const Number* row) const {
    const std::lock_guard lock(library_mutex);
    silence();
    hsize_t sizes[H5S_MAX_RANK]{}, start[H5S_MAX_RANK]{};
    const int rank = checked(H5Sget_simple_extent_dims(Handle(H5Dget_space(id())), sizes, nullptr));
    start[0] = sizes[0]++;
    checked(H5Dset_extent(id(), sizes));
    sizes[0] = 1;
    const Handle in_memory(H5Screate_simple(rank, sizes, nullptr));
    const Handle in_file(H5Dget_space(id()));
    checked(H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start, nullptr, sizes, nullptr));
    checked(H5Dwrite(id(), type_of<Number>(), in_memory, in_file, H5P_DEFAULT, row));
}

void Object::flush() const {
    const std::lock_guard lock(library_mutex);
    checked(H5Fflush(id(), H5F_SCOPE_LOCAL));
}

std::int64_t Object::allocated_bytes() const {
    const std::lock_guard lock(library_mutex);
    hsize_t bytes = 0;
    checked(H5Fget_filesize(id(), &bytes));
    return static_cast<std::int64_t>(bytes);
}

std::string Object::image() const {
    const std::lock_guard lock(library_mutex);
    flush();
    std::string bytes(checked(H5Fget_file_image(id(), nullptr, 0)), '\0');
    checked(H5Fget_file_image(id(), bytes.data(), bytes.size()));
    return bytes;
}

#define FOR_NUMBER(Number)                                                                      \
    template void Object::write(const std::string&, const Number*, const Shape&) const;         \
    template std::vector<Number> Object::read(const std::string&) const;                        \
    template Object Object::create_series<Number>(const std::string&, const Shape&, int) const; \
    template void Object::append(const Number*) const

FOR_NUMBER(std::uint8_t);
FOR_NUMBER(std::int64_t);
FOR_NUMBER(std::uint64_t);
FOR_NUMBER(float);
FOR_NUMBER(double);

}  // namespace tessera::output::hdf5
