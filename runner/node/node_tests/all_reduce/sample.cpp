#include "runner/node/node_tests/all_reduce/sample.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>
#include <type_traits>

#include "sim/device/host_math.h"

namespace rankdrill::all_reduce {
namespace {

// The numbers repeat after this many. It is a prime, and more than a cluster has ranks.
constexpr int kPeriod = 257;
// An average of floats multiplies by a rounded 1/N, and bfloat16 has only eight bits.
constexpr double kAverageTolerance = 1.0 / 32;

template <class T>
void store_as(std::byte* element, double value) {
  const auto stored = static_cast<T>(value);
  std::memcpy(element, &stored, sizeof stored);
}

template <class T>
double load_as(const std::byte* element) {
  T stored{};
  std::memcpy(&stored, element, sizeof stored);
  return static_cast<double>(stored);
}

template <class T>
ElementType native_type(std::string_view name, ncclDataType_t id) {
  return {name, id, sizeof(T), std::is_integral_v<T>, store_as<T>, load_as<T>};
}

template <auto Narrow, auto Widen>
ElementType short_float(std::string_view name, ncclDataType_t id) {
  const auto store = [](std::byte* element, double value) {
    store_as<std::uint16_t>(element, Narrow(static_cast<float>(value)));
  };
  const auto load = [](const std::byte* element) -> double {
    return Widen(static_cast<std::uint32_t>(load_as<std::uint16_t>(element)));
  };
  return {name, id, sizeof(std::uint16_t), false, store, load};
}

// Two ranks decide each element, and the others give a number that changes nothing.
double contribution(ncclRedOp_t operation, int ranks, int rank, int element) {
  if (rank == element % ranks) return 2 + element % 7;
  if (rank == (element / 3 + 1) % ranks) return 3 + element % 5;
  if (operation == ncclMin) return 9;
  return operation == ncclProd ? 1 : 0;
}

double reduced(ncclRedOp_t operation, int ranks, int element) {
  double result = contribution(operation, ranks, 0, element);
  for (int rank = 1; rank < ranks; ++rank) {
    const double next = contribution(operation, ranks, rank, element);
    if (operation == ncclSum || operation == ncclAvg) result += next;
    if (operation == ncclProd) result *= next;
    if (operation == ncclMax) result = std::max(result, next);
    if (operation == ncclMin) result = std::min(result, next);
  }
  return operation == ncclAvg ? result / ranks : result;
}

// Enough for the largest sample, at any shift.
std::vector<std::byte> repeated(const ElementType& type, const std::function<double(int)>& value) {
  std::vector<std::byte> period(kPeriod * type.bytes);
  for (int i = 0; i < kPeriod; ++i) type.store(&period[i * type.bytes], value(i));
  std::vector<std::byte> elements;
  while (elements.size() < kMostSampleBytes + period.size())
    elements.insert(elements.end(), period.begin(), period.end());
  return elements;
}

}  // namespace

std::vector<ElementType> element_types() {
  return {native_type<std::int8_t>("int8", ncclInt8),
          native_type<std::uint8_t>("uint8", ncclUint8),
          native_type<std::int32_t>("int32", ncclInt32),
          native_type<std::uint32_t>("uint32", ncclUint32),
          native_type<std::int64_t>("int64", ncclInt64),
          native_type<std::uint64_t>("uint64", ncclUint64),
          short_float<host::to_fp16, host::from_fp16>("half", ncclHalf),
          native_type<float>("float", ncclFloat),
          native_type<double>("double", ncclDouble),
          short_float<host::to_bf16, host::from_bf16>("bfloat16", ncclBfloat16)};
}

std::vector<Operation> operations() {
  return {
      {"sum", ncclSum}, {"prod", ncclProd}, {"max", ncclMax}, {"min", ncclMin}, {"avg", ncclAvg}};
}

Sample::Sample(const ElementType& type, ncclRedOp_t operation, int ranks, int first_rank,
               int own_ranks)
    : type_(type),
      tolerance_(operation == ncclAvg && !type.is_integer ? kAverageTolerance : 0),
      expected_(repeated(type, [&](int element) { return reduced(operation, ranks, element); })) {
  for (int rank = first_rank; rank < first_rank + own_ranks; ++rank) {
    inputs_.push_back(
        repeated(type, [&](int element) { return contribution(operation, ranks, rank, element); }));
  }
}

std::span<const std::byte> Sample::shifted(const std::vector<std::byte>& elements,
                                           int iteration) const {
  return std::span(elements).subspan(iteration % kPeriod * type_.bytes);
}

void Sample::fill(std::span<std::byte> input, int own_rank, int iteration) const {
  std::memcpy(input.data(), shifted(inputs_.at(own_rank), iteration).data(), input.size());
}

std::int64_t Sample::count_wrong(std::span<const std::byte> result, int iteration) const {
  const std::span<const std::byte> expected = shifted(expected_, iteration);
  if (std::memcmp(result.data(), expected.data(), result.size()) == 0) return 0;
  std::int64_t wrong = 0;
  for (std::size_t at = 0; at < result.size(); at += type_.bytes) {
    const double right = type_.load(&expected[at]);
    wrong += std::abs(type_.load(&result[at]) - right) <= tolerance_ * right ? 0 : 1;
  }
  return wrong;
}

}  // namespace rankdrill::all_reduce
