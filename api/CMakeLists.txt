add_subdirectory(src)
if(RULEC_BUILD_PYTHON)
  add_subdirectory(python)
endif()
