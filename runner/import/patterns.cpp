#include "runner/import/patterns.h"

#include <re2/re2.h>

#include <algorithm>

#include "runner/import/addresses.h"
#include "runner/import/paths.h"
#include "runner/import/randomness.h"
#include "runner/import/rules.h"
#include "runner/import/secrets.h"
#include "runner/import/vocabulary.h"

namespace rankdrill::importing {
namespace {

// "user:password" in a URL. The password may hold any punctuation, and is not a port and a path.
constexpr const char* kUrlLogin =
    R"([^\s"'/:@\[]*:(?:[^\d\s"'][^\s"]*|\d+(?:[^\d\s"'/,;?)\]][^\s"]*)?)?)";

template <Kind kKind>
void take_name(std::string_view found, Finds& finds) {
  found = unpunctuated(found);
  if (!is_commonplace(found) && !is_private_address(found)) finds.claim(found, kKind);
}

void take_if_random(std::string_view found, Finds& finds) {
  if (!looks_random(found) || finds.claim(found, Kind::kSecret)) return;
  // Some of it was claimed as a path or a name.
  static const RE2 piece(R"(([A-Za-z0-9+]{20,}))");
  re2::StringPiece rest(found);
  for (re2::StringPiece each; RE2::FindAndConsume(&rest, piece, &each);) {
    if (looks_random(view_of(each))) finds.claim(view_of(each), Kind::kSecret);
  }
}

// With a slash in it, it is left to be taken for a path unless it is plainly base64.
void take_if_base64(std::string_view found, Finds& finds) {
  static const RE2 in_a_path(R"(^/|/[0-9a-f]{32})");
  if (!RE2::PartialMatch(found, in_a_path) && looks_random(found))
    finds.claim(found, Kind::kSecret);
}

void take_url(std::string_view found, Finds& finds) {
  static const RE2 manual(
      R"(https?://(?:(?:\w+\.)?(?:pytorch\.org|tensorflow\.org|open-mpi\.org|python\.org|)"
      R"(schedmd\.com|deepspeed\.ai)|(?:docs|developer|www)\.nvidia\.com|(?:huggingface\.co|)"
      R"(lightning\.ai)/docs|github\.com/(?i:pytorch|nvidia|huggingface|horovod|)"
      R"(microsoft/deepspeed|deepspeedai|lightning-ai))(?:/[^?@]*)?)");
  static const RE2 parts(std::string("[^:]+://(?:(") + kUrlLogin +
                         R"(|[^/]*)@)?(\[[^\]]*\]|[^/:?#]*)(?::\d+)?/?(.*))");
  found = unpunctuated(found);
  if (RE2::FullMatch(found, manual)) return take<Kind::kKept>(found, finds);
  re2::StringPiece credentials;
  re2::StringPiece host;
  re2::StringPiece rest;
  if (!RE2::FullMatch(found, parts, &credentials, &host, &rest)) return;
  finds.claim(view_of(credentials), Kind::kSecret);
  if (host.empty()) return find_in_path(view_of(rest), finds);
  if (!host.starts_with("[")) find_in_host(view_of(host), finds);
  finds.claim(view_of(rest), Kind::kUrl);
}

void take_mailbox(std::string_view found, Finds& finds) {
  // "eth0@if12" is an interface, and "10.1.2.3@o2ib" a server of Lustre.
  static const RE2 of_a_network(R"(@(?:(?:if|eth|bond|ib)\d+|(?:o2ib|tcp)\d*)$)");
  if (RE2::PartialMatch(found, of_a_network)) return;
  const std::size_t at = found.find('@');
  if (found.substr(0, at) != "git") take_name<Kind::kUser>(found.substr(0, at), finds);
  const std::string_view domain = found.substr(at + 1);
  if (std::ranges::count(domain, '.') == 1) finds.claim(domain, Kind::kDomain);
  find_in_host(domain, finds);
}

// Whether four numbers are a version, as in "cuDNN 9.1.0.70". In doubt they are an address.
bool is_a_version(std::string_view found, const Finds& finds) {
  static const RE2 port(R"(^[:<]\d)");
  static const RE2 sure(
      R"((?i)(?:(?:version|\bver)\W{0,3}|\.so\.|\d\.|ofed(?:_linux)?\W\d+\.\d+-|(?:^|[^\w-])(?:)"
      R"((?:nvidia[-_][a-z_-]+|tensorrt)[-_]cu1\d|(?:nvidia[-_]|lib)?)"
      R"((?:cu(?:dnn|blas|fft|file|rand|solver|sparse|sparselt|tensor)|nvjpeg|nvinfer)\d{0,2})"
      R"((?:-(?:dev|devel|cuda-1\d|1\d-\d|linux-x86_64))*)(?:[^\w@]{0,3}|[ \t]+))$)");
  // Each of these can also lead to a host: Spark has a driver, and DHCP a release.
  static const RE2 likely(
      R"((?i)(?:(?:release|cuda|cudnn|nccl|-cu\d\d|driver|firmware|fw|ofed)\W{0,3}|\bv|==)$)");
  static const RE2 of_a_sites_network(R"(^(?:10|100|172|192)\.)");
  if (RE2::PartialMatch(after(found, finds, 2), port)) return false;
  const std::string_view lead = before(found, finds, 96);
  return RE2::PartialMatch(lead, sure) ||
         (RE2::PartialMatch(lead, likely) && !RE2::PartialMatch(found, of_a_sites_network));
}

void take_ipv4(std::string_view found, Finds& finds) {
  static const RE2 goes_on(R"(^\.\d+\.\d)");
  if (is_private_address(found) && !is_a_version(found, finds) &&
      !RE2::PartialMatch(after(found, finds, 8), goes_on))
    finds.claim(found, Kind::kAddress);
}

// A colon after it may lead to a port, and one before it follow the name of an interface.
void take_ipv6(std::string_view found, Finds& finds) {
  const std::string_view inner = found.substr(found.find(':') + 1);
  for (const std::string_view each :
       {found, found.substr(0, found.rfind(':')), inner, inner.substr(0, inner.rfind(':'))}) {
    if (after(each, finds, 1) == "." && each.starts_with("::")) return;  // IPv4 follows.
    if (is_private_address(each)) return take<Kind::kAddress>(each, finds);
  }
}

void take_mac(std::string_view found, Finds& finds) {
  if (found.find_first_not_of("0:-") != std::string_view::npos &&
      found.find_first_not_of("fF:-") != std::string_view::npos)
    finds.claim(found, Kind::kMac);
}

void take_if_for_slurm(std::string_view found, Finds& finds) {
  static const RE2 command(R"(\b(?:sbatch|srun|salloc|SBATCH) )");
  if (RE2::PartialMatch(finds.line(), command)) take_name<Kind::kName>(found, finds);
}

void take_host(std::string_view found, Finds& finds) { find_in_host(unpunctuated(found), finds); }

void take_if_for_deepspeed(std::string_view found, Finds& finds) {
  if (finds.line().find("WORLD INFO") != std::string_view::npos) take_host(found, finds);
}

// Where a host is expected, and a sentence may be going on.
void take_host_unless_a_word(std::string_view found, Finds& finds) {
  found = unpunctuated(found);
  const bool is_one_word = found.find_first_of("-_.") == std::string_view::npos;
  if (!(is_one_word && is_ordinary(found)) && !is_hardware(found)) find_in_host(found, finds);
}

// Where an ordinary word could as well stand.
void take_if_hostlike(std::string_view found, Finds& finds) {
  if (found.find_first_of("0123456789") != std::string_view::npos)
    take_host_unless_a_word(found, finds);
}

// "model.net" is Python, and "socket.cc" and "nccl.sh" are files.
void take_if_domain(std::string_view found, Finds& finds) {
  static const RE2 code(R"(^(?:self|cls|args|cfg|config|model|module|torch|tf|np|os|threading|)"
                        R"(scipy|skimage|torchvision|tensorflow|ray|google|java|_\w*)\.)");
  static const RE2 goes_on(R"(^(?:[(_-]|\.\w))");
  static const RE2 two_letter_ending(R"((?i)[^.]+\.[a-z]{2})");
  static const RE2 no_countrys(R"((?i)\.(?:ai|io|co)$)");
  static const RE2 weak_ending(R"((?i)([^.]+)\.(?:co|dev)$)");
  // With a country's ending it needs three parts, as "loss.it" is code.
  if (RE2::FullMatch(found, two_letter_ending) && !RE2::PartialMatch(found, no_countrys)) return;
  // "2.1.dev" is a version, and "corpus.dev" a file.
  if (std::string owner; RE2::PartialMatch(found, weak_ending, &owner) &&
                         (owner.size() < 3 || is_commonplace(owner) || is_ordinary(owner)))
    return;
  if (!RE2::PartialMatch(found, code) && !RE2::PartialMatch(after(found, finds, 2), goes_on))
    find_in_host(found, finds);
}

void take_hosts(std::string_view found, Finds& finds) {
  static const RE2 item(R"(([\w.-]+)(\[[\d,-]+\])?(?::\d+)?,?)");
  re2::StringPiece rest(found);
  for (re2::StringPiece name, numbers; RE2::Consume(&rest, item, &name, &numbers);) {
    if (numbers.empty()) {
      take_host(view_of(name), finds);
    } else {
      finds.claim({name.data(), name.size() + numbers.size()}, Kind::kHostList);
    }
  }
}

// clang-format off
Rules enclosing_rules() { return {
    {R"(-----BEGIN [A-Z ]+-----\s*([A-Za-z0-9+/=][A-Za-z0-9+/=\s]{15,}))", take<Kind::kSecret>},
    {std::string(R"(\b([a-zA-Z][a-zA-Z0-9+]{1,15}://(?:)") + kUrlLogin +
     R"(@)?(?:\[[0-9a-fA-F:.]+\])?[^\s"'<>()\[\]{}|\\`]*))", take_url},
}; }

Rules name_rules() { return {
    {R"((?i)([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}))", take<Kind::kUuid>},
    {R"(([\w+/]{38,}={0,2}))", take_if_base64},
    {R"(([\w.+-]+@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*\.[A-Za-z]{2,})\b)", take_mailbox},
    {R"(\b([a-z_][\w.-]*@[a-z][\w-]*)(?::[~/ ]| [^\s\]]+\][$#]))", take_mailbox},
    {R"(\b([a-z_][\w.-]*@(?:[a-z][a-z-]*\d[\w-]*|\d+(?:\.\d+){3})))", take_mailbox},
    {R"(\b(?:ssh|scp|sftp|rsync|mosh|ssh-copy-id) +(?:\S+ +)*?["']?([A-Za-z_][\w.-]*@[A-Za-z][\w-]*))", take_mailbox},
    {R"((?i)\b((?:[0-9a-f]{2}:){5,19}[0-9a-f]{2}|(?:[0-9a-f]{2}-){5}[0-9a-f]{2})\b)", take_mac},
    {R"((?i)guid\W{1,3}((?:0x)?[0-9a-f]{16}|(?:[0-9a-f]{4}:){3}[0-9a-f]{4})\b)", take_mac},
    {R"((?i)((?:[0-9a-f]{1,4}|:)(?::[0-9a-f]{0,4}){2,8}[0-9a-f]?))", take_ipv6},
    {R"((?:^|\D)(\d{1,3}(?:\.\d{1,3}){3})(?:\D|$))", take_ipv4},

    {R"((?i)(?:node_?list|\bhosts|--host|--exclude|--nodes)(?:≈| )((?:[a-z][\w.-]*(?:\[[\d,-]+\])?(?::\d+)?,?)+))",
     take_hosts},
    {R"((?:^|[^\w.-])(¶):\d+:\d+ (?:\[\d+\]|NCCL ))", take_host},
    {R"((?i)(?:host_?(?:name)?|node_?name|(?:master|local|head)[_-](?:addr|address|ip|node)|fqdn|)"
     R"(rdzv[_-]endpoint|main_process_ip|pod_?name|_pod)\s*["']?\s*=\s*["']?(¶))", take_host},
    {R"((?i)(?:\bhost(?:name)?|node_?name|master_addr|rdzv_endpoint)(?:["']| +): *["']?(¶))", take_host},
    {R"((?i)(?:\bhostname:|local host:|--(?:master[_-]addr|rdzv[_-]endpoint)) +(¶))", take_host},
    {R"((?i)(?:(?:master|head)[_ -](?:addr|address|host)|[a-z]_host(?:name)?|node_?name|pod_?name)≈)"
     R"(([a-z][\w.-]*))",
     take_host_unless_a_word},
    {R"((?:(?i:resolve host(?:name)?:?|connect to host|unknown host:?) ["']?|Permanently added '\[?|)"
     R"((?:^|[\s\["'])pods?/)(¶))", take_host_unless_a_word},
    {R"(\bLinux (¶) \d+\.\d+\.\d)", take_host_unless_a_word},
    {R"(Connection (?:to|closed by|reset by) (¶) (?:closed|port \d))", take_host_unless_a_word},
    {R"(\*\*\* (?:JOB|STEP) \S+ ON (¶))", take_host},
    {R"((?:srun: (?:error: )?|slurmstepd-)(¶): (?:tasks? \d|error))", take_host},
    {R"(\(['"]?(¶)['"]?, \d{4,5}\))", take_host},
    {R"(\[(¶)\]:\d{4,5}\b)", take_host},
    {R"((?:^|[\s:])(¶)<\d{2,5}>)", take_host},
    {R"(nfs: server (¶))", take_host},
    {R"([{ ]'(¶)': \[0(?:, 1(?:, \d+)*)?\])", take_if_for_deepspeed},
    {R"(node '(¶)_\d+_\d+')", take_host},
    {R"(\[(¶):\d{3,7} *(?::\d+)*\])", take_if_hostlike},
    {R"(^(?:[A-Z][a-z]{2} +\d+ \d\d:\d\d:\d\d|\d{4}-\d\d-\d\dT\S+) (¶) [\w./-]+(?:\[\d+\])?: )", take_host},
    {R"((?i)\b(?:(?:node|host|server|pod|machine)s?(?:≈| ?)|connect(?:ing|ion|ed)? to |running on )["']?\b(¶))",
     take_if_hostlike},
    {R"((?:^|[\s=@("'])([a-z][\w.-]*):(?:\d{4,5}(?:$|[\s"',)])|/\w))", take_if_hostlike},
    {R"(\b(ip(?:-\d{1,3}){4})\b)", take_host},

    {R"((?:\b(?:[A-Z_]+_)?(?:USER|USERNAME|LOGNAME)|\b(?:[Uu]ser(?:_?[Nn]ame|Id)?|GroupId|owner))≈([A-Za-z][\w.-]*))",
     take_name<Kind::kUser>},
    {R"((?:\b[ug]id=\d+\(|logged in as: |\b(?:for|by|of|as) user |--user[ =])["']?([A-Za-z][\w.-]*))",
     take_name<Kind::kUser>},
    {R"((?:(?:Accepted|Failed) (?:publickey|password|none|hostbased|keyboard-\S+|gssapi\S*) for (?:invalid user )?|)"
     R"((?:Invalid|Disconnected from|authenticating) user |\bmachine \S+ login |\blogin (?:\S+ +)*?(?:-u|--username)[ =]))"
     R"(([A-Za-z][\w.-]*))", take_name<Kind::kUser>},
    {R"(\bsudo(?:\[\d+\])?: +([A-Za-z][\w.-]*) : )", take_name<Kind::kUser>},
    {R"(\bby ([A-Za-z][\w.-]*)\(uid=)", take_name<Kind::kUser>},
    {R"(^[-dl][-rwxsStT]{9}\S? +\d+ +([A-Za-z][\w.-]*))", take_name<Kind::kUser>},
    {R"(^[-dl][-rwxsStT]{9}\S? +\d+ +\S+ +([A-Za-z][\w.-]*))", take_name<Kind::kName>},
    {R"((?i)(?:(?:job|run|exp|experiment|project|cluster|account)[_ -]?name|account|partition|qos|reservation|namespace|)"
     R"(entity|project|wandb_(?:name|run_group)|run_id|rdzv[_-]id)≈(\w[\w.+-]*))", take_name<Kind::kName>},
    {R"((?:--(?:job-name|account|partition|(?:run|project|exp)[_-]name|wandb[_-](?:project|entity)|rdzv[_-]id) +|)"
     R"(Syncing run |View run |logged in as: \S+ \(|rendezvous ')(\w[\w.+-]*))",
     take_name<Kind::kName>},
    {R"( -[JAp] *(\w[\w.+-]*))", take_if_for_slurm},
    {R"(\b(\d{12})\.dkr[.-]ecr)", take<Kind::kName>},
    {R"(\barn:aws[\w-]*:[\w-]*:[\w-]*:(\d{12})\b)", take<Kind::kName>},
}; }

