// Incidents and runs are numbered within the caller's own team, so no request can name another's.
#include <fmt/format.h>

#include "runner/attempt/choices.h"
#include "runner/web/routes/routes.h"
#include "runner/web/views/views.h"

namespace rankdrill::web {
namespace {

using room::only_if;
using room::Refusal;
using room::Seat;
using room::TeamActions;

template <class Items>
auto& item_at(Items& items, const std::string& number, const char* what) {
  const auto index = to_integer(number);
  if (!index || *index < 0 || *index >= std::ssize(items))
    throw Refusal(Refusal::kNotFound, fmt::format("your team has no such {}", what));
  return items[*index];
}

class LearnerApi {
 public:
  explicit LearnerApi(Services& services) : services_(services), rooms_(services.rooms) {}

  std::optional<HttpResponse> watch(const RouteCall& call) {
    const Seat seat = seat_of(call.token);
    return services_.long_polls.answer(
        call, {&seat.room, seat.team.number, seat.name, [this, token = call.token] {
                 return seat_view(rooms_, services_.static_views, seat_of(token));
               }});
  }

  HttpResponse reveal(const RouteCall& call) {
    const Seat seat = seat_of(call.token);
    if (!seat.room.state.solo)
      throw Refusal(Refusal::kForbidden, "only the instructor can do that");
    rooms_.change(seat.room, [&] { seat.room.reveal(); });
    return json_response();
  }

  HttpResponse next(const RouteCall& call) {
    const Seat seat = seat_of(call.token);
    room::Room& room = seat.room;
    if (!room.state.solo && !room.state.exam)
      throw Refusal(Refusal::kForbidden, "only the instructor can do that");
    const int round = call.body.index("round");
    if (!room.state.exam) {
      rooms_.change(room, [&] { room.next_round(round); });
    } else if (round < room.state.rounds - 1) {
      rooms_.change(seat, [&] { room.move_on(seat.team, round); });
    } else {  // The last team to hand in ends it for all.
      rooms_.change(room, [&] { room.move_on(seat.team, round); });
    }
    return json_response();
  }

  HttpResponse results(const RouteCall& call) {
    const Seat seat = seat_of(call.token);
    only_if(seat.room.state.phase >= room::RoomPhase::kRevealed || seat.room.state.round > 0,
            "nothing has been revealed yet");
    return json_response(results_view(seat.room));
  }

  HttpResponse run(const RouteCall& call) {
    const TeamActions actions = readable_actions_of(call);
    const room::RoomRun& run =
        actions.room.state.runs[item_at(actions.work.runs, call.arguments[1], "run")];
    const auto cached = services_.run_cache.get(actions.room, run);
    if (cached->summary.empty()) {
      const auto first =
          services_.run_cache.get(actions.room, actions.room.first_run(actions.work));
      cached->summary = room::to_text(run_view(*actions.room.plan(run.incident), cached->result,
                                               run.is_first() ? nullptr : &first->result));
    }
    return {200, cached->summary};
  }

  HttpResponse lines(const RouteCall& call) {
    const TeamActions actions = readable_actions_of(call);
    const int number = item_at(actions.work.runs, call.arguments[1], "run");
    const room::RoomRun& run = actions.room.state.runs[number];
    const std::size_t from =
        call.query("from").empty() ? 0 : parse_integer("from", call.query("from"), 0, INT32_MAX);
    if (run.state != room::RunState::kDone) {
      const room::WorkerProcess* worker = rooms_.queue().worker({actions.room.state.id, number});
      if (worker == nullptr) return {200, lines_view({}, 0, "", false).json};
      return {200, live_page(*worker, from)};
    }
    const auto cached = services_.run_cache.get(actions.room, run);
    if (const auto kept = cached->pages.find(from); kept != cached->pages.end())
      return {200, kept->second};
    const LinesPage page =
        lines_view(cached->result.evidence.lines(), from, stream_name(run.folder, true), true);
    if (from == cached->pages_end) {
      cached->pages[from] = page.json;
      cached->pages_end = page.end;
    }
    return {200, page.json};
  }

  HttpResponse note_activity(const RouteCall& call) {
    rooms_.note_activity(actions_of(call), call.body.text("what"));
    return json_response();
  }

  HttpResponse command(const RouteCall& call) {
    const RequestBody& body = call.body;
    room::ToolCall command{body.text("name"), body.text("node"), body.optional_text("target")};
    if (body.has("port")) command.port = body.whole("port", 1, UINT16_MAX);
    return json_response({{"number", rooms_.run_command(actions_of(call), command)}});
  }

  HttpResponse output(const RouteCall& call) {
    const TeamActions actions = readable_actions_of(call);
    const room::NodeCommand& command = item_at(actions.work.commands, call.arguments[1], "command");
    only_if(command.done, "that command is still running");
    const fs::path file =
        room::RoomService::output_file(actions.room, actions.team, actions.work,
                                       static_cast<int>(&command - actions.work.commands.data()));
    return json_response(
        {{"output", fs::exists(file) ? read_file(file) : "(no output was kept)\n"}});
  }

  HttpResponse hint(const RouteCall& call) {
    return change(call, [&](const TeamActions& actions) {
      actions.take_hint(call.body.index("number"));
      return Json::object();
    });
  }

  HttpResponse cause(const RouteCall& call) {
    const CauseMatch match = actions_of(call).match_cause(call.body.text("words"));
    return json_response(
        {{"causes", titles_of(match.candidates)}, {"exact", match.exact != nullptr}});
  }

