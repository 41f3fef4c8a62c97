// Switching between stacks: a few instructions on x86-64, and ucontext elsewhere.
#include <sys/mman.h>
#ifdef __linux__
#include <link.h>
#endif
#if !defined(__x86_64__) || !defined(__ELF__)
#include <ucontext.h>
#endif

namespace kerngrad::cpu {
#if defined(__x86_64__) && defined(__ELF__)
using Context = void*;
extern "C" void kerngrad_switch(Context* from, Context* to);
asm(".pushsection .text\n.weak kerngrad_switch\n.type kerngrad_switch, @function\nkerngrad_switch:\n"
    "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
    "mov %rsp, (%rdi); mov (%rsi), %rsp\n"
    "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
    "pop %rax; jmp *%rax\n.popsection");
inline void switch_context(Context& from, Context& to) { kerngrad_switch(&from, &to); }
inline void make_context(Context& context, char* stack, size_t bytes, void (*entry)()) {
  void** top = (void**)(stack + bytes);
  top[-2] = (void*)entry;
  context = top - 8;
}
#else
using Context = ucontext_t;
inline void switch_context(Context& from, Context& to) { swapcontext(&from, &to); }
inline void make_context(Context& context, char* stack, size_t bytes, void (*entry)()) {
  getcontext(&context);
  context.uc_stack.ss_sp = stack;
  context.uc_stack.ss_size = bytes;
  makecontext(&context, entry, 0);
}
#endif

// Fills every static __shared__ object with ones, which is a NaN in each floating-point type.
inline void poison_static_shared() {
#ifdef __linux__
  dl_iterate_phdr([](dl_phdr_info* program, size_t, void*) {
    for (int i = 0; i < program->dlpi_phnum; i++)
      if (program->dlpi_phdr[i].p_type == PT_TLS) memset(program->dlpi_tls_data, 0xff, program->dlpi_phdr[i].p_memsz);
    return 1;
  }, nullptr);
#endif
}
}  // namespace kerngrad::cpu
