# kerngrad_differentiate(<target> SOURCE <file.cu> [OUTPUT <file>] [KERNELS <name>...] [WRT <name>...] [OF <name>...]
#                        [MODE both|forward|reverse|pullback] [CONFIG <file>] [OPTIONS <flag>...])
#
# Generates <stem>.ad.cuh before <target> is compiled, again whenever the source or a header that it includes
# changes, and puts its folder on the target's include path. The source is read as nvcc reads it for that target:
# with its include directories, definitions, options and architecture, for each configuration.

if(CMAKE_VERSION VERSION_LESS 3.20)
  message(FATAL_ERROR "kerngrad_differentiate() needs CMake 3.20 or later")
endif()

find_program(KERNGRAD_NODE NAMES node nodejs REQUIRED DOC "The Node.js that runs kerngrad")

# A function keeps the policies in force where it is defined. This one makes depfiles work under Ninja.
cmake_policy(PUSH)
cmake_policy(VERSION 3.20)

# Copies onto each target the flags that are variables of its directory. They are final only at the end.
function(_kerngrad_record_flags)
  get_property(targets GLOBAL PROPERTY KERNGRAD_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(directory "${target}" SOURCE_DIR)
    get_directory_property(build_type DIRECTORY "${directory}" DEFINITION CMAKE_BUILD_TYPE)
    foreach(configuration IN LISTS CMAKE_CONFIGURATION_TYPES build_type ITEMS "")
      string(TOUPPER "CMAKE_CUDA_FLAGS_${configuration}" variable)
      string(REGEX REPLACE "_$" "" variable "${variable}")
      get_directory_property(flags DIRECTORY "${directory}" DEFINITION "${variable}")
      set_property(TARGET "${target}" PROPERTY "KERNGRAD_${variable}" "${flags}")
    endforeach()
  endforeach()
endfunction()

# Writes what kerngrad-run.cmake needs. A custom command could not evaluate $<COMPILE_LANGUAGE:CUDA>, and this can.
function(_kerngrad_write_settings target file command options)
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  if(NOT "CUDA" IN_LIST languages)
    list(GET languages 0 language)
  else()
    set(language CUDA)
  endif()
  set(of_target "$<TARGET_PROPERTY:${target}")
  set(content "
set(command [==[${command}]==])
set(options [==[${options}]==])
set(definitions [==[${of_target},COMPILE_DEFINITIONS>]==])
set(include_directories [==[${of_target},INCLUDE_DIRECTORIES>]==])
set(compile_options [==[${of_target},COMPILE_OPTIONS>]==])
set(cuda_flags [==[${of_target},KERNGRAD_CMAKE_CUDA_FLAGS> ${of_target},KERNGRAD_CMAKE_CUDA_FLAGS_$<UPPER_CASE:$<CONFIG>>> \
${of_target},COMPILE_FLAGS>]==])
set(architectures [==[${of_target},CUDA_ARCHITECTURES>]==])
set(native_architectures [==[${CMAKE_CUDA_ARCHITECTURES_NATIVE}]==])
set(standard [==[${of_target},CUDA_STANDARD>]==])
set(compiler_version [==[$<$<STREQUAL:${CMAKE_CUDA_COMPILER_ID},NVIDIA>:${CMAKE_CUDA_COMPILER_VERSION}>]==])
")
  file(GENERATE OUTPUT "${file}" CONTENT "${content}" CONDITION "$<COMPILE_LANGUAGE:${language}>" TARGET "${target}")
  set_property(GLOBAL APPEND PROPERTY KERNGRAD_TARGETS "${target}")
  cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _kerngrad_record_flags)
endfunction()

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
  string(SHA1 key "${output}")
  string(SUBSTRING "${key}" 0 8 key)
  get_property(has_configurations GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  if(has_configurations)
    if(CMAKE_VERSION VERSION_LESS 3.21)
      message(FATAL_ERROR "kerngrad_differentiate() needs CMake 3.21 or later with ${CMAKE_GENERATOR}")
    endif()
    get_filename_component(name "${output}" NAME)
    string(APPEND folder "/$<CONFIG>")
    set(output "${folder}/${name}")
  endif()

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

  get_filename_component(program "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../bin/kerngrad.js" ABSOLUTE)
  set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/kerngrad-run.cmake")
  set(settings "${CMAKE_CURRENT_BINARY_DIR}/kerngrad/${target}/settings-${key}-$<CONFIG>.cmake")
  set(command "${KERNGRAD_NODE}" "${program}" diff "${source}" -o "${output}" --depfile "${output}.d" ${flags})
  _kerngrad_write_settings("${target}" "${settings}" "${command}" "${arg_OPTIONS}")
  add_custom_command(
    OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
    COMMAND "${CMAKE_COMMAND}" "-DSETTINGS=${settings}" -P "${script}"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    DEPENDS "${source}" "${program}" "${script}" "${settings}"
    DEPFILE "${output}.d"
    COMMENT "Differentiating ${arg_SOURCE}"
    VERBATIM)
  get_target_property(directory "${target}" BINARY_DIR)
  if(directory STREQUAL CMAKE_CURRENT_BINARY_DIR)
    target_sources("${target}" PRIVATE "${output}")
  else()
    # Only a target of this directory can run the command.
    add_custom_target("${target}_kerngrad_${key}" DEPENDS "${output}")
    add_dependencies("${target}" "${target}_kerngrad_${key}")
  endif()
  target_include_directories("${target}" PRIVATE "${folder}")
endfunction()

cmake_policy(POP)
