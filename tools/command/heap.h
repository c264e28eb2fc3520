#pragma once

namespace rulec::command {

/// Saves most page faults of a run on a usual model, which would be an eighth of its time. It sets up
/// `malloc` for the whole process, so only `main` may decide on it.
void startHeapOnHugePages();

} // namespace rulec::command
