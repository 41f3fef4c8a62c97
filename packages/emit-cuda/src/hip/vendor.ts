import { refuse, type Support, type VoteMode } from '@kerngrad/ir';
import { parseHeader, readHeader } from '../unit/headers';
import type { Vendor } from '../vendor';
import * as OWN_HEADERS from './headers';
import { inHip, supportInHip, withBranches } from './respell';

const OWN: Readonly<Record<string, string>> = OWN_HEADERS;

/** HIP has all that these use on an NVIDIA card. The rest get their portable form. */
const AS_ON_DEVICE = ['take', 'infinity', 'not_a_number', 'all_finite'];

function hipHeader(name: string): Support {
  const own = OWN[name];
  if (own !== undefined) return parseHeader(name, own);
  const { needs = [], code } = readHeader(name);
  const portable = supportInHip(withBranches(code, AS_ON_DEVICE.includes(name) ? 'device' : 'portable'));
  const synced = portable.replaceAll('__syncwarp(', 'sync_warp(');
  return { name, needs: synced === portable ? needs : [...needs, 'sync_warp'], code: synced };
}

const reduction = (mode: VoteMode) => [`reduce_${mode}`, 'reduce_lanes'] as const;

const VOTES: Readonly<Record<VoteMode, readonly [name: string, header: string]>> = {
  active: ['active_lanes', 'ballot'],
  ballot: ['ballot', 'ballot'],
  all: ['all_lanes', 'ballot'],
  any: ['any_lane', 'ballot'],
  uniform: ['is_uniform', 'match_lanes'],
  match: ['match_lanes', 'match_lanes'],
  add: reduction('add'),
  min: reduction('min'),
  max: reduction('max'),
  and: reduction('and'),
  or: reduction('or'),
  xor: reduction('xor'),
};

const WITHOUT_MASK = ['lane_id', 'lanes_with', 'ring_of', 'active'];

/** Only nvcc's runtime has this way to find an allocation. */
const FINDING_ALLOCATIONS = /^#ifdef __CUDACC__\n\/\/ Finds the allocation[^]*?^}\n#endif\n\n/m;

export const AMD: Vendor = {
  deviceMacro: '__HIP_DEVICE_COMPILE__',
  readHeader: hipHeader,
  warpFunction(op) {
    if (op.kind === 'barrier') return { name: 'kerngrad::sync_warp', header: 'sync_warp' };
    if (op.kind === 'shuffle')
      return { name: `kerngrad::shuffle${op.mode === 'index' ? '' : `_${op.mode}`}`, header: 'shuffle' };
    const [name, header] = VOTES[op.mode];
    return { name: `kerngrad::${name}`, header };
  },
  maskArgument: (op, { warps }) =>
    warps?.lanes === 32 && WITHOUT_MASK.includes(op.kind === 'vote' ? op.mode : op.name) ? '<unsigned>' : '',
  check(op) {
    if (op.kind === 'intrinsic' && op.name === 'lock_address')
      refuse(
        op.location,
        'the tangent of this atomic needs a lock, and the lanes of a wavefront cannot wait for each other',
        'Use --mode pullback, or take the extremum in shared memory.',
      );
  },
  respell(code, use) {
    if (code.includes('__double2half(')) use('double_to_half');
    return inHip(code);
  },
  includes: ['hip/hip_runtime.h'],
  hostSupport: (code) => ({
    needs: ['find_allocation'],
    // HIP warns of each status that is dropped, and a destructor can do nothing with one.
    code: [
      '#pragma GCC diagnostic push\n#pragma GCC diagnostic ignored "-Wunused-result"',
      supportInHip(code.replace(FINDING_ALLOCATIONS, '')),
      '#pragma GCC diagnostic pop',
    ].join('\n'),
  }),
};
