#include "runner/catalogue/selection.h"

#include <fmt/format.h>

#include <random>

#include "base/base32.h"
#include "base/random.h"
#include "runner/catalogue/availability.h"

namespace rankdrill {
namespace {

constexpr unsigned kCodeDigits = 12, kHashBits = 28;
constexpr std::uint64_t kHashMask = (1U << kHashBits) - 1;

std::uint64_t hash_of(const std::string& scenario, Seed seed) {
  return Random(seed, scenario).next() & kHashMask;
}

// So that small seeds do not show as leading zeros.
Seed disguise(std::uint64_t hash) { return static_cast<Seed>(Random(hash, "code").next()); }

std::optional<std::uint64_t> code_value(std::string_view code) {
  const std::string digits = plain_base32(code);
  if (digits.size() != kCodeDigits) return std::nullopt;
  std::uint64_t value = 0;
  for (const char each : digits) {
    const std::size_t digit = kBase32Digits.find(each);
    if (digit == std::string_view::npos) return std::nullopt;
    value = value << 5U | digit;
  }
  return value;
}

}  // namespace

std::string make_code(const std::string& scenario, Seed seed) {
  const std::uint64_t hash = hash_of(scenario, seed);
  const std::uint64_t value = std::uint64_t{seed ^ disguise(hash)} << kHashBits | hash;
  std::string code;
  for (unsigned i = kCodeDigits; i-- > 0;) {
    code += kBase32Digits[value >> (5 * i) & 31U];
    if (i > 0 && i % 4 == 0) code += '-';
  }
  return code;
}

Selection read_code(std::string_view code, const std::vector<Scenario>& scenarios) {
  if (const auto value = code_value(code)) {
    const std::uint64_t hash = *value & kHashMask;
    const Seed seed = static_cast<Seed>(*value >> kHashBits) ^ disguise(hash);
    for (const Scenario& scenario : scenarios) {
      if (hash_of(scenario.id, seed) == hash) return {scenario, seed};
    }
  }
  throw BadInput(
      fmt::format("--code: '{}' is not the code of any drill here; a code has 12 letters and "
                  "digits, so check it for a slip",
                  code));
}

std::vector<Scenario> scenarios_to_draw_from(std::vector<Scenario> scenarios,
                                             const Platform& platform) {
  if (!platform.offers(Capability::kPyTorch))
    std::erase_if(scenarios, [](const Scenario& each) { return each.cause->needs_pytorch; });
  return scenarios;
}

Selection pick_next(const std::vector<Scenario>& scenarios, Seed seed, Layout layout,
                    const Platform& platform) {
  std::vector<Scenario> order = scenarios_to_draw_from(scenarios, platform);
  Random(seed, "next").shuffle(order);
  for (const Scenario& scenario : order) {
    if (available_plan(scenario, seed, layout, platform)) return {scenario, seed};
  }
  throw BadInput(kNothingToPick);
}

Seed fresh_seed() { return std::random_device()() % 1'000'000; }

}  // namespace rankdrill
