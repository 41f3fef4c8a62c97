/** A table of numbers as C++, so that a header can write `name::key`. */
export function enumeration(name: string, table: Readonly<Record<string, number>>): string {
  const members = Object.entries(table).map(([key, value]) => `${key} = ${value}`);
  return `struct ${name} { enum : unsigned { ${members.join(', ')} }; };\n`;
}
