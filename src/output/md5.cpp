#include "output/md5.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <string>

namespace tessera::output {
namespace {

static_assert(std::endian::native == std::endian::little);

using Words = std::array<std::uint32_t, 4>;
constexpr std::size_t block_bytes = 64;

void absorb(const char* block, Words& digest) {
    constexpr int rotations[4][4] = {
        {7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};
    std::uint32_t message[16];
    std::memcpy(message, block, sizeof message);
    auto [a, b, c, d] = digest;
    for (int step = 0; step < 64; ++step) {
        const int round = step / 16;
        const Words mixed = {(b & c) | (~b & d), (d & b) | (~d & c), b ^ c ^ d, c ^ (b | ~d)};
        const std::array word = {step, 5 * step + 1, 3 * step + 5, 7 * step};
        const auto sine = static_cast<std::uint32_t>(0x1p32 * std::abs(std::sin(step + 1.0)));
        const std::uint32_t sum = a + mixed[round] + sine + message[word[round] % 16];
        a = d;
        d = c;
        c = b;
        b += std::rotl(sum, rotations[round][step % 4]);
    }
    digest = {digest[0] + a, digest[1] + b, digest[2] + c, digest[3] + d};
}

}  // namespace

Md5 md5_of(std::string_view bytes) {
    const std::uint64_t bits = 8 * bytes.size();
    std::string padded = std::string(bytes) + '\x80';
    while ((padded.size() + sizeof bits) % block_bytes != 0) padded += '\0';
    padded.append(reinterpret_cast<const char*>(&bits), sizeof bits);

    Words digest = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476};
    for (std::size_t at = 0; at < padded.size(); at += block_bytes) absorb(&padded[at], digest);
    return std::bit_cast<Md5>(digest);
}

}  // namespace tessera::output
