#include "tools/cache/program_identity.h"

#include <llvm/ADT/ArrayRef.h>

#include <link.h>

namespace rulec::cache {

// The notes of a file hold its build ID, which is a hash that the linker has taken of all of it. The headers
// give its sizes, for a library that was linked without one.
std::string programIdentity() {
  const auto addObject = [](dl_phdr_info* object, size_t /*size*/, void* identity) {
    std::string& bytes = *static_cast<std::string*>(identity);
    for (const auto& header : llvm::ArrayRef(object->dlpi_phdr, object->dlpi_phnum)) {
      bytes.append(reinterpret_cast<const char*>(&header), sizeof(header));
      if (header.p_type == PT_NOTE)
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        bytes.append(reinterpret_cast<const char*>(object->dlpi_addr + header.p_vaddr), header.p_memsz);
    }
    return 0;
  };
  std::string identity;
  dl_iterate_phdr(addObject, &identity);
  return identity;
}

} // namespace rulec::cache
