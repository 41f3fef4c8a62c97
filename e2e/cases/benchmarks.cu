// The kernels in e2e/kernels, unchanged. Each starts from the spec that lies beside it.

// case { source: '../kernels/biot_savart.cu', tolerance: 1e-9 }
// case { source: '../kernels/biot_savart.cu', name: 'grid-stride', tolerance: 1e-9, grid: 2, block: 'threads',
//   args: { n: 100 }, each: { threads: [1, 33, 1024] } }
// case { source: '../kernels/biot_savart.cu', name: 'by core2', tolerance: 1e-9, wrt: ['core2', 'gamma'] }
// case { source: '../kernels/biot_savart.cu', name: 'sources as targets', tolerance: 1e-9, args: { m: 'n', n: 70, y: '&x' } }

// case { source: '../kernels/asian.cu', tolerance: 5e-5, each: { steps: [1, 52, 252] } }
// case { source: '../kernels/asian.cu', tolerance: 5e-5, args: { steps: 252 },
//   each: { loopStrategy: ['forward', 'store', 'checkpoint'] } }

// case { source: '../kernels/bessel.cu', tolerance: 1e-9, each: { nu: [0, 2] } }
// case { source: '../kernels/bessel.cu', tolerance: 1e-9, dotTolerance: 1e-11, each: { loopStrategy: ['store', 'checkpoint'] } }
// case { source: '../kernels/bessel.cu', name: 'dJ2/dz at 1', args: { n: 1, z: '[1] 1' }, gradient: { z: 0.21024361588113 },
//   tolerance: 1e-13 }

// case { source: '../kernels/stencil.cu', each: { n: [3, 300] } }
// case { source: '../kernels/stencil.cu', name: 'one block', args: { rows: 1, n: 512 } }
// case { source: '../kernels/stencil.cu', name: 'partial warp', block: 33, args: { n: 33 } }

// case { source: '../kernels/roe_flux.cu', tolerance: 1e-9 }
// case { source: '../kernels/roe_flux.cu', name: 'entropy fix', tolerance: 1e-9,
//   args: { q: '[4 * side * side] 0.95..1.05, -0.1..0.1, -0.1..0.1, 2.15..2.25', normal: '[2 * faces] -1..1' } }

// case { source: '../kernels/oscillator.cu', tolerance: 1e-8, each: { steps: [0, 1, 31, 1000] } }
// case { source: '../kernels/oscillator.cu', tolerance: 1e-8, slow: true, args: { n: 1, dt: 1e-4 }, each: { steps: [100000] } }

// case { source: '../kernels/layernorm.cu', each: { width: [5, 256, 300] } }
// case { source: '../kernels/layernorm.cu', block: 'threads', each: { threads: [32, 96, 1024] } }

// case { source: '../kernels/matmul.cu', each: { n: [1, 16, 37] } }

// case { source: '../kernels/splat.cu', tolerance: 5e-5 }
// case { source: '../kernels/splat.cu', name: 'two batches', tolerance: 5e-5, args: { tiles: 1, perTile: 270 } }
// case { source: '../kernels/splat.cu', name: 'opaque', tolerance: 5e-5,
//   args: { tiles: 1, perTile: 270, 'splats.opacity': '0.5..1.2', 'splats.conic': '0.02..0.05, -0.01..0.01, 0.02..0.05' } }
// case { source: '../kernels/splat.cu', name: 'two fields', tolerance: 5e-5, wrt: ['splats.opacity', 'splats.centre'] }
