#pragma once

// hipcc limits a kernel's registers so that it launches with this many threads.
#define KERNGRAD_REGISTERS(most) __launch_bounds__(1024)
