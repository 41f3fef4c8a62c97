#pragma once
#include <algorithm>
#include <complex>
#include <functional>
#include <tuple>

namespace thrust {
#include <kerngrad_complex.h>
using namespace std;
#include <kerngrad_maximum.h>
}
