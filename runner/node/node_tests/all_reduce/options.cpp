#include "runner/node/node_tests/all_reduce/options.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <string_view>

#include "base/errors.h"
#include "base/spelling.h"
#include "runner/node/admin/words.h"
#include "sim/hardware/gpu_model.h"

namespace rankdrill::all_reduce {
namespace {

// What nccl-tests is willing to use of a GPU with 80 GiB.
constexpr std::int64_t kUsableBytes = std::int64_t{75} << 30U;
constexpr int kMostIterations = 1'000'000;

// "8", "1.5k", "128M" or "8G". As in nccl-tests, "8GB" is 8 GiB too.
std::int64_t parse_size(const std::string& flag, const std::string& text) {
  constexpr double kMostBytes = 0x1p50;
  const std::size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
  const std::string unit = lowercase(text.substr(digits));
  double bytes = to_real(text.substr(0, digits)).value_or(-1);
  bool is_known = unit.empty();
  for (double scale = 1; const std::string letter : {"k", "m", "g"}) {
    scale *= 1024;
    if (unit != letter && unit != letter + "b") continue;
    bytes *= scale;
    is_known = true;
  }
  if (!is_known || bytes < 0 || bytes > kMostBytes)
    throw BadInput(fmt::format("--{} must be a size such as 8, 128M or 1G, not '{}'", flag, text));
  return static_cast<std::int64_t>(bytes);
}

std::string last_value(const admin::Words& words, const std::string& flag,
                       const std::string& otherwise) {
  return words.has(flag) ? words.options.at(flag).back() : otherwise;
}

int integer_of(const admin::Words& words, const std::string& flag, int otherwise, int least,
               int most) {
  return parse_integer("--" + flag, last_value(words, flag, std::to_string(otherwise)), least,
                       most);
}

Sizes sizes_of(const admin::Words& words) {
  const auto size_of = [&](const std::string& flag, std::int64_t otherwise) {
    return parse_size(flag, last_value(words, flag, std::to_string(otherwise)));
  };
  const Sizes usual;
  const Sizes sizes{.least = size_of("minbytes", usual.least),
                    .most = size_of("maxbytes", usual.most),
                    .step = size_of("stepbytes", usual.step),
                    .factor = integer_of(words, "stepfactor", usual.factor, 1, 1 << 20)};
  if (sizes.least > sizes.most) {
    throw BadInput(fmt::format("invalid sizes for 'minbytes' and 'maxbytes': {} > {}", sizes.least,
                               sizes.most));
  }
  if ((sizes.factor > 1 ? sizes.least : sizes.step) == 0)
    throw BadInput("the size would never grow: -i must be above 0, and with -f so must -b");
  return sizes;
}

template <class Item>
std::vector<Item> one_or_all(std::string_view kind, const std::string& name,
                             std::vector<Item> all) {
  if (name == "all") return all;
  return {find_named(kind, name, all, &Item::name)};
}

}  // namespace

std::int64_t Sizes::count() const {
  if (factor == 1) return (most - least) / step + 1;
  std::int64_t sizes = 0;
  for (std::int64_t size = least; size <= most; size = after(size)) ++sizes;
  return sizes;
}

Options::Options(const Strings& arguments) {
  const admin::Words words("all_reduce_perf", arguments,
                           {{'b', "minbytes", true},
                            {'e', "maxbytes", true},
                            {'i', "stepbytes", true},
                            {'f', "stepfactor", true},
                            {'g', "ngpus", true},
                            {'n', "iters", true},
                            {'w', "warmup_iters", true},
                            {'c', "check", true},
                            {'d', "datatype", true},
                            {'o', "op", true},
                            {'T', "timeout", true},
                            {'h', "help"}});
  if (!words.operands.empty())
    throw BadInput(fmt::format("'{}' is not a flag; see --help", words.operands.front()));
  wants_help = words.has("help");
  sizes = sizes_of(words);
  gpus = integer_of(words, "ngpus", gpus, 1, vgpu::kGpusPerNode);
  iterations = integer_of(words, "iters", iterations, 1, kMostIterations);
  warm_ups = integer_of(words, "warmup_iters", warm_ups, 0, kMostIterations);
  checks = integer_of(words, "check", checks, 0, kMostIterations);
  types = one_or_all("datatype", last_value(words, "datatype", "float"), element_types());
  reductions = one_or_all("op", last_value(words, "op", "sum"), operations());
  timeout = std::chrono::seconds(integer_of(words, "timeout", timeout.count(), 1, 3600));

  // There is a buffer to send, one to receive, and one more for the right answer.
  const std::int64_t fits = kUsableBytes / (checks > 0 ? 3 : 2);
  is_cut_to_fit = sizes.most > fits;
  sizes.least = std::min(sizes.least, fits);
  sizes.most = std::min(sizes.most, fits);
}

void print_usage() {
  fmt::print(R"(Usage: all_reduce_perf [FLAG...]
rankdrill's test of all-reduce bandwidth, in the manner of NVIDIA's nccl-tests.

  -b, --minbytes SIZE    The first size, such as 8, 128M or 1G (32M)
  -e, --maxbytes SIZE    The last size (32M)
  -i, --stepbytes SIZE   What to add to get the next size (1M)
  -f, --stepfactor N     What to multiply by instead
  -g, --ngpus N          GPUs for each process (1)
  -n, --iters N          Timed iterations (20)
  -w, --warmup_iters N   Iterations before those (1)
  -c, --check N          The least number of iterations to check. 0 checks none (1)
  -d, --datatype TYPE    int8, uint8, int32, uint32, int64, uint64, half, float, double,
                         bfloat16 or all (float)
  -o, --op OP            sum, prod, max, min, avg or all (sum)
  -T, --timeout SECONDS  How long to wait for another process (30)

For several nodes, start it with srun, or run the same line on each of them:
  HOSTS=node0,node1 all_reduce_perf -g 2
The first node in the list prints the results.
)");
}

}  // namespace rankdrill::all_reduce
