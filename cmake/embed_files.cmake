# cmake -DOUTPUT=FILE -DFILES=a;b -P embed_files.cmake
#
# Writes the elements of a C++ array of {path, text}, with the paths as they are given.
set(elements "")
foreach(path IN LISTS FILES)
  file(READ "${path}" text)
  string(APPEND elements "{\"${path}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE "${OUTPUT}" "${elements}")
