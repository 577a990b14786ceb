#include "runner/machine/frameworks.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <optional>

#include "base/errors.h"
#include "base/spelling.h"
#include "runner/machine/pip.h"

namespace rankdrill {
namespace {

std::optional<std::string> installed_version(const fs::path& site_packages, std::string package) {
  std::ranges::replace(package, '-', '_');
  const RE2 metadata(package + R"(-(.+)\.dist-info)");
  std::error_code missing;
  for (const auto& entry : fs::directory_iterator(site_packages, missing)) {
    if (std::string version; RE2::FullMatch(entry.path().filename().string(), metadata, &version))
      return version;
  }
  return std::nullopt;
}

}  // namespace

Strings Framework::requirements(const PyTorch& pytorch) const {
  Strings lines;
  for (const std::string& package : packages) {
    const auto version = installed_version(pytorch.folder.parent_path(), package);
    if (!version) {
      throw CannotRun(
          fmt::format("--framework {0} needs the package '{1}', and {2} has none. Get {3} with\n"
                      "  {4} get-pytorch --framework {0}\n"
                      "Or give --python an interpreter that has it.",
                      name, package, pytorch.python.string(), title, name_to_type()));
    }
    lines.push_back(fmt::format("{}=={}", package, *version));
  }
  return lines;
}

const std::vector<Framework>& all_frameworks() {
  static const std::vector<Framework> frameworks = {
      {"transformers",
       "Transformers with PEFT",
       {"transformers", "peft", "accelerate"},
       {"transformers.trainer", "transformers.models.llama.modeling_llama", "peft"}},
      {"nemo",
       "NVIDIA NeMo AutoModel",
       {"nemo-automodel", "transformers"},
       {"nemo_automodel.recipes.llm.train_ft", "nemo_automodel.components.models.llama.model"}},
  };
  return frameworks;
}

const Framework& framework_named(const std::string& name) {
  return find_named("framework", name, all_frameworks(), &Framework::name);
}

}  // namespace rankdrill
