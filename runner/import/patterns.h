// The patterns by which private text is known. docs/import.md lists them.
#pragma once

#include "runner/import/finds.h"

namespace rankdrill::importing {

// A URL, an address, a value of HF_TOKEN, a host in NCCL's prefix, and so on.
void find_by_pattern(Finds& finds);

// Claims a host, and apart from it its domain. It passes over what is no host, and public sites.
void find_in_host(std::string_view name, Finds& finds);

}  // namespace rankdrill::importing
