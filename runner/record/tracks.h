// Tracks, which are series of drills on one theme, and the exam.
#pragma once

#include "runner/record/repetition.h"

namespace rankdrill {

struct Track {
  std::string id, title, summary;
  Strings scenarios;
};

// The built-in tracks.
std::vector<Track> all_tracks();

// Whether every drill of it does.
bool needs_pytorch(const Track& track);

// Those of its drills that can run there, in an order that the seed picks, so that a drill's place
// does not name it. Throws CannotRun if there are none.
std::vector<Selection> drills_of(const Track& track, Seed seed, const DrillTarget& target);

inline constexpr int kExamDrills = 8, kExamMinutes = 40, kMostExamMinutes = 1440;

// Drills with one fault that can run on `target`, from as many different families as possible.
std::vector<Selection> exam_drills(const std::vector<Scenario>& scenarios, Seed seed,
                                   const DrillTarget& target);

}  // namespace rankdrill
