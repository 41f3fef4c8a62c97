# Runs at build time, as `cmake -DSETTINGS=<file> -P`. It gives kerngrad the flags that nvcc gets for the target.
cmake_minimum_required(VERSION 3.20)
include("${SETTINGS}")

# nvcc's arguments, one to an element, in the order in which CMake passes them.
separate_arguments(words NATIVE_COMMAND "${cuda_flags}")
foreach(option IN LISTS compile_options)
  if(option MATCHES "^SHELL:(.*)")
    separate_arguments(option UNIX_COMMAND "${CMAKE_MATCH_1}")
  endif()
  list(APPEND words ${option})
endforeach()
list(TRANSFORM words REPLACE "^(-Xcompiler|--compiler-options)=" "")
string(REPLACE ",-" ";-" words "${words}")

# Each flag in its short form, joined to its value.
list(TRANSFORM words REPLACE "^--define-macro=?" "-D")
list(TRANSFORM words REPLACE "^--undefine-macro=?" "-U")
list(TRANSFORM words REPLACE "^(--include-path|--system-include|-isystem)=?" "-I")
list(TRANSFORM words REPLACE "^(--pre-include|-include)=?" "--include=")
list(TRANSFORM words REPLACE "^(--gpu-architecture|--generate-code|-gencode|-arch)=?" "--arch=")
list(TRANSFORM words REPLACE "^--?std(=|$)" "--std=")
string(REGEX REPLACE ";(-[DUI]|--include=|--arch=|--std=);" ";\\1" words ";${words}")

list(TRANSFORM definitions PREPEND "-D")
list(TRANSFORM include_directories PREPEND "-I")
if(compiler_version MATCHES "^([0-9]+)\\.([0-9]+)\\.([0-9]+)")
  math(EXPR runtime_version "${CMAKE_MATCH_1} * 1000 + ${CMAKE_MATCH_2} * 10")
  list(PREPEND definitions "-D__CUDACC_VER_MAJOR__=${CMAKE_MATCH_1}" "-D__CUDACC_VER_MINOR__=${CMAKE_MATCH_2}"
       "-D__CUDACC_VER_BUILD__=${CMAKE_MATCH_3}" "-DCUDART_VERSION=${runtime_version}")
endif()

# Any one of several architectures will do: the output does not compile for one that reads the source otherwise.
if(architectures STREQUAL "native")
  set(architectures "${native_architectures}")
endif()
set(flags "")
if(architectures MATCHES "^[0-9]+[af]?")
  list(APPEND flags "--arch=sm_${CMAKE_MATCH_0}")
endif()

foreach(word IN LISTS definitions include_directories words ITEMS "--std=c++${standard}")
  if(word MATCHES "^-D([A-Za-z0-9_]+)")
    list(REMOVE_ITEM flags "-U${CMAKE_MATCH_1}")
    list(APPEND flags "${word}")
  elseif(word MATCHES "^(-U|-I|--include=).")
    list(APPEND flags "${word}")
  elseif(word MATCHES "^--arch=(arch=)?(sm|compute)_([0-9]+[af]?)")
    list(APPEND flags "--arch=sm_${CMAKE_MATCH_3}")
  elseif(word STREQUAL "--std=c++20")
    list(APPEND flags "-D__cplusplus=202002L")
  endif()
endforeach()

execute_process(COMMAND ${command} ${flags} ${options} COMMAND_ERROR_IS_FATAL ANY)
