#include "sim/train/checkpoint.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <boost/crc.hpp>
#include <cstring>

#include "sim/recorder.h"

namespace rankdrill {
namespace {

constexpr std::size_t kKept = 2;

struct Header {
  std::uint32_t checksum;  // Of everything after it.
  std::int32_t step;
};

std::uint32_t checksum(std::string_view contents) {
  contents.remove_prefix(sizeof Header::checksum);
  boost::crc_32_type crc;
  crc.process_bytes(contents.data(), contents.size());
  return crc.checksum();
}

// Oldest first.
std::vector<fs::path> list_checkpoints(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (entry.path().extension() == ".ckpt") files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace

void write_weights(const fs::path& file, const Weights& weights) {
  Header header{.checksum = 0, .step = weights.step};
  std::string contents(reinterpret_cast<const char*>(&header), sizeof header);
  contents.append(reinterpret_cast<const char*>(weights.values.data()),
                  weights.values.size() * sizeof(float));
  header.checksum = checksum(contents);
  std::memcpy(contents.data(), &header, sizeof header);
  // Unlike replace_file, this leaves the part behind if the disk fills, as real training code does.
  const fs::path partial = fmt::format("{}.partial-{}", file.string(), getpid());
  write_file(partial, contents);
  fs::rename(partial, file);
}

Weights read_weights(const fs::path& file, Index count) {
  const std::string contents = read_file(file);
  const std::size_t expected = sizeof(Header) + count * sizeof(float);
  if (contents.size() != expected) {
    throw std::runtime_error(fmt::format("{} holds {} bytes, and this model's would hold {}",
                                         file.string(), contents.size(), expected));
  }
  Header header{};
  std::memcpy(&header, contents.data(), sizeof header);
  if (header.checksum != checksum(contents))
    throw std::runtime_error(file.string() + " fails its checksum");
  Weights weights{header.step, std::vector<float>(count)};
  std::memcpy(weights.values.data(), contents.data() + sizeof header, count * sizeof(float));
  return weights;
}

fs::path save_checkpoint(const fs::path& folder, int step, const TrainingState& state) {
  Weights weights{step, {}};
  for (const Buffer<float>* buffer : state)
    std::ranges::copy(buffer->download(), std::back_inserter(weights.values));
  fs::path file = folder / fmt::format("step-{:06}.ckpt", step);
  const recorder::Frame frame("writing " + file.string());
  write_weights(file, weights);
  const std::vector<fs::path> files = list_checkpoints(folder);
  for (std::size_t i = 0; i + kKept < files.size(); ++i) fs::remove(files[i]);
  return file;
}

std::optional<fs::path> newest_checkpoint(const fs::path& folder) {
  const std::vector<fs::path> files = list_checkpoints(folder);
  return files.empty() ? std::nullopt : std::optional(files.back());
}

int load_checkpoint(const fs::path& file, const TrainingState& state) {
  Index count = 0;
  for (const Buffer<float>* buffer : state) count += buffer->size();
  const Weights weights = read_weights(file, count);
  std::span rest(weights.values);
  for (Buffer<float>* buffer : state) {
    buffer->upload(rest.first(buffer->size()));
    rest = rest.subspan(buffer->size());
  }
  return weights.step;
}

}  // namespace rankdrill
