// The tables of Database::kSchemaVersion. A change here needs a new version, and a migration that
// opens tests/data/schema-1.sql.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace rankdrill {

inline constexpr std::int64_t kApplicationId = 0x524b4452;  // "RKDR".

struct TableSchema {
  std::string_view name, columns, definition;
};

inline constexpr TableSchema kAttemptsTable = {
    "attempts",
    "key, learner, front, exam, finished_ms, scenario, seed, level, cause, said, points, hints, "
    "seconds",
    "(key TEXT PRIMARY KEY, learner TEXT NOT NULL, front TEXT NOT NULL, exam INTEGER NOT NULL, "
    "finished_ms INTEGER NOT NULL, scenario TEXT NOT NULL, seed INTEGER NOT NULL, "
    "level TEXT NOT NULL, cause TEXT NOT NULL, said TEXT NOT NULL, points INTEGER NOT NULL, "
    "hints INTEGER NOT NULL, seconds REAL) STRICT"};

inline constexpr std::string_view kAttemptsIndex =
    "CREATE INDEX attempts_by_learner ON attempts (learner, finished_ms)";

inline constexpr std::array<TableSchema, 4> kTables = {{
    kAttemptsTable,
    {"settings", "name, value", "(name TEXT PRIMARY KEY, value TEXT NOT NULL)"},
    {"rooms", "id, state", "(id TEXT PRIMARY KEY, state TEXT NOT NULL)"},
    {"teams", "room, number, state",
     "(room TEXT NOT NULL, number INTEGER NOT NULL, state TEXT NOT NULL, "
     "PRIMARY KEY (room, number))"},
}};

}  // namespace rankdrill
