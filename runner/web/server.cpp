#include "runner/web/server.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <algorithm>

#include "runner/files/folders.h"
#include "runner/machine/resources.h"
#include "runner/web/routes/router.h"

namespace rankdrill::web {
namespace {

// Two servers would each run the rooms' jobs, and overwrite each other's rows.
Descriptor lock_home() {
  Descriptor lock = open_file(data_home() / "serve.lock", O_RDWR | O_CREAT, 0600);
  if (flock(lock.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw CannotRun(
        fmt::format("another rankdrill is already serving {}; use its link, stop it, or set "
                    "RANKDRILL_HOME to another folder",
                    data_home().string()));
  }
  return lock;
}

std::string origin_of(const HttpServer& http, const std::string& address) {
  const bool is_v6 = address.find(':') != std::string::npos;
  return fmt::format(
      "http://{}:{}",
      http.is_on_every_address() ? own_host_name() : (is_v6 ? "[" + address + "]" : address),
      http.port());
}

// A hung PyTorch job keeps its memory, and those that are yet to run must still find some.
int live_incidents(const ServerConfig& config, const Platform& platform) {
  if (!platform.offers().covers({Capability::kLocalNodes, Capability::kPyTorch}))
    return config.options.live;
  const auto available_mib = static_cast<std::int64_t>(available_memory_bytes() >> 20U);
  const std::int64_t fit =
      available_mib / platform.workload->mib_per_rank() / config.layout.world_size();
  return static_cast<int>(std::clamp<std::int64_t>(fit - config.jobs, 1, config.options.live));
}

}  // namespace

void serve(ServerConfig config) {
  const ServerOptions& options = config.options;
  if (std::error_code unreadable;
      options.recordings && !fs::is_directory(*options.recordings, unreadable))
    throw BadInput(
        fmt::format("--recordings: there is no folder {}", options.recordings->string()));
  asio::io_context io;
  std::optional<Router> router;  // No request is read until the loop runs.
  const HttpServer http(
      io, options.address, options.port,
      [&](const auto& request, const auto& reply) { router->handle(request, reply); });
  const SiteGuard guard(options.public_url, http.is_on_loopback());

  Database database(Database::usual_file());
  const Descriptor lock = lock_home();
  const Platform platform = choose_platform_to_play(config.platform);
  platform.start_loading();
  const room::RoomPlanner planner(std::move(config.scenarios), config.layout, platform,
                                  options.recordings.value_or(importing::recordings_folder()));
  LongPolls long_polls(io, [&] { return refusal_response(config.on_trouble); });
  room::RoomService rooms(
      io, database, platform,
      {config.jobs, options.queue, live_incidents(config, platform), config.idle_limit},
      {std::bind_front(&LongPolls::note_change, &long_polls), config.on_trouble});
  const std::string key = room::RoomStore(database).instructor_key(options.new_key);
  database.run("PRAGMA busy_timeout = 500");  // From here on, every room waits with it.
  Services services{database, planner, rooms, long_polls, guard.public_origin()};
  router.emplace(services, guard, key, config.on_trouble);

  // A fragment is never sent, so no proxy's log has the key.
  config.on_ready(
      fmt::format("{}/#key={}", guard.public_origin().value_or(origin_of(http, options.address)),
                  key),
      platform, !http.is_on_loopback());
  run_loop(io);
}

}  // namespace rankdrill::web
