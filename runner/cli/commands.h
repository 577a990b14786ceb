// One function for each command. Each returns the exit code.
#pragma once

#include "runner/cli/request.h"
#include "runner/screen/screen.h"

namespace rankdrill {

int drill_command(const Request& request);
int list_command(const Request& request);
int progress_command(const Request& request);
int import_command(const Request& request);
int run_command(const Request& request);
int code_command(const Request& request);
int verify_command(const Request& request);
int serve_command(const Request& request);
int triage_command(const Request& request);
int new_command(const Request& request);
int faults_command(const Request& request);
int doctor_command(const Request& request);
int get_nccl_command(const Request& request);
int get_pytorch_command(const Request& request);

// Standard input, if it names none and that is no terminal. Throws BadInput.
std::vector<fs::path> logs_named_by(const Request& request);

// Whether it passed.
bool run_gpu_check(Screen& screen, PlatformRequest request);
// Asks once on a machine, and only at a terminal.
void offer_gpu_check(Screen& screen, const PlatformRequest& request);
// The same for downloading PyTorch, if `auto` would find none.
void offer_pytorch(Screen& screen, const PlatformRequest& request);

}  // namespace rankdrill
