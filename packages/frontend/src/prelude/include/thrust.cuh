namespace thrust {
using std::tuple; using std::make_tuple; using std::tie; using std::get; using std::pair; using std::make_pair;
using std::swap; using std::min; using std::max;
using std::plus; using std::minus; using std::multiplies; using std::divides; using std::less; using std::greater;
#include "maximum.cuh"
#include "complex.cuh"
}
