#include "sim/settings.h"

#include <fmt/format.h>

#include <variant>
#include <vector>

#include "base/errors.h"
#include "base/spelling.h"

namespace rankdrill {
namespace {

struct Integer {
  int Settings::*member;
  int least, most;
  int parse(std::string_view name, std::string_view text) const {
    return parse_integer(name, text, least, most);
  }
};

struct Real {
  double Settings::*member;
  double least, most;
  double parse(std::string_view name, std::string_view text) const {
    return parse_real(name, text, least, most);
  }
};

struct Switch {
  bool Settings::*member;
  static bool parse(std::string_view name, std::string_view text) {
    return choose(fmt::format("{} value", name), text, {"false", "true"}) == 1;
  }
};

struct Choice {
  std::string Settings::*member;
  Strings values;
  std::string parse(std::string_view name, std::string_view text) const {
    return values[choose(fmt::format("{} value", name), text, values)];
  }
};

struct Field {
  std::string_view name;
  std::variant<Integer, Real, Switch, Choice> kind;
};

constexpr int kMostSteps = 100'000;

const std::vector<Field>& fields() {
  static const std::vector<Field> table = {
      {"steps", Integer{&Settings::steps, 1, kMostSteps}},
      {"micro_batch", Integer{&Settings::micro_batch, 1, 1024}},
      {"grad_accumulation", Integer{&Settings::grad_accumulation, 1, 256}},
      {"sequence_length", Integer{&Settings::sequence_length, 2, 2048}},
      {"short_sequence_steps", Integer{&Settings::short_sequence_steps, 0, kMostSteps}},
      {"layers", Integer{&Settings::layers, 1, 48}},
      {"width", Integer{&Settings::width, 4, 1024}},
      {"heads", Integer{&Settings::heads, 1, 64}},
      {"learning_rate", Real{&Settings::learning_rate, 0, 1e6}},
      {"warmup_steps", Integer{&Settings::warmup_steps, 0, kMostSteps}},
      {"warmup_shape", Choice{&Settings::warmup_shape, {"linear", "exponential"}}},
      {"weight_decay", Real{&Settings::weight_decay, 0, 10}},
      {"grad_clip", Real{&Settings::grad_clip, 0, 1e6}},
      {"stop_on_nan", Switch{&Settings::stop_on_nan}},
      {"checkpoint_every", Integer{&Settings::checkpoint_every, 0, kMostSteps}},
      {"data_seed", Integer{&Settings::data_seed, 0, 1'000'000'000}},
      {"rendezvous", Choice{&Settings::rendezvous, {"store", "nccl"}}},
      {"init_timeout_ms", Integer{&Settings::init_timeout_ms, 1, Settings::kLongestWaitMs}},
      {"collective_timeout_ms",
       Integer{&Settings::collective_timeout_ms, 1, Settings::kLongestWaitMs}},
      {"grace_ms", Integer{&Settings::grace_ms, 0, Settings::kLongestWaitMs}},
      {"gpu_memory_mib", Real{&Settings::gpu_memory_mib, 0.25, 262'144}},
  };
  return table;
}

const Field& field(std::string_view name) {
  return find_named("setting", name, fields(), &Field::name);
}

}  // namespace

void Settings::set(std::string_view name, std::string_view value) {
  std::visit([&](const auto& kind) { this->*kind.member = kind.parse(name, value); },
             field(name).kind);
}

std::string Settings::get(std::string_view name) const {
  return std::visit([&](const auto& kind) { return fmt::format("{}", this->*kind.member); },
                    field(name).kind);
}

void Settings::check() const {
  if (width % heads != 0) {
    throw BadInput(fmt::format("heads ({}) must divide width ({})", heads, width));
  }
}

std::string Settings::to_text() const {
  std::string text;
  for (const std::string& name : names()) text += fmt::format("{} = {}\n", name, get(name));
  return text;
}

Settings Settings::from_text(std::string_view text) {
  Settings settings;
  for (const std::string& line : split_lines(text)) {
    const Strings words = split_words(line);
    if (words.size() != 3 || words[1] != "=") {
      throw BadInput(fmt::format("expected 'name = value', not '{}'", line));
    }
    settings.set(words[0], words[2]);
  }
  settings.check();
  return settings;
}

Strings Settings::names() { return names_of(fields(), &Field::name); }

}  // namespace rankdrill
