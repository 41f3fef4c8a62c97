/// <reference lib="dom" />
/// <reference lib="dom.iterable" />

declare module '*.cu' {
  const text: string;
  export default text;
}
