add_subdirectory(translation)
add_subdirectory(validate)
add_subdirectory(trace)

rulec_library(rulec_job compare.cpp job.cpp message.cpp source.cpp LINK rulec_validate PRIVATE rulec_trace
              rulec_translation)
