// The tests that an operator runs on a node. The name by which this is called picks one. They are
// apart from the node's other tools because they load the virtual GPU's driver.
#include <cstdio>

#include "base/errors.h"
#include "base/files.h"
#include "base/text.h"
#include "runner/node/admin/words.h"
#include "runner/node/node_tests/all_reduce/all_reduce_perf.h"
#include "runner/node/node_tests/dcgmi/dcgmi.h"

int main(int argc, char** argv) {
  using namespace rankdrill;
  // A test that is stopped has then shown how far it got, even through a pipe.
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  const std::string name = fs::path(argv[0]).filename();
  const Strings arguments(argv + 1, argv + argc);
  try {
    return name == "dcgmi" ? dcgm::dcgmi(arguments) : all_reduce::all_reduce_perf(arguments);
  } catch (const BadInput& error) {
    return admin::complain(name + ": " + error.what(), kExitBadInput);
  } catch (const std::exception& error) {
    return admin::complain(name + ": " + error.what());
  }
}
