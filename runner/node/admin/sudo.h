// Runbooks put sudo before the commands that change a node. The modelled ones need no privilege.
#pragma once

#include "base/text.h"

namespace rankdrill::admin {

// Becomes the command, as the same user and with the same PATH, so that it finds the modelled
// tools before the host's. Returns only if it cannot, with an exit status.
int sudo(const Strings& arguments);

}  // namespace rankdrill::admin
