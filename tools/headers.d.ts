// Fixed code of another language is imported as its text. tsup, vitest and import-headers.js each know how.
declare module '*.cuh' {
  const text: string;
  export default text;
}

declare module '*.h' {
  const text: string;
  export default text;
}

declare module '*.cl' {
  const text: string;
  export default text;
}

declare module '*.wgsl' {
  const text: string;
  export default text;
}
