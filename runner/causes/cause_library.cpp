#include "runner/causes/cause_library.h"

#include <fmt/format.h>

#include <algorithm>
#include <list>

#include "base/spelling.h"
#include "runner/causes/cause_file.h"

namespace rankdrill {
namespace {

// A file after the first step of reading. It stays in place, because an Entry points into it.
struct CauseFile {
  CauseFile(const fs::path& file, bool is_built_in)
      : document(parse_toml(read_toml_text(file), file)) {
    check_cause_file(root());
    cause = read_cause_table(root());
    cause.file = file;
    cause.is_built_in = is_built_in;
  }

  Entry root() const { return {document, "the cause"}; }

  toml::table document;
  Cause cause;
};

// A learner commits to a cause by its id or its title, so each must name only one.
void check_distinct(const CauseFile& file, const std::list<CauseFile>& earlier) {
  const Cause& cause = file.cause;
  const std::string title = lowercase(cause.title);
  for (const CauseFile& each : earlier) {
    const Cause& other = each.cause;
    if (other.id == cause.id) {
      // This is how a site writes drills for a cause that only triage knew.
      if (other.is_built_in && other.triage_only && !cause.triage_only) continue;
      file.root()["id"].fail(
          fmt::format("{} also has the id '{}'; choose another", other.file.string(), cause.id));
    }
    if (const std::string others = lowercase(other.title);
        title == others || title == other.id || cause.id == others) {
      file.root()["title"].fail(
          fmt::format("{} has the same title or id; choose another", other.file.string()));
    }
  }
}

std::list<CauseFile> read_built_in(const fs::path& folder, const Entry& index) {
  std::list<CauseFile> files;
  for (const fs::path& file : toml_files_under(folder)) {
    if (file.parent_path() != folder) files.emplace_back(file, true);
  }
  Strings order;
  for (const Entry& id : index["order"].items()) order.push_back(id.text());
  files.sort([&](const CauseFile& one, const CauseFile& other) {
    return std::ranges::find(order, one.cause.id) < std::ranges::find(order, other.cause.id);
  });
  return files;
}

// A built-in cause that gives way is left to triage, whose advice on it the site's then inherits.
// Returns false for a site's cause that is only for triage, since the built-in one does that job.
bool make_way_for(const Cause& own, std::list<CauseFile>& files, const Strings& replaceable) {
  if (std::ranges::count(replaceable, own.id) == 0) return true;
  if (own.triage_only) return false;
  for (CauseFile& each : files)
    each.cause.triage_only |= each.cause.is_built_in && each.cause.id == own.id;
  return true;
}

void add_site_causes(const fs::path& folder, const Strings& replaceable,
                     std::list<CauseFile>& files, Strings& mistakes) {
  for (const fs::path& file : toml_files_under(folder)) {
    try {
      std::list<CauseFile> added;
      if (!make_way_for(added.emplace_back(file, false).cause, files, replaceable)) continue;
      check_distinct(added.back(), files);
      files.splice(files.end(), added);
    } catch (const BadInput& error) {
      mistakes.emplace_back(error.what());
    }
  }
}

}  // namespace

CauseLibrary::CauseLibrary(const fs::path& built_in_folder,
                           const std::optional<fs::path>& site_folder) try {
  const fs::path index_file = built_in_folder / "index.toml";
  const toml::table document = parse_toml(read_toml_text(index_file), index_file);
  const Entry index(document, "the index");
  std::list<CauseFile> files = read_built_in(built_in_folder, index);
  for (const Entry& id : index["replaceable"].items()) replaceable.push_back(id.text());
  if (site_folder) add_site_causes(*site_folder, replaceable, files, site_mistakes);

  catalogue.reserve(files.size());  // So that no cause moves once it is pointed at.
  std::vector<std::pair<Entry, Cause*>> unlinked;
  for (CauseFile& file : files) {
    Cause& cause = file.cause.triage_only ? triage_only_.emplace_back(std::move(file.cause))
                                          : catalogue.emplace_back(std::move(file.cause));
    known_to_triage.push_back(&cause);
    unlinked.emplace_back(file.root(), &cause);
  }
  for (const auto& [root, cause] : unlinked) {
    try {
      link_cause(root, known_to_triage, *cause);
    } catch (const BadInput& error) {
      if (cause->is_built_in) throw;
      site_mistakes.emplace_back(error.what());
    }
  }
  for (const Entry& id : index["default_look_alikes"].items())
    default_look_alikes.push_back(&find_named("cause", id.text(), catalogue, &Cause::id));
} catch (const BadInput& error) {
  throw CannotRun(fmt::format(
      "the built-in causes cannot be read ({}); build or install rankdrill again", error.what()));
}

}  // namespace rankdrill
