#pragma once

// Keeps a rare path out of its caller's registers.
#define KERNGRAD_OUT_OF_LINE __attribute__((noinline))
