// The second kernel of each benchmark shape, in e2e/kernels/variants.

// case { source: '../kernels/variants/gravity.cu', tolerance: 5e-5 }
// case { source: '../kernels/variants/gamma_series.cu', tolerance: 5e-5 }
// case { source: '../kernels/variants/shallow_water.cu', tolerance: 5e-5 }
// case { source: '../kernels/variants/lorenz96.cu', tolerance: 5e-5 }
// case { source: '../kernels/variants/short_rate.cu', tolerance: 1e-9 }
// case { source: '../kernels/variants/diffusion.cu', tolerance: 1e-9 }
// case { source: '../kernels/variants/rmsnorm.cu', tolerance: 1e-9 }
// case { source: '../kernels/variants/linear.cu', tolerance: 1e-9 }
// case { source: '../kernels/variants/fog.cu', tolerance: 1e-9 }
