import { defineConfig } from 'tsup';
import bundle from '../tsup.config';

export default defineConfig({ ...bundle, entry: { fuzz: 'e2e/fuzz/campaign.ts' }, outDir: 'e2e/dist' });
