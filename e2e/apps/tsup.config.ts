import { defineConfig } from 'tsup';
import bundle from '../tsup.config';

export default defineConfig({ ...bundle, entry: { apps: 'apps/main.ts' } });
