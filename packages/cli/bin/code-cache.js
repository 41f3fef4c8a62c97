// Keeps V8's bytecode for a script beside it, as Python does with `.pyc` files. No input or result is kept.
const { accessSync, constants, existsSync, readFileSync, renameSync, rmSync, writeFileSync } = require('node:fs');
const { createRequire } = require('node:module');
const { dirname } = require('node:path');
const { Script } = require('node:vm');

function isWritable(folder) {
  try {
    accessSync(folder, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

function save(script, path) {
  // Builds run many commands at once, and none may read half a file.
  const temporary = `${path}.${process.pid}`;
  try {
    writeFileSync(temporary, script.createCachedData());
    renameSync(temporary, path);
  } catch {
    // The next run is only slower.
    rmSync(temporary, { force: true });
  }
}

/**
 * Runs a CommonJS file that is in ASCII and has its wrapper, so that it need be neither decoded nor copied. If this Node has
 * no cache yet and `maySave`, the code that ran is saved when the process ends well.
 */
function runWithCodeCache(filename, maySave) {
  const cache = `${filename}.${process.version}-${process.platform}-${process.arch}.cache`;
  const cachedData = existsSync(cache) ? readFileSync(cache) : undefined;
  const script = new Script(readFileSync(filename, 'latin1'), { filename, cachedData });
  const loaded = { exports: {} };
  script.runInThisContext()(loaded, loaded.exports, createRequire(filename), filename);

  const isSaving = maySave && !cachedData && isWritable(dirname(cache));
  if (isSaving) process.on('exit', (status) => status === 0 && save(script, cache));
  return { exports: loaded.exports, isSaving };
}

module.exports = { runWithCodeCache };