// They go by form alone, so they come last.
Rules shape_rules() { return {
    {R"((?i)\b((?:[a-z0-9][a-z0-9-]*\.)+(?:com|org|net|edu|gov|mil|io|ai|co|dev|internal|local|localdomain|lan|)"
     R"(corp|cloud|cluster|svc|uk|de|fr|ch|cn|jp|kr|ca|au|eu|nl|se|fi|it|es|sg|il|us|ru|br))\b)", take_if_domain},
    {R"(([\w+-]{20,}={0,2}))", take_if_random},
}; }
// clang-format on

}  // namespace

void find_by_pattern(Finds& finds) {
  static const Rules enclosing = enclosing_rules();
  static const Rules names = name_rules();
  static const Rules shapes = shape_rules();
  enclosing.apply(finds);
  find_secrets(finds);
  names.apply(finds);
  find_paths(finds);
  shapes.apply(finds);
}

void find_in_host(std::string_view name, Finds& finds) {
  static const RE2 public_site(
      R"((?i)(?:(?:www|api|docs|download|cdn-lfs)\.)?(?:pytorch\.org|nvidia\.com|github\.com|)"
      R"(huggingface\.co|hf\.co|wandb\.ai|nvcr\.io|docker\.io))");
  static const RE2 other(R"([\d.]+|.*\.(?:py|cc?|cpp|cuh?|h|hpp|so|sh|log|go|rs))");
  if (RE2::FullMatch(name, public_site) || RE2::FullMatch(name, other)) return;
  const std::size_t dot = name.find('.');
  const std::string_view host = name.substr(0, dot);
  std::string dotted(host);  // Kubernetes names a pod by its address, with dashes.
  std::ranges::replace(dotted, '-', '.');
  if (is_private_address(dotted)) finds.claim(host, Kind::kAddress);
  if (!is_no_host(host)) finds.claim(host, Kind::kHost);
  if (dot != std::string_view::npos && !is_no_host(name.substr(dot + 1)))
    finds.claim(name.substr(dot + 1), Kind::kDomain);
}

}  // namespace rankdrill::importing
