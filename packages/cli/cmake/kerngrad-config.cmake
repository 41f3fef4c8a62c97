# kerngrad_differentiate(<target> SOURCE <file.cu> [OUTPUT <file>] [KERNELS <name>...] [WRT <name>...] [OF <name>...]
#                        [MODE both|forward|reverse] [CONFIG <file>] [OPTIONS <flag>...])
#
# Generates <stem>.ad.cuh before <target> is compiled, again whenever the source or a header that it includes
# changes, and puts its folder on the target's include path. The source is read with the target's include
# directories and definitions.

if(CMAKE_VERSION VERSION_LESS 3.20)
  message(FATAL_ERROR "kerngrad_differentiate() needs CMake 3.20 or later")
endif()

find_program(KERNGRAD_NODE NAMES node nodejs REQUIRED DOC "The Node.js that runs kerngrad")

# A function keeps the policies in force where it is defined. This one makes depfiles work under Ninja.
cmake_policy(PUSH)
cmake_policy(VERSION 3.20)

function(kerngrad_differentiate target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "SOURCE;OUTPUT;MODE;CONFIG" "KERNELS;WRT;OF;OPTIONS")
  if(NOT TARGET "${target}")
    message(FATAL_ERROR "kerngrad_differentiate: '${target}' is not a target")
  elseif(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "kerngrad_differentiate: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  elseif(arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "kerngrad_differentiate: no value for ${arg_KEYWORDS_MISSING_VALUES}")
  elseif(NOT DEFINED arg_SOURCE)
    message(FATAL_ERROR "kerngrad_differentiate: SOURCE is required")
  endif()

  get_filename_component(source "${arg_SOURCE}" ABSOLUTE)
  if(NOT DEFINED arg_OUTPUT)
    get_filename_component(stem "${source}" NAME_WLE)
    set(arg_OUTPUT "kerngrad/${target}/${stem}.ad.cuh")
  endif()
  get_filename_component(output "${arg_OUTPUT}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
  get_filename_component(folder "${output}" DIRECTORY)

  set(flags "")
  foreach(kernel IN LISTS arg_KERNELS)
    list(APPEND flags --kernel "${kernel}")
  endforeach()
  foreach(name IN LISTS arg_WRT)
    list(APPEND flags --wrt "${name}")
  endforeach()
  foreach(name IN LISTS arg_OF)
    list(APPEND flags --of "${name}")
  endforeach()
  if(DEFINED arg_MODE)
    list(APPEND flags --mode "${arg_MODE}")
  endif()
  if(DEFINED arg_CONFIG)
    get_filename_component(config "${arg_CONFIG}" ABSOLUTE)
    list(APPEND flags --config "${config}")
  else()
    list(APPEND flags --no-config)
  endif()

  set(includes "$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>")
  set(definitions "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")
  get_filename_component(command "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../bin/kerngrad.js" ABSOLUTE)
  add_custom_command(
    OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
    COMMAND "${KERNGRAD_NODE}" "${command}" diff "${source}" -o "${output}" --depfile "${output}.d" ${flags}
            "$<$<BOOL:${includes}>:-I$<JOIN:${includes},;-I>>"
            "$<$<BOOL:${definitions}>:-D$<JOIN:${definitions},;-D>>"
            ${arg_OPTIONS}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    DEPENDS "${source}" "${command}"
    DEPFILE "${output}.d"
    COMMENT "Differentiating ${arg_SOURCE}"
    COMMAND_EXPAND_LISTS VERBATIM)
  target_sources("${target}" PRIVATE "${output}")
  target_include_directories("${target}" PRIVATE "${folder}")
endfunction()

cmake_policy(POP)
