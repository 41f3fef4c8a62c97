import { mkdtempSync, rmSync } from 'node:fs';
import { spawnSync } from 'node:child_process';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { serve, siteIn } from '../site';

const executablePath = process.env.CHROMIUM ?? spawnSync('which', ['chromium'], { encoding: 'utf8' }).stdout?.trim();

const kernel = (body) => `__global__ void f(const float* x, int* n, float* y) {\n  ${body}\n}`;

describe.skipIf(!executablePath)('the playground, if Chromium is installed,', () => {
  const folder = mkdtempSync(join(tmpdir(), 'kerngrad-playground-'));
  const errors = [];
  let site, browser, page;

  async function settled() {
    await page.locator('body:is([data-phase=done], [data-phase=failed])').waitFor();
    return page.locator('#status').innerText();
  }

  async function type(text) {
    await page.getByRole('textbox', { name: 'Source' }).click();
    await page.keyboard.press('ControlOrMeta+a');
    await page.keyboard.insertText(text);
  }

  const openTab = (name) => page.getByRole('tab', { name }).click();
  const source = () => page.getByRole('textbox', { name: 'Source' }).innerText();

  /** The pane holds only the lines that are in view. */
  async function copied(button) {
    await settled();
    await page.getByRole('button', { name: button }).click();
    await page
      .getByRole('alert')
      .getByText(`Copied the ${button.split(' ')[1]}`)
      .waitFor();
    return page.evaluate(() => navigator.clipboard.readText());
  }

  beforeAll(async () => {
    site = await siteIn(folder);
    const args = ['--enable-unsafe-webgpu', '--use-webgpu-adapter=swiftshader'];
    browser = await chromium.launch({ executablePath, args });
    page = await browser.newPage({ permissions: ['clipboard-read', 'clipboard-write'] });
    page.setDefaultTimeout(200_000);
    page.on('pageerror', (error) => errors.push(error));
    await page.goto(await serve(site, 0));
  });

  afterEach(() => expect(errors).toEqual([]));

  afterAll(async () => {
    await browser?.close();
    await site?.dispose();
    rmSync(folder, { recursive: true });
  });

  it('writes the derivatives of an edited kernel for each target', async () => {
    await page.getByLabel('Output').getByText('// Adjoint of splat').waitFor();
    await type(kernel('*y = sinf(*x);'));
    const signs = {
      hip: 'hipError_t f_b_launch',
      opencl: '__kernel',
      wgsl: '@compute',
      vulkan: '@compute',
      cuda: 'cudaError_t f_b_launch',
    };
    for (const target of (await page.locator('#target option').allInnerTexts()).reverse()) {
      await page.getByLabel('Target').selectOption(target);
      const code = await copied('Copy text');
      expect(code).toContain(signs[target]);
      expect(code).toMatch(/cosf?\(/);
    }
  });

  it('explains an adjoint, and shows the IR after a pass', async () => {
    await page.getByLabel('Example').selectOption('A long loop');
    await openTab('Explain');
    await settled();
    expect(await page.getByRole('row', { name: /loop/ }).first().innerText()).toMatch(/line 8\s+loop\s+checkpoint/);
    await openTab('IR');
    expect(await copied('Copy text')).not.toContain('linear');
    await page.getByLabel('After').selectOption('linearize');
    expect(await copied('Copy text')).toContain('linear');
    await openTab('Derivatives');
  });

  it('marks a refusal at its line, and takes the remedy', async () => {
    await type(kernel('y[atomicAdd(n, 1)] = *x;'));
    expect(await settled()).toBe('Not differentiated');
    expect(await page.getByLabel('Diagnostics').innerText()).toMatch(
      /error line 2 .*order of the threads.*\n.*forward/,
    );
    expect(await page.locator('.cm-lintRange-error').innerText()).toBe('atomicAdd');
    await page.getByLabel('Mode').selectOption('forward');
    expect(await settled()).toMatch(/^Differentiated/);
    expect(await page.locator('.cm-lintRange-error').count()).toBe(0);
  });

  it('reopens a link, whose markup stays text', async () => {
    const text = '#error <b id="marked">é ∂</b>';
    await type(text);
    await page.getByLabel('With respect to').fill('<i id="marked">');
    const link = await copied('Copy link');
    await page.goto('about:blank');
    await page.goto(link);
    await settled();
    expect(await source()).toBe(text);
    expect(await page.getByLabel('Mode').inputValue()).toBe('forward');
    expect(await page.getByLabel('Diagnostics').innerText()).toContain('<b id="marked">');
    expect(await page.locator('#command').innerText()).toContain('<i id="marked">');
    expect(await page.locator('#marked').count()).toBe(0);

    await page.goto(link.slice(0, -20));
    await page.getByRole('alert').getByText('damaged').waitFor();
    expect(await source()).toBe(text);
    await page.getByLabel('With respect to').fill('');
  });

  it('cancels a slow compile, and goes on', async () => {
    await settled();
    const [worker] = page.workers();
    const before = page.url();
    const repeated = `${'X('.repeat(14)}v = sinf(v) * x[*n];${')'.repeat(14)}`;
    await type(`#define X(s) s s\n${kernel(`float v = *x; ${repeated} *y = v;`)}`);
    await page.waitForURL((url) => url.href !== before, { waitUntil: 'commit' });
    await Promise.all([worker.waitForEvent('close'), page.getByRole('button', { name: 'Cancel' }).click()]);
    expect(await page.locator('#status').innerText()).toBe('Cancelled');
    await type(kernel('*y = *x;'));
    expect(await settled()).toMatch(/^Differentiated/);
  });

  it("lowers the demonstration's loss on WebGPU", async () => {
    await openTab('Fit an image');
    await page.getByRole('button', { name: 'Start' }).click();
    const progress = page.locator('#fit-progress', { hasNotText: /^(Compiling…|Step [1-4]:.*)?$/ });
    const text = await progress.innerText();
    await page.getByRole('button', { name: 'Stop' }).click();
    const [loss, first] = /loss (\S+), from (\S+)/.exec(text)?.slice(1).map(Number) ?? [];
    expect(loss / first, text).toBeLessThan(0.6);
    expect(await source()).toContain('struct Gaussian');
  });
});
