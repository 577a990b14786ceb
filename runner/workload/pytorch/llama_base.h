// The base model that the frameworks fine-tune: a Llama of the job's size, as from_pretrained()
// reads one. It is made in milliseconds, so nothing is downloaded or cached.
//
// The base language's next token depends only on the last one, so it needs no training loop. The
// embeddings and blocks are random, and the output layer is fitted to a sample of that language.
#pragma once

#include <map>
#include <string>

#include "sim/settings.h"

namespace rankdrill {

// config.json and model.safetensors, by name. The same settings give the same bytes.
std::map<std::string, std::string> llama_base_files(const Settings& settings);

}  // namespace rankdrill
