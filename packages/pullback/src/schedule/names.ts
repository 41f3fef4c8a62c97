/** The wanted name, with a number if it is taken. Arrays and kernels are told apart by their names. */
export function takeName(taken: Set<string>, wanted: string): string {
  let name = wanted;
  for (let count = 1; taken.has(name); count++) name = `${wanted}${count}`;
  taken.add(name);
  return name;
}
