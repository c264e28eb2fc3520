# A project of its own, through which scikit-build-core packs the finished build in RULEC_BUILD as a wheel.
cmake_minimum_required(VERSION 3.25)
project(wheel_from_build LANGUAGES NONE)

install(SCRIPT "${RULEC_BUILD}/cmake_install.cmake" COMPONENT python)
