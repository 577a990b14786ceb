// A management datagram (MAD), and the agents that answer one. A field is named by its first bit
// and its width, as in the InfiniBand specification's tables and libibmad's fields.c.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "sim/hardware/umad/subnet.h"

namespace rankdrill::vgpu::umad {

inline constexpr std::size_t kDatagramBytes = 256;

struct Field {
  unsigned first_bit, bits;
};

class Bits {
 public:
  explicit Bits(std::span<std::uint8_t> bytes) : bytes_(bytes) {}

  std::uint64_t get(Field field) const {
    std::uint64_t value = 0;
    for (unsigned bit = field.first_bit; bit < field.first_bit + field.bits; ++bit)
      value = value << 1U | ((bytes_[bit / 8] & mask_of(bit)) != 0 ? 1U : 0U);
    return value;
  }
  // A value that does not fit stays at the largest that does, as a port's counters do.
  void set(Field field, std::uint64_t value) const {
    value = std::min(value, UINT64_MAX >> (64 - field.bits));
    for (unsigned bit = field.first_bit + field.bits; bit-- > field.first_bit; value >>= 1U)
      bytes_[bit / 8] = (bytes_[bit / 8] & ~mask_of(bit)) | ((value & 1U) != 0 ? mask_of(bit) : 0);
  }
  void clear() const { std::ranges::fill(bytes_, 0); }
  std::span<std::uint8_t> bytes() const { return bytes_; }

 private:
  static unsigned mask_of(unsigned bit) { return 0x80U >> bit % 8; }

  std::span<std::uint8_t> bytes_;
};

struct Query {
  Place entry;  // The port by which it came in.
  bool sets;    // Otherwise it only gets.
  int attribute, modifier;
  Bits data;  // The answer replaces it.
};

enum Status : std::uint8_t { kAnswered = 0, kUnsupportedAttribute = 0xc, kInvalidValue = 0x1c };

// For ibstat's kin, ibportstate and iblinkinfo: who a device is, and the state of its ports.
Status answer_as_subnet_agent(const Query& query);
// For perfquery and ibqueryerrors.
Status answer_as_performance_agent(const Query& query);

}  // namespace rankdrill::vgpu::umad
