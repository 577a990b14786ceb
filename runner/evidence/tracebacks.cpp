#include "runner/evidence/tracebacks.h"

#include <re2/re2.h>

#include <algorithm>
#include <map>

namespace rankdrill {
namespace {

// How one kind of block is recognised: its first line, those that follow, and any that closes it.
struct BlockForm {
  RE2 first, inner, last;
  bool is_summary = false;
};

const BlockForm* form_starting_at(const Line& line) {
  static const BlockForm of_a_rank{R"(^\[rank\d+\]: Traceback \(most recent call last\):)",
                                   R"(^\[rank\d+\]:( |$))", "^$"};
  static const BlockForm plain{R"(^Traceback \(most recent call last\):)", "^ ", ""};
  static const BlockForm of_a_crash{"^Fatal Python error: ", "^(  |Thread |Current thread )", "^$"};
  static const BlockForm summary{R"(^\S+ FAILED$)", "^([^=]|=[^=])", "^==", true};
  for (const BlockForm* form : {&of_a_rank, &plain, &of_a_crash, &summary}) {
    if (RE2::PartialMatch(line.text, form->first)) return form;
  }
  return nullptr;
}

}  // namespace

std::vector<Traceback> tracebacks_in(std::span<const Line> lines) {
  struct OpenBlock {
    const BlockForm* form;
    std::size_t index;
  };
  std::vector<Traceback> found;
  std::map<const Source*, OpenBlock> open;
  for (const Line& line : lines) {
    if (!line.source->is_shared_by_ranks()) continue;
    if (const auto block = open.find(line.source); block != open.end()) {
      const auto [form, index] = block->second;
      const bool goes_on = RE2::PartialMatch(line.text, form->inner);
      if (!goes_on) open.erase(block);
      if (goes_on || RE2::PartialMatch(line.text, form->last)) {
        found[index].lines.push_back(&line);
        continue;
      }
    }
    if (const BlockForm* form = form_starting_at(line)) {
      open[line.source] = {form, found.size()};
      found.push_back({{&line}, form->is_summary});
    }
  }
  std::erase_if(found, [](const Traceback& each) {
    return each.lines.back()->text.find(".ChildFailedError:") != std::string::npos;
  });
  std::ranges::stable_sort(found, {}, &Traceback::is_summary);
  return found;
}

bool is_cpp_frame(const Line& line) {
  static const RE2 frame(R"(^(?:\[rank\d+\]:)? *frame #\d+: )");
  return RE2::PartialMatch(line.text, frame);
}

}  // namespace rankdrill
