// The numbers that a test really reduces, and the answers that it must get.
#pragma once

#include <nccl.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace rankdrill::all_reduce {

// A message of any size is really sent as a sample of at most this much.
inline constexpr std::size_t kMostSampleBytes = 128 << 10U;

struct ElementType {
  std::string_view name;
  ncclDataType_t id;
  std::size_t bytes;
  bool is_integer;
  void (*store)(std::byte* element, double value);
  double (*load)(const std::byte* element);
};

struct Operation {
  std::string_view name;
  ncclRedOp_t id;
};

// By nccl-tests' names, and in its order.
std::vector<ElementType> element_types();
std::vector<Operation> operations();

// The numbers are small integers, so that their sum or product is exact in every type and in any
// order. They shift with each iteration, so that the last one's result cannot pass for this one's.
class Sample {
 public:
  // For a process that has `own_ranks` of them, starting at `first_rank`.
  Sample(const ElementType& type, ncclRedOp_t operation, int ranks, int first_rank, int own_ranks);

  void fill(std::span<std::byte> input, int own_rank, int iteration) const;
  std::int64_t count_wrong(std::span<const std::byte> result, int iteration) const;

 private:
  std::span<const std::byte> shifted(const std::vector<std::byte>& elements, int iteration) const;

  ElementType type_;
  double tolerance_;
  std::vector<std::vector<std::byte>> inputs_;
  std::vector<std::byte> expected_;
};

}  // namespace rankdrill::all_reduce
