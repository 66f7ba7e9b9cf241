// Makes docs/screenshot.png from the examples. It needs token-lsp, code-server and Chromium on PATH, and the .vsix.
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { withEditor } from '../test/editor.mjs';

const scratch = mkdtempSync(path.join(tmpdir(), 'shot-'));
const folder = path.join(scratch, 'examples');
cpSync('../../examples', folder, { recursive: true });
const prompt = path.join(folder, 'support.prompt.md');
writeFileSync(prompt, readFileSync(prompt, 'utf8').replace('budget: 400', 'budget: 180'));

const look = { 'workbench.colorTheme': 'Dark Modern', 'breadcrumbs.enabled': false, 'editor.hover.above': false };
await withEditor(folder, 'support.prompt.md', look, async (editor) => {
  await editor.read(editor.status, /gpt-4o/);
  await editor.run('Focus on Prompt Tokens View');
  await editor.read('.monaco-list-row', /SKILL.*tokens/);
  await editor.read('.view-line', /---.*tokens/);
  await editor.goTo(2);
  await editor.page.keyboard.press('End');
  await editor.page.screenshot({ path: '../../docs/screenshot.png' });
});
rmSync(scratch, { recursive: true });
