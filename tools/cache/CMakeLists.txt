rulec_library(rulec_cache cached_rules.cpp program_identity.cpp store.cpp
              LINK rulec_compiler PRIVATE rulec_emit rulec_files)
# `programIdentity` tells one build from another by this.
target_link_options(rulec_cache INTERFACE LINKER:--build-id=sha1)
