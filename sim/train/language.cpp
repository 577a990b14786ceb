#include "sim/train/language.h"

namespace rankdrill {

Language::Language(int seed) {
  Random random(seed, "language");
  for (auto& choices : successors_) {
    for (int& token : choices) token = random.between(0, kVocabulary - 1);
  }
}

Language Language::of(const Settings& settings) {
  Language language(settings.data_seed);
  if (settings.starts_from_base()) {
    const Language base = of_base();
    for (int token = 0; token < kVocabulary; token += 2)
      language.successors_[token] = base.successors_[token];
  }
  return language;
}

std::string Language::sample(Random& random, int tokens) const {
  std::string text;
  for (int token = random.between(0, kVocabulary - 1); std::ssize(text) < tokens;) {
    text.push_back(static_cast<char>(token));
    const double draw = random.uniform();
    token = successors_[token][draw < 0.7 ? 0 : (draw < 0.9 ? 1 : 2)];
  }
  return text;
}

}  // namespace rankdrill
