// The text that the job learns: a seeded Markov chain in which each token has three successors.
#pragma once

#include <array>
#include <string>

#include "base/random.h"
#include "sim/train/shape.h"

namespace rankdrill {

class Language {
 public:
  explicit Language(int seed);

  // What the base model was trained on.
  static Language of_base() { return Language(-1); }
  // The job's. For fine-tuning, half of its tokens go on as in the base model's.
  static Language of(const Settings& settings);

  // One byte a token.
  std::string sample(Random& random, int tokens) const;

 private:
  std::array<std::array<int, 3>, kVocabulary> successors_{};
};

}  // namespace rankdrill
