#include "runtime/io/files/access.h"

#include <llvm/ADT/STLExtras.h>

#include <fcntl.h>
#include <sys/xattr.h>
#include <unistd.h>

namespace rulec {
namespace {

constexpr const char* accessListName = "system.posix_acl_access";
constexpr mode_t ownerOnly = S_IRUSR | S_IWUSR;

bool groupReads(const FileStamp& file) { return (file.status.st_mode & S_IRGRP) != 0; }
bool othersRead(const FileStamp& file) { return (file.status.st_mode & S_IROTH) != 0; }
bool isPublic(const FileStamp& file) { return groupReads(file) && othersRead(file); }

std::error_code createExclusively(const std::string& path, mode_t mode, int& descriptor) {
  descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  return descriptor < 0 ? llvm::errnoAsErrorCode() : std::error_code();
}

/// Tries it out, since asking for the umask changes it for all threads.
std::error_code findDefaultMode(const std::string& freePath, mode_t& mode) {
  int descriptor = -1;
  if (const std::error_code code = createExclusively(freePath, DEFFILEMODE, descriptor))
    return code;
  struct stat status = {};
  mode = fstat(descriptor, &status) == 0 ? status.st_mode : ownerOnly;
  close(descriptor);
  unlink(freePath.c_str());
  return {};
}

/// Makes the group permissions of the file mean the same people as those of `example`, if that is allowed.
bool adoptGroup(int descriptor, const FileStamp& example) {
  const std::string& list = example.accessList;
  // The folder may have handed a list down.
  fremovexattr(descriptor, accessListName);
  return fchown(descriptor, -1, example.status.st_gid) == 0 &&
         (list.empty() || fsetxattr(descriptor, accessListName, list.data(), list.size(), 0) == 0);
}

} // namespace

std::string accessListOf(const std::string& path) {
  std::string list(std::max<ssize_t>(getxattr(path.c_str(), accessListName, nullptr, 0), 0), '\0');
  if (!list.empty())
    getxattr(path.c_str(), accessListName, list.data(), list.size());
  return list;
}

std::error_code Access::create(const std::string& path, int& descriptor) const {
  auto restricted = llvm::make_filter_range(sources, std::not_fn(isPublic));
  if (!precedent && restricted.empty())
    return createExclusively(path, DEFFILEMODE, descriptor);

  const FileStamp& example = precedent ? *precedent : *restricted.begin();
  mode_t mode = example.status.st_mode;
  if (const std::error_code code = precedent ? std::error_code() : findDefaultMode(path, mode))
    return code;
  if (const std::error_code code = createExclusively(path, ownerOnly, descriptor))
    return code;

  const auto admitsGroup = [&](const FileStamp& source) {
    return groupReads(source) && source.status.st_gid == example.status.st_gid &&
           source.accessList == example.accessList;
  };
  if (!llvm::all_of(restricted, othersRead))
    mode &= ~S_IRWXO;
  if (!llvm::all_of(restricted, admitsGroup) ||
      !(adoptGroup(descriptor, example) || (restricted.empty() && isPublic(example))))
    mode &= ~S_IRWXG;
  if (fchmod(descriptor, mode & ACCESSPERMS) != 0)
    return llvm::errnoAsErrorCode();

  // Only the superuser can give a file away, and would otherwise take a private model from its owner.
  const uid_t owner = example.status.st_uid;
  if (precedent &&
      llvm::all_of(restricted, [&](const FileStamp& file) { return file.status.st_uid == owner; }))
    std::ignore = fchown(descriptor, owner, -1);
  return {};
}

} // namespace rulec