  HttpResponse diagnosis(const RouteCall& call) {
    const RequestBody& body = call.body;
    return change(call, [&](const TeamActions& actions) {
      actions.require_readable();  // Or a refusal would tell which lines there are.
      std::optional<Citation> line;
      if (body.has("line")) line = citation(actions, body.object("line", {"run", "file", "line"}));
      actions.diagnose(body.text("cause"), body.text("culprit"), line);
      return Json::object();
    });
  }

  HttpResponse fix(const RouteCall& call) {
    return change(call, [&](const TeamActions& actions) {
      return Json{{"run", actions.try_fix(call.body.index("fix"))}};
    });
  }

  HttpResponse rerun(const RouteCall& call) {
    return change(call, [&](const TeamActions& actions) {
      return Json{{"run", actions.rerun(call.body.text_map("settings"))}};
    });
  }

  HttpResponse retry(const RouteCall& call) {
    return change(call, [&](const TeamActions& actions) {
      actions.retry();
      return Json::object();
    });
  }

  HttpResponse debrief(const RouteCall& call) {
    const TeamActions actions = actions_of(call);
    only_if(actions.work.revealed, "nothing has been revealed yet");
    only_if(actions.work.grade.has_value(), "the job did not run, so there is nothing to debrief");
    const auto first = services_.run_cache.get(actions.room, actions.room.first_run(actions.work));
    if (first->lessons.is_null()) {
      const auto plan = actions.room.plan(actions.work.incident);
      first->lessons = lessons_view(*plan, first->result, services_.planner.live_drill(*plan));
    }
    return json_response(debrief_view(actions.room, actions.work, first->lessons));
  }

 private:
  Seat seat_of(const std::string& token) {
    const std::optional<Seat> seat = rooms_.seat(token);
    if (!seat) throw Refusal(Refusal::kUnauthenticated, kNoSeat);
    rooms_.note_presence(seat->room);
    return *seat;
  }

  TeamActions actions_of(const RouteCall& call) {
    const Seat seat = seat_of(call.token);
    return {seat.room, seat.team, item_at(seat.team.work, call.arguments[0], "incident"),
            seat.name};
  }

  TeamActions readable_actions_of(const RouteCall& call) {
    TeamActions actions = actions_of(call);
    actions.require_readable();
    return actions;
  }

  HttpResponse change(const RouteCall& call,
                      const std::function<Json(const TeamActions&)>& action) {
    Json answer;
    rooms_.change(seat_of(call.token), [&] { answer = action(actions_of(call)); });
    return json_response(answer);
  }

  Citation citation(const TeamActions& actions, const RequestBody& cited) {
    const int run = cited.index("run");
    const std::string file = cited.text("file");
    const int line_in_file = cited.index("line");
    if (run >= std::ssize(actions.work.runs)) throw BadInput("your team has no such run");
    const auto cached =
        services_.run_cache.get(actions.room, actions.room.state.runs[actions.work.runs[run]]);
    for (const Line& line : cached->result.evidence.lines()) {
      if (line.line_in_file == line_in_file && line.source->path == file)
        return citation_of(line, cached->result.evidence, run);
    }
    throw BadInput("that run has no such line");
  }

  // Those who watch one job ask for the same pages at the same moment.
  const std::string& live_page(const room::WorkerProcess& worker, std::size_t from) {
    constexpr std::size_t kMostKept = 32;
    const std::vector<Line>& lines = worker.log().lines();
    const std::string stream = stream_name(worker.folder(), false);
    if (live_pages_.size() > kMostKept) live_pages_.clear();
    std::string& page = live_pages_[{stream, from, lines.size()}];
    if (page.empty()) page = lines_view(lines, from, stream, false).json;
    return page;
  }

  Services& services_;
  room::RoomService& rooms_;
  std::map<std::tuple<std::string, std::size_t, std::size_t>, std::string> live_pages_;
};

}  // namespace

std::vector<Route> learner_routes(Services& services) {
  const auto api = std::make_shared<LearnerApi>(services);
  const auto route = [&](const char* method, const char* path, auto handler, Strings fields = {}) {
    return Route{Route::kLearner, method, path, std::move(fields), std::bind_front(handler, api)};
  };
  return {
      route("GET", "/api/seat", &LearnerApi::watch),
      route("POST", "/api/seat/reveal", &LearnerApi::reveal),
      route("POST", "/api/seat/next", &LearnerApi::next, {"round"}),
      route("GET", "/api/seat/results", &LearnerApi::results),
      route("GET", "/api/incidents/*/runs/*", &LearnerApi::run),
      route("GET", "/api/incidents/*/runs/*/lines", &LearnerApi::lines),
      route("POST", "/api/incidents/*/look", &LearnerApi::note_activity, {"what"}),
      route("POST", "/api/incidents/*/command", &LearnerApi::command,
            {"name", "node", "target", "port"}),
      route("GET", "/api/incidents/*/commands/*", &LearnerApi::output),
      route("POST", "/api/incidents/*/hint", &LearnerApi::hint, {"number"}),
      route("POST", "/api/incidents/*/cause", &LearnerApi::cause, {"words"}),
      route("POST", "/api/incidents/*/diagnosis", &LearnerApi::diagnosis,
            {"cause", "culprit", "line"}),
      route("POST", "/api/incidents/*/fix", &LearnerApi::fix, {"fix"}),
      route("POST", "/api/incidents/*/rerun", &LearnerApi::rerun, {"settings"}),
      route("POST", "/api/incidents/*/retry", &LearnerApi::retry),
      route("GET", "/api/incidents/*/debrief", &LearnerApi::debrief),
  };
}

}  // namespace rankdrill::web
