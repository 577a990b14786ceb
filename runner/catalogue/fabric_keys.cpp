#include "runner/catalogue/fabric_keys.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>

#include "base/random.h"
#include "runner/catalogue/variant_key.h"

namespace rankdrill {
namespace {

// A fabric that is listed twice is drawn twice as often.
std::vector<Fabric> fabrics_in(const Entry& key) {
  using enum Fabric;
  Strings names = fabric_names();
  names.emplace_back("any");
  std::vector<Fabric> fabrics;
  for (const Entry& each : key.one_or_more()) {
    if (const std::size_t number = each.one_of(names); number + 1 < names.size()) {
      fabrics.push_back(static_cast<Fabric>(number));
    } else {
      fabrics.insert(fabrics.end(),
                     {kEthernet, kEthernet, kEthernet, kInfiniBand, kInfiniBand, kRoce});
    }
  }
  return fabrics;
}

std::string text_of(const std::vector<Fabric>& fabrics) {
  Strings names = fabric_names();
  std::erase_if(names, [&](const std::string& name) {
    return std::ranges::none_of(fabrics, [&](Fabric each) { return name_of(each) == name; });
  });
  return fmt::to_string(fmt::join(names, " or "));
}

}  // namespace

FabricPlan choose_fabric(const std::vector<std::vector<Entry>>& stages, const World& world,
                         Seed seed) {
  const std::optional<Fabric> asked = world.layout.fabric;
  FabricPlan plan;
  std::optional<std::vector<Fabric>> allowed;
  if (asked) allowed = {*asked};
  for (const std::vector<Entry>& layers : stages) {
    if (const auto adapters = innermost(layers, "adapters"))
      plan.adapters_per_node = adapters->integer(1, vgpu::kAdaptersPerNode);
    const auto key = innermost(layers, "fabric");
    if (!key && asked) continue;
    const std::vector<Fabric> own = key ? fabrics_in(*key) : std::vector{Fabric::kEthernet};
    const std::vector<Fabric> others = allowed.value_or(own);
    allowed = others;
    std::erase_if(*allowed, [&](Fabric each) { return std::ranges::count(own, each) == 0; });
    if (allowed->empty()) {
      key.value_or(layers.front())
          .fail(fmt::format("this scenario runs on {}, and {} {}", text_of(own),
                            asked ? "--fabric is" : "the other stage runs on", text_of(others)));
    }
  }
  plan.is_optional = std::ranges::count(allowed.value(), Fabric::kEthernet) > 0;
  // A user's command may not use NCCL at all, so it gets a fabric only if one is wanted.
  if (!plan.is_optional || world.job_offers(Capability::kSettings))
    plan.kind = Random(seed, "fabric").pick(*allowed);
  return plan;
}

bool holds_on_fabric(const Entry& entry, const World& world) {
  const auto key = entry.find("fabric");
  if (!key) return true;
  const std::vector<Fabric> fabrics = fabrics_in(*key);
  const auto has = [&](Fabric fabric) { return std::ranges::count(fabrics, fabric) > 0; };
  return has(world.fabric.kind) && (!world.fabric.is_optional || has(Fabric::kEthernet));
}

}  // namespace rankdrill
