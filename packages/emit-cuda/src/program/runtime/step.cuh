#pragma once

// What a step does with an array.
enum Access : unsigned {
  reads = 1,
  writes = 2,
  replaces = 4,        // It writes every byte.
  active = 8,          // Its derivatives take the array's shadow.
  adjoint_reads = 16,  // As it was before the step.
  adjoint_writes = 32,
  stays = 64,          // The adjoint must find it at its own address.
};

struct Argument {
  const char* name;
  const volatile void* pointer;
  unsigned access;
  int number_size = 0;
};

struct Use {
  Buffer* buffer;
  unsigned access;
  Version before;
};

using Action = std::function<void()>;

// A launch, a copy or a call of a library. It holds its arguments by value, so it can run again without the host code.
struct Step {
  std::vector<Use> uses;
  Action run;
  Action adjoint;  // None where nothing varies.
  size_t statements;
  bool is_launch;
  // Its adjoint may find that those of the steps back to this one have nothing to do.
  size_t may_skip_to = size_t(-1);
};

// What a step does, and its two derivatives.
struct Rule {
  Action run;
  Action tangent;  // Also does what `run` does.
  Action adjoint;
  bool has_active_number = false;
  bool is_launch = false;
};
