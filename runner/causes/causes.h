// The root causes that rankdrill knows. Each is one TOML file: the built-in ones are under causes/,
// and a site's own are under site_cause_folder(). The files are read once, at the first look-up.
#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"
#include "base/text.h"

namespace rankdrill {

struct Cause;
using CauseGroup = std::vector<const Cause*>;

// What is true of a cause in any job. A drill on a user's own command says this in place of the
// scenario's account of the built-in job.
struct CauseNotes {
  std::string shows;  // How to recognise it.
  // These are empty for a cause that cannot be injected into a user's command.
  std::string explanation, trap;
  Strings hints;
  // Causes that cannot be told from this one without seeing inside the job.
  CauseGroup finer_causes;
};

// What triage says about a cause, and how it weighs it. docs/signatures.md explains each member.
struct TriageAdvice {
  std::string next, settles;
  Strings explains;
  bool is_of_whole_job = false;
  bool stops_training = false;
};

// causes/template.toml.in explains the keys that these members come from.
struct Cause {
  std::string family;
  std::string id;
  // The option as a learner reads it: the same in every drill, whether right or wrong there.
  std::string title;
  Strings also_called;
  // The group of similar causes that this cause's file declares, with this cause in it, or empty.
  CauseGroup look_alikes;
  const Cause* distant_look_alike = nullptr;
  CauseNotes notes;
  TriageAdvice advice;

  bool no_fault = false;
  bool needs_pytorch = false;  // The built-in job has no drill for it.
  bool triage_only = false;
  bool true_of_most_failures = false;

  bool is_built_in = false;
  fs::path file;  // Empty for one of OwnCauses.
};

// Causes that a recording or a saved scenario defines for itself, and that the catalogue lacks.
using OwnCauses = std::deque<Cause>;

fs::path built_in_cause_folder();
fs::path site_cause_folder();

// The catalogue: the causes that a scenario can have or offer. The built-in ones come first.
const std::vector<Cause>& all_causes();
// The catalogue and the causes that only triage names. The built-in ones come first.
const CauseGroup& causes_known_to_triage();
// What stands in for the look-alikes of a cause that has none.
const CauseGroup& default_look_alikes();

// A mistake in a site's file does not stop the look-ups here, so that it cannot lock anyone out of
// a record or a saved run. Commands that offer the site's causes call this, which throws BadInput
// for the first mistake.
void check_site_causes();

bool is_in_catalogue(std::string_view id);
// Whether it is in the catalogue of every installation.
bool is_built_in_cause(std::string_view id);
// Whether a site may have used this id before rankdrill did. Its cause or scenario then keeps it.
bool is_replaceable(std::string_view id);
// In the catalogue or in `own`. Throws BadInput.
const Cause& find_cause(std::string_view id, const OwnCauses& own = {});
// For an id that was stored earlier. If the cause is no longer known, its id serves as its title.
const Cause& stored_cause(std::string_view id, const OwnCauses& own = {});
std::string title_of_cause(std::string_view id);

}  // namespace rankdrill
