// Which of its runs a room still needs.
#pragma once

#include <set>

#include "runner/room/room.h"

namespace rankdrill::room {

// Those that a team still has before it. A first run is of no use once its answer is out.
std::set<int> wanted_runs(const Room& room);
// Spoils the others that have not run yet.
void give_up_unwanted_runs(Room& room);

// Adds the names of the room's run folders, if it is over. Results and reports need none of them.
void add_spent_folders(const RoomState& state, Strings& names);
// For picks that no room has taken after all. Their copies of recordings may then be pruned.
void release_copies(const std::vector<Pick>& picks);

}  // namespace rankdrill::room
