rulec_library(rulec_validate axes.cpp changes.cpp columns.cpp compare.cpp comparison.cpp coverage.cpp dependence.cpp
              difference.cpp digest.cpp divisors.cpp feeds.cpp loops.cpp npz.cpp reference.cpp runner.cpp search.cpp
              subject.cpp thresholds.cpp tolerance.cpp trial.cpp validate.cpp
              LINK rulec_driver rulec_files PRIVATE rulec_kernels rulec_translation rulec_zip)
