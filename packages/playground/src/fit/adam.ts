const DECAY_OF_MEAN = 0.9;
const DECAY_OF_SQUARE = 0.99;

/** Gives the function that takes a step of Adam. `rates` repeat along the parameters. */
export function adam(parameters: Float32Array, rates: readonly number[]): (gradient: Float32Array) => void {
  const means = new Float64Array(parameters.length);
  const squares = new Float64Array(parameters.length);
  let steps = 0;
  return (gradient) => {
    steps++;
    const correction = Math.sqrt(1 - DECAY_OF_SQUARE ** steps) / (1 - DECAY_OF_MEAN ** steps);
    gradient.forEach((slope, i) => {
      const mean = (means[i] = DECAY_OF_MEAN * (means[i] ?? 0) + (1 - DECAY_OF_MEAN) * slope);
      const square = (squares[i] = DECAY_OF_SQUARE * (squares[i] ?? 0) + (1 - DECAY_OF_SQUARE) * slope ** 2);
      const rate = (rates[i % rates.length] ?? 0) * correction;
      parameters[i] = (parameters[i] ?? 0) - (rate * mean) / (Math.sqrt(square) + 1e-12);
    });
  };
}
