// Finds the PyTorch that a user's command will import, and makes it ready for the virtual GPU.
#pragma once

#include <optional>
#include <string>

#include "base/files.h"
#include "base/text.h"

namespace rankdrill {

struct PyTorch {
  fs::path python;      // Its links are not followed, or it would leave its environment.
  fs::path folder;      // site-packages/torch.
  std::string version;  // "2.11.0+cu130".
  int cuda_major = 0;   // 0 unless it is built for CUDA.
  std::optional<fs::path> torchrun;  // If there is one beside the interpreter, and for it.
  Strings installation;              // The folders that hold the interpreter and PyTorch.

  // That which its wheel brought along, if it did.
  std::optional<fs::path> nccl() const;
  // "PyTorch 2.11.0+cu130 of /usr/bin/python3".
  std::string text() const;
};

// Nothing if the interpreter has none. PyTorch is not imported, so this is quick.
std::optional<PyTorch> pytorch_of(const fs::path& python);

// That of the value of --python. Throws BadInput, and CannotRun if it has none.
PyTorch named_pytorch(const fs::path& python);
// That of $RANKDRILL_PYTHON, if it is set. Throws CannotRun.
std::optional<PyTorch> pytorch_of_variable();
// One that get-pytorch has fetched: the usual release if that is there.
std::optional<PyTorch> fetched_pytorch();
// Whether that variable is set, or get-pytorch has fetched one. It starts no interpreter.
bool has_been_given_pytorch();

// The Python that this program is, or that its first line names: a path, or a name for PATH to
// resolve.
std::optional<std::string> interpreter_of(const std::string& program);

// Throws CannotRun if PyTorch calls a function that this NCCL lacks, and so could not be imported.
void check_can_load(const PyTorch& pytorch, const fs::path& nccl);

// Compiles the operator bridge for it, unless that has been done. Throws CannotRun if the virtual
// GPU cannot run this PyTorch, or there is no compiler.
void build_bridge(const PyTorch& pytorch);
fs::path bridge_cache();

}  // namespace rankdrill
