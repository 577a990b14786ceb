#include "runner/import/secrets.h"

#include "runner/import/rules.h"
#include "runner/import/vocabulary.h"

namespace rankdrill::importing {
namespace {

// Unless it is a placeholder, or a variable that was never expanded.
void take_password(std::string_view found, Finds& finds) {
  static const RE2 blank(
      R"((?i:none|null|nil|true|false|yes|no|unset|bearer)|[01]|\W+|<.*>|\[.*\]|)"
      R"(\$(?:[{(].*|\d|[A-Z_][A-Z0-9_]*|[a-z_]*(?:pass|pw|secret|key|token)[a-z_]*))");
  if (!RE2::FullMatch(found, blank)) finds.claim(found, Kind::kSecret);
}

std::string_view unquoted(std::string_view word) {
  return word.starts_with('"') || word.starts_with('\'') ? word.substr(1, word.size() - 2) : word;
}

void take_argument(std::string_view found, Finds& finds) { take_password(unquoted(found), finds); }

void take_user_and_password(std::string_view found, Finds& finds) {
  found = unquoted(found);
  const std::size_t colon = found.find(':');
  if (colon == std::string_view::npos) return;
  const std::string_view user = found.substr(0, colon);
  if (!user.starts_with('$') && !is_commonplace(user)) finds.claim(user, Kind::kUser);
  take_password(found.substr(colon + 1), finds);
}

bool is_a_path(std::string_view value) {
  static const RE2 start(R"(^(?:[~.]*/|[A-Za-z]:\\))");
  return RE2::PartialMatch(value, start);
}

// PASSWORD_FILE and TOKEN_LIMIT say something about a secret, and hold none. Nor do a tokenizer's
// tokens, or the keys of a state dict.
bool has_a_harmless_key(std::string_view value, const Finds& finds) {
  static const RE2 key(
      R"((?i)(?:[_-](?:file|path|dir|name|len|length|size|count|limit|ids|type|mode|var|ttl|url|)"
      R"(uri|sock|age|timeout|expiry|endpoint|method|policy|provider|enabled|required|stdin)|)"
      R"(token_id|authentication|)"
      R"((?:^|[^a-z])(?:pad|[eb]os|eod|unk|mask|sep|cls|start|end|stop|special|image)[_ -]token|)"
      R"((?:missing|unexpected|duplicate|dict|sort|metric) key)[\s"'=:.]*$)",
      RE2::Latin1);
  return RE2::PartialMatch(before(value, finds, 96), key);
}

void take_if_the_key_holds_one(std::string_view found, Finds& finds) {
  if (!has_a_harmless_key(found, finds)) take_password(found, finds);
}

// The shell's PWD is a folder.
void take_unless_a_path(std::string_view found, Finds& finds) {
  if (found.size() > 3 && !is_a_path(found)) take_if_the_key_holds_one(found, finds);
}

// For a "key" or a "token", which is more often a store's or a tokenizer's.
void take_if_mixed(std::string_view found, Finds& finds) {
  static const RE2 mixed(R"(\d[A-Za-z]|[A-Za-z]\d|[A-Za-z]{12}|[A-Za-z]\.\d{3})");
  static const RE2 of_a_tensor(R"(^[\w.]*\.(?:weight|bias|running_\w+|\d+\.[a-z_]+)\b)");
  static const RE2 quantity(R"(\d+\.\d[\w+-]{0,12})");
  if (RE2::PartialMatch(found, mixed) && !RE2::FullMatch(found, quantity) &&
      !is_commonplace(found) && !is_a_path(found) &&
      !RE2::PartialMatch(after(found, finds, 128), of_a_tensor))
    take_if_the_key_holds_one(found, finds);
}

// Where only a blank follows the key, so that a sentence may be going on.
void take_unless_a_word(std::string_view found, Finds& finds) {
  static const RE2 unlike_a_word(
      R"([A-Za-z].*\d|\d.*[A-Za-z]|[a-z][A-Z].*[a-z][A-Z]|[A-Za-z]{20})");
  static const RE2 something_else(R"(^[(\[<]|^[\w.-]+=[^=]|\.py\b)");
  if (RE2::PartialMatch(found, unlike_a_word) && !RE2::PartialMatch(found, something_else) &&
      !is_commonplace(found))
    take_unless_a_path(found, finds);
}

void take_cookies(std::string_view found, Finds& finds) {
  static const RE2 cookie(R"re(([\w.$%-]+)(?:="?([^\s"';]*)"?(?:[^"';=]*;)?|;) *)re", RE2::Latin1);
  static const RE2 attribute("(?i)path|domain|expires|max-age|samesite");
  re2::StringPiece rest(found);
  for (re2::StringPiece name, value; RE2::Consume(&rest, cookie, &name, &value);) {
    if (!RE2::FullMatch(name, attribute)) take_password(view_of(value), finds);
  }
}

Rules secret_rules() {
  // Keys that hold nothing else.
  const std::string sure = R"((?:password|passwd|passphrase|secret|credentials?|cookie|)"
                           R"((?:api|access|secret|private|account|license|wandb)[_-]?key(?:_id)?|)"
                           R"((?:access|auth|api|hf|hub|session|refresh)[_-]?token|)"
                           R"((?:db|sql|redis|smtp|ldap|proxy|admin|root|user)[_-]?pass))";
  const std::string value = R"(([^\s"']*[^\s"',;)}]))";
  const std::string argument = R"(("[^"]+"|'[^']+'|[^\s"'-][^\s"']*))";
  const std::string other_arguments = R"( +(?:[^\s;|&]+ +)*?)";
  // clang-format off
  return {
      {R"(((?:hf|api_org)_[A-Za-z0-9]{20,}|gh[pousr]_[A-Za-z0-9]{16,}|github_pat_\w{20,}|glpat-[\w-]{16,})"
       R"(|(?:AKIA|ASIA)[A-Z0-9]{12,}|xox[a-z]-[\w-]{10,}|AIza[\w-]{30,}|nvapi-[\w-]{20,}|wandb_v1_\w{20,})"
       R"(|\b[sr]k[-_][\w-]{20,}|eyJ[\w-]{6,}\.[\w-]{6,}(?:\.[\w-]*)?))", take<Kind::kSecret>},

      {R"((?i)(?:\bbearer|authorization≈(?:basic|token|(?:api-?)?key|negotiate|ntlm)) +([\w.~+/=:-]{7,}[\w.~+/=-]))",
       take<Kind::kSecret>},
      {R"((?i)authorization≈(?:[a-z]+ +)?([\w.~+/=-]{8,}))", take_unless_a_word},
      {R"((?i)(?:\bcookie≈|--cookie +["']?)([\w.$%-]+=.*))", take_cookies},

      {R"((?i)(?:password|passwd|passphrase|secret|_pwd?\b)\w*["']?\s*[=:]\s*("[^"/][^"]*"|'[^'/][^']*'))",
       take_argument},
      {"(?i)" + sure + "≈" + value, take_password},
      {"(?i)(?:" + sure + R"([_-][\w-]+|passw(?:or)?d\w+)≈)" + value, take_if_the_key_holds_one},
      {R"((?i)(?:_pwd?(?:_\w+)?≈|\bpwd?(?:=|["']: *)["']?))" + value, take_unless_a_path},
      {R"(\b(?:[A-Z0-9_]+_)?(?:KEY|TOKEN|PASS|AUTH|PAT)["']?(?:=|: )["']?)" + value, take_password},
      {R"(\b(?:[A-Z0-9_]+_)?(?:KEY|TOKEN|PASS|AUTH|PAT)_[A-Z0-9_]+≈([^\s"']{7,}[^\s"',;)}]))", take_if_mixed},

      {R"((?i)(?:--[\w-]*)" + sure + R"(|--token|wandb login(?: --relogin)?) +)" + argument, take_argument},
      {R"((?i)--(?:[\w-]+[_-])?(?:key|token|pat|pass|pwd?)[ =]["']?([^\s"'-][^\s"']{7,}))", take_if_mixed},
      {R"(\bcurl)" + other_arguments + R"((?:-[a-zA-Z]*[uU] *|--(?:proxy-)?user[ =]))" + argument,
       take_user_and_password},
      {R"(\b(?:(?:(?:docker|podman|nerdctl|buildah|skopeo|oras|registry|remote|az|oc) login|mongo\w*))" +
       other_arguments + R"(-p[ =]*|sshpass +(?:-v +)?-p *|(?:mysql\w*|mariadb))" + other_arguments +
       "-p|redis-cli" + other_arguments + "-a +)" + argument, take_argument},

      {R"((?:\blogin +\S+ +|^\s*)password +(\S+)\s*(?:$|machine |account ))", take_password},
      {"(?i)" + sure + R"((?:_\w+)?[ \t]+["']?([^\s"']{5,}[^\s"',;:.)}]))", take_unless_a_word},
      {R"((?i)token≈([\w+=-]+(?:\.[\w+=-]+)+))", take_if_mixed},
      {R"((?i)(?:key|token|signature|serial(?: number)?)≈([\w+=-]{10,}))", take_if_mixed},
      {R"((?i)serial(?: number)?≈(\d{8,}))", take<Kind::kSecret>},
  };
  // clang-format on
}

}  // namespace

void find_secrets(Finds& finds) {
  static const Rules rules = secret_rules();
  rules.apply(finds);
}

void PemBlocks::find(Finds& finds) {
  constexpr int kLongestBlock = 200;  // In case its end was cut off.
  static const RE2 body(R"((?:^|[\s\]])([A-Za-z0-9+/]{4,}={0,2}|[A-Za-z0-9+/]{2,3}={1,2})\s*$)");
  const std::string_view line = finds.line();
  if (line.find("-----END ") != std::string_view::npos) {
    lines_left_ = 0;
  } else if (line.find("-----BEGIN ") != std::string_view::npos) {
    lines_left_ = kLongestBlock;
  } else if (re2::StringPiece found; lines_left_ > 0) {
    --lines_left_;
    // Base64 comes in fours, and a line of a log that came between has more words than a prefix.
    if (RE2::PartialMatch(line, body, &found) && found.size() % 4 == 0 &&
        (found.size() >= 40 || split_words(line).size() <= 3))
      finds.claim(view_of(found), Kind::kSecret);
  }
}

}  // namespace rankdrill::importing
