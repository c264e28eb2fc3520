#pragma once

namespace rulec::command {

/// From here on, a failed allocation ends the process with a message, and removes its temporary files.
void exitWhenOutOfMemory();

} // namespace rulec::command
