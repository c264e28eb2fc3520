rulec_library(rulec_validate axes.cpp changes.cpp columns.cpp compare.cpp comparison.cpp coverage.cpp dependence.cpp
              digest.cpp divisors.cpp feeds.cpp npz.cpp reference.cpp runner.cpp search.cpp thresholds.cpp tolerance.cpp
              trial.cpp validate.cpp
              LINK rulec_driver rulec_execute rulec_files rulec_prepare PRIVATE rulec_kernels rulec_onnx rulec_zip)
