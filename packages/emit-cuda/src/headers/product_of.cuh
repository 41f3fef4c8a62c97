#pragma once

// A running product with its exponent and its zero factors kept apart, so that every factor can be taken out again.
template <typename T>
struct Product {
  T mantissa;
  int exponent, zeros;
};

template <typename T>
__device__ inline Product<T> product_mul(Product<T> product, T factor) {
  if (factor == T(0)) return {product.mantissa, product.exponent, product.zeros + 1};
  int exponent;
  const T mantissa = frexp(factor, &exponent) * product.mantissa;
  product.exponent += exponent;
  product.mantissa = frexp(mantissa, &exponent);
  product.exponent += exponent;
  return product;
}

template <typename T>
__device__ inline Product<T> product_div(Product<T> product, T factor) {
  if (factor == T(0)) return {product.mantissa, product.exponent, product.zeros - 1};
  int exponent;
  const T mantissa = product.mantissa / frexp(factor, &exponent);
  product.exponent -= exponent;
  product.mantissa = frexp(mantissa, &exponent);
  product.exponent += exponent;
  return product;
}

template <typename T>
__device__ inline Product<T> product_of(T value) {
  return product_mul(Product<T>{T(1), 0, 0}, value);
}

template <typename T>
__device__ inline T product_value(Product<T> product) {
  return product.zeros > 0 ? T(0) : T(ldexp(product.mantissa, product.exponent));
}
