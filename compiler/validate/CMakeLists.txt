rulec_library(rulec_validate comparison.cpp feeds.cpp npz.cpp reference.cpp validate.cpp
              LINK rulec_driver rulec_execute rulec_prepare PRIVATE rulec_eval rulec_format rulec_zip)
