import type { Config, Pass } from 'kerngrad';

/** A custom pipeline: it reports the size of every companion after each run of the simplifier. */
export default {
  mode: 'reverse',
  passes(defaults, { ir, insertAfter }) {
    const census: Pass = {
      name: 'census',
      description: 'Counts the operations of each companion',
      run(module, { warn }) {
        for (const { name, body, companion } of module.functions) {
          if (companion?.public) warn({ severity: 'note', message: `${name}: ${ir.allOps(body).length} operations` });
        }
        return module;
      },
    };
    return insertAfter(defaults, 'simplify', census);
  },
} satisfies Config;
