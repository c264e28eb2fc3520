// Preloaded into a program, makes one of its calls go wrong. FAULT is "FUNCTION N ACTION": at the Nth call of
// that function the process is killed, or stopped until it is continued, or the call fails.

#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static int fails(const char* function) {
  static int count;
  char wanted[16], action[16];
  int number;
  if (getenv("TRACE_CALLS"))
    fprintf(stderr, "%s\n", function);
  if (sscanf(getenv("FAULT"), "%15s %d %15s", wanted, &number, action) != 3 ||
      strcmp(function, wanted) != 0 || ++count != number)
    return 0;
  if (strcmp(action, "fail") == 0) {
    errno = ENOSPC;
    return 1;
  }
  raise(strcmp(action, "kill") == 0 ? SIGKILL : SIGSTOP);
  return 0;
}

int rename(const char* from, const char* to) {
  return fails("rename") ? -1 : renameat(AT_FDCWD, from, AT_FDCWD, to);
}

int flock(int descriptor, int operation) {
  return fails("flock") ? -1 : syscall(SYS_flock, descriptor, operation);
}

// No test cuts the power, so none need wait for the disk.
int fsync(int descriptor) { return fails("fsync") ? -1 : 0; }
