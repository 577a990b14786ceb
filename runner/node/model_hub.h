// A stand-in for a model hub: an HTTP server that has the node's base model, and limits downloads.
#pragma once

namespace rankdrill {

// Returns once a daemon is listening, which it goes on with until it is killed or its node ends.
// All callers share the limit, as the nodes behind one public address do. Past it, the answer is
// 429 until the hour is over.
void run_model_hub(int port, int hourly_limit);

}  // namespace rankdrill
