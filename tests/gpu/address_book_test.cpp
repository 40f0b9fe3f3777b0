#ifdef TESSERA_WITH_OPENCL

#include "opencl/address_book.h"

#include <gtest/gtest.h>

#include <array>

#include "gpu/selection.h"
#include "opencl/context.h"
#include "opencl/platforms.h"
#include "testing/devices.h"
#include "testing/messages.h"

namespace tessera::opencl {
namespace {

/// A driver whose buffers lie wherever the test puts them.
class Addresses : public ::testing::Test {
protected:
    cl_mem buffer_at(cl_ulong address) {
        auto* buffer = reinterpret_cast<cl_mem>(&names.at(places.size()));
        places[buffer] = address;
        return buffer;
    }

    std::array<char, 4> names{};
    std::map<cl_mem, cl_ulong> places;
    int questions = 0;
    Locate locate = [this](const std::vector<cl_mem>& buffers) {
        ++questions;
        std::vector<cl_ulong> addresses(buffers.size());
        for (std::size_t k = 0; k < buffers.size(); ++k) addresses[k] = places.at(buffers[k]);
        return addresses;
    };
    AddressBook book;
};

TEST_F(Addresses, ABufferInAnothersPlaceIsRefused) {
    cl_mem first = buffer_at(1000), intruder = buffer_at(1099);
    EXPECT_TRUE(book.enter(first, 100, locate));
    EXPECT_TRUE(book.enter(buffer_at(900), 100, locate));
    EXPECT_FALSE(book.enter(intruder, 16, locate));
    book.remove(first);
    EXPECT_TRUE(book.enter(intruder, 16, locate));
    EXPECT_EQ(book.address_of(intruder), 1099u);
}

TEST_F(Addresses, AreConfirmedOnceAfterEachCauseForDoubt) {
    cl_mem buffer = buffer_at(1000);
    book.enter(buffer, 100, locate);
    questions = 0;
    book.confirm(locate);
    book.confirm(locate);
    EXPECT_EQ(questions, 1);

    places[buffer] = 5000;
    book.suspect_moves();
    for (int attempt = 0; attempt < 2; ++attempt)
        EXPECT_TRUE(testing::fails_with([&] { book.confirm(locate); }, "--without raw-addresses"));
}

class SharedBook : public testing::DeviceTest {};
ON_DEVICES(SharedBook, testing::Target::cpu, testing::Target::opencl_gpu);

TEST_P(SharedBook, IsRecheckedAfterAnotherUsersAllocationOrProgram) {
    const FoundDevice found = find_devices().at(device().info().id);
    const Context user(found.handle, false, true), other(found.handle, false, false);
    const ProgramHandle program = build_locating_program(user.handle());
    const Locate on_device = make_locator(user.handle(), program.get(), user.queue());
    const auto is_rechecked = [&] {
        bool asked = false;
        user.addresses().confirm(
            [&](const std::vector<cl_mem>& buffers) {
                asked = true;
                return on_device(buffers);
            },
            &user);
        return asked;
    };

    std::vector<std::unique_ptr<gpu::Memory>> buffers(300);  // more than one batch
    for (auto& buffer : buffers) ASSERT_TRUE(buffer = try_allocate(user, 64));
    EXPECT_TRUE(is_rechecked());
    EXPECT_FALSE(is_rechecked());

    EXPECT_TRUE(try_allocate(other, 64));
    EXPECT_TRUE(is_rechecked());

    device().compile_text("idle.cl", "KERNEL(1) void idle(GLOBAL int* out) {}", {})->kernel("idle");
    EXPECT_TRUE(is_rechecked());
}

class FailedEdit : public testing::DeviceTest {};
ON_DEVICES(FailedEdit, testing::Target::cpu);

TEST_P(FailedEdit, IsReportedOnceAndTheKernelTakesBuffers) {
    gpu::DeviceInfo info = device().info();
    info.capabilities.raw_addresses = true;  // though a CPU's binaries are no PTX
    const auto claiming = gpu::open_device(info, {});
    const gpu::Buffer<int> out(*claiming, 1);
    ::testing::internal::CaptureStderr();
    gpu::Plan plan;
    for (const int term : {3, 4}) {
        const auto program = claiming->compile_text(
            "add.cl", "KERNEL(1) void add(GLOBAL int* out) { *out += TERM; }",
            gpu::Constants().set("TERM", term));
        plan.launch(gpu::Phase::update, program->kernel("add"), 1, {{"out", out}});
    }
    const std::string warnings = ::testing::internal::GetCapturedStderr();
    claiming->run(plan);
    EXPECT_EQ(out.read().front(), 7);
    EXPECT_NE(warnings.find("could not be edited"), std::string::npos);
    EXPECT_EQ(warnings.find("could not be edited"), warnings.rfind("could not be edited"));
    EXPECT_NE(claiming->info().addressing.find("failed"), std::string::npos);
}

}  // namespace
}  // namespace tessera::opencl

#endif
