// The state of a walk over host code, which enters each function once for each call, and the facts that it collects.
import type { KernelSummary, LibraryRule, Location, ThrustPart } from '@kerngrad/ir';
import type { Expression, Statement, TypeSyntax, Variables } from '../syntax/ast';
import type { Chunk } from '../syntax/split';
import type { Assignment, Update } from './brackets';
import type { HostClass, Member } from './declarations';
import type { Edits } from './edits';
import type { Loop } from './exits';
import { newNode, type Node, type Value } from './graph';
import type { Listing } from './listing';
import type { Read, Write } from './round-trips';
import type { Shortcut } from './shortcuts';
import type { Skip } from './skips';
import type { HostType, TypeScope } from './types';
import type { Unresolved } from './unresolved';
import type { UnseenCall } from './unseen';

export interface Mark {
  readonly node: Node;
  readonly location: Location;
}

/** Somewhere that active data must not reach. */
export interface Sink extends Mark {
  /** `host`: only what the host holds counts. */
  readonly where: 'host' | 'anywhere';
  readonly message: string;
  readonly remedy: string;
}

/** A declared type that can be made active, with the numbers that it stands for in each call. */
export interface Slot {
  readonly name: string | undefined;
  readonly numbers: Node[];
  /** Where a single type is written. The declarators of `variables` are rewritten together instead. */
  readonly written: Set<TypeSyntax>;
}

export interface LaunchSite {
  readonly kernel: KernelSummary;
  readonly location: Location;
  /** What each of the kernel's arrays and numbers is given. */
  readonly given: ReadonlyMap<string, Node>;
}

export interface GlobalUse {
  readonly value: Value;
  /** Where its name starts, and where its last identifier is. */
  readonly places: Map<number, number>;
  /** It is only counted up, as a statistic is. */
  isOnlyCounted: boolean;
}

type ListName = { [Key in keyof Facts]: Facts[Key] extends unknown[] ? Key : never }[keyof Facts];

/** Gives what has been added to a list of facts since some point of the walk. */
export type Added<Key extends ListName> = <One extends Key>(key: One) => Facts[One];

