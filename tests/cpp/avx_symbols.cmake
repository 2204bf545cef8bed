# The linker keeps one copy of each inline function. If a file compiled for AVX2 offered one that
# others also use, such as std::fill, that copy might be run on a processor without AVX2.
execute_process(COMMAND ${NM} --demangle --defined-only --extern-only ${OBJECTS}
  OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " [TW] [^\n]+" functions "${listing}")
if(NOT functions)
  message(FATAL_ERROR "${NM} lists no functions in ${OBJECTS}")
endif()
list(FILTER functions EXCLUDE REGEX ${SET})
if(functions)
  list(JOIN functions "\n" names)
  message(FATAL_ERROR "Compiled for ${SET}, but open to any caller:\n${names}")
endif()