export class Facts {
  readonly flows: [from: Node, to: Node][] = [];
  /** Flows of passive data through libraries, from all that one node leads to, to all that the other does. */
  readonly mixes: [from: Node, to: Node][] = [];
  /** Flows into, among and out of integers, and the products, with whether a factor is a large literal. */
  readonly integers: { readonly from: Node; readonly to: Value; readonly location: Location }[] = [];
  readonly scaled = new Map<Node, 'fine' | 'unknown'>();
  /** What any string holds. */
  readonly text = newNode();
  /** What is assigned or swapped, what is overwritten as a range, and what is reached as one of several elements. */
  readonly written: Mark[] = [];
  readonly filled: Node[] = [];
  readonly indexed: Node[] = [];
  /** The numbers that are compared, and the plain assignments of numbers. */
  readonly compared: Node[][] = [];
  /** Those too that are tested for equality. */
  readonly tested: Node[][] = [];
  readonly assignments: Assignment[] = [];
  /** The numbers that are given a new value in any way, and the factors of each product. */
  readonly updates: Update[] = [];
  readonly products: Node[][] = [];
  /** What goes to or comes from files and strings. */
  readonly writes: Write[] = [];
  readonly reads: Read[] = [];
  /** What code that is not in the source may have written. */
  readonly unseenData: { readonly nodes: readonly Node[]; readonly callee: string; readonly location: Location }[] = [];
  /** The device memory that the function allocates. */
  readonly allocated: Node[] = [];
  /** The choices that may skip a term. */
  readonly skips: Skip[] = [];
  /** The loops, and the choices that may go round a solver. */
  readonly loops: Loop[] = [];
  readonly shortcuts: Shortcut[] = [];
  /** The launches and the calls of libraries with rules. */
  readonly computations: Location[] = [];
  /** The calls of a function from within itself. */
  readonly recursions: Location[] = [];
  /** What is copied to memory that holds integers, as a flag is. */
  readonly flags: Node[] = [];
  /** The device memory that is filled with one byte. */
  readonly cleared: Node[] = [];
  /** The pragmas that mark a loop as finding a root. */
  readonly roots = new Set<Location>();
  /** The marks of loops, by the positions of their keywords. */
  readonly marked = new Map<number, 'root' | 'no-root'>();
  /** What is reached by stepping a pointer, or as a range of bytes. */
  readonly spanned: Node[] = [];
  /** The fields whose addresses are taken, with the numbers that follow each in its object. */
  readonly fieldAddresses: { readonly node: Node; readonly following: () => Node[] }[] = [];
  /** Constant references to numbers, with the part of `written` during which each lasts. */
  readonly references: { readonly node: Node; readonly to: Node; readonly from: number; until?: number }[] = [];
  /** Host memory that is freed, or that a sequence of objects may give up. */
  readonly released: Mark[] = [];
  /** What processes send each other. */
  readonly network = newNode();
  /** What the handles of libraries stand for. */
  readonly described = newNode();
  readonly onHost: Mark[] = [];
  readonly onDevice: Mark[] = [];
  /** Copied with no word of which side it is on. */
  readonly onEither: Mark[] = [];
  readonly sinks: Sink[] = [];
  /** What goes to, or comes from, code that cannot be seen. */
  readonly escapes: (Mark & { readonly callee: string })[] = [];
  /** The classes that such code is given. */
  readonly lent: { readonly of: HostClass; readonly callee: string; readonly location: Location }[] = [];
  /** By the location of a declarator, or of a type that declares nothing. */
  readonly slots = new Map<Location, Slot>();
  readonly variables = new Set<Variables>();
  /** Those in the head of a statement, which cannot be split in two. */
  readonly inseparable = new Set<Variables>();
  /** What a copy of a function could not share with the function: mutable static variables, and OpenMP's threads. */
  readonly statics: { readonly name: string; readonly location: Location }[] = [];
  readonly threaded: Location[] = [];
  /** Changes to the text. Those with nodes are made if one of these is an active number of the host's. */
  readonly changes: { readonly nodes?: readonly Node[]; readonly make: (edits: Edits) => void }[] = [];
  readonly launches: LaunchSite[] = [];
  /** The tokens of launches and library calls that the walk came to. */
  readonly visited = new Set<number>();
  readonly sites = new Map<number, { readonly what: string; readonly nodes: Node[] }>();
  readonly libraries = new Set<LibraryRule>();
  /** Each definition that was entered, with all of its declarations. */
  readonly reached = new Map<Member, readonly Member[]>();
  /** The free functions that a name may mean, by the position of its last identifier. */
  readonly calls = new Map<number, { readonly callees: Set<Member>; readonly isQualified: boolean }>();
  /** Functions that are called through a pointer, and so cannot be copied. */
  readonly addressed = new Map<Member, Location>();
  /** The function templates that some call leaves to deduce an argument. */
  readonly deducing = new Set<Member>();
  readonly globals = new Map<Member, GlobalUse>();
  readonly symbols = new Map<string, Node>();
  readonly unknownNames = new Map<string, Node>();
  /** Calls of functions that the source declares and does not define. */
  readonly undefinedCalls: { readonly name: string; readonly location: Location }[] = [];
  /** Calls of a library on the device that have no rule. */
  readonly libraryCalls: { readonly name: string; readonly location: Location }[] = [];
  /** The calls that lead to code that is not in the source. */
  readonly unseenCalls: UnseenCall[] = [];
  readonly unresolved: Unresolved[] = [];
  /** The classes that kernels take by value. */
  readonly passedClasses = new Set<HostClass>();
  /** Those of which they take arrays. */
  readonly deviceClasses = new Map<HostClass, Location>();
  /** The parts of Thrust that are used, and the first call of an algorithm. */
  readonly thrust = new Set<ThrustPart>();
  thrustCall: Location | undefined;
  /** Counts the calls that were entered. */
  entered = 0;

  since<Key extends ListName>(...keys: Key[]): Added<Key> {
    const lengths = new Map<ListName, number>(keys.map((key) => [key, this[key].length]));
    return (key) => this[key].slice(lengths.get(key)) as Facts[typeof key];
  }
}

export interface Walk {
  /** With `address`, the value is not read: only its address is taken. */
  evaluate(expression: Expression, cx: Context, use?: 'address'): Value;
  execute(statement: Statement, cx: Context): void;
  /** Gives `to` the value of `from`, as an initializer does. */
  initialize(to: Value, from: Value, cx: Context, location: Location): void;
  /** Goes through what C++ runs unasked for an object of this type, such as its destructor. */
  manage(object: Value, cx: Context, location: Location): void;
}

export interface Environment {
  readonly listing: Listing;
  readonly facts: Facts;
  readonly walk: Walk;
  readonly rules: ReadonlyMap<string, LibraryRule>;
  /** The instances of the kernel that a name such as `f<float>` means. */
  readonly kernelsNamed: (name: string, location: Location) => readonly KernelSummary[];
  /** Whether a declaration, or anything that it names, has a launch or a call of CUDA's. */
  readonly usesDevice: (chunk: Chunk) => boolean;
  readonly launcherOf: (kernelName: string) => string;
}

/** One call of a function or a lambda. */
export interface Frame {
  readonly callee: object;
  readonly parameters: readonly Value[];
  readonly self: Value | undefined;
  result: Value;
  readonly resultSyntax: TypeSyntax | undefined;
  readonly caller: Frame | undefined;
}

export interface Context extends Environment, TypeScope {
  readonly frame: Frame | undefined;
  readonly bindings: Map<string, HostType>;
  readonly locals: Map<string, Value>;
  readonly packs: ReadonlyMap<string, readonly Value[]>;
}

export const nested = (cx: Context): Context => ({ ...cx, locals: new Map(cx.locals), bindings: new Map(cx.bindings) });
