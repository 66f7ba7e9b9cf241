// Makes docs/screenshot.png from the examples. It needs token-lsp, code-server and Chromium on PATH, and the .vsix.
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { onPath, withEditor } from '../test/editor.mjs';

const scratch = mkdtempSync(path.join(tmpdir(), 'shot-'));
const folder = path.join(scratch, 'examples');
cpSync('../../examples', folder, { recursive: true });
const prompt = path.join(folder, 'support.prompt.md');
writeFileSync(prompt, readFileSync(prompt, 'utf8').replace('budget: 400\n', ''));
writeFileSync(path.join(folder, 'token-lsp.toml'), '[[files]]\nglob = "*.prompt.md"\nbudget = 150\n');

const look = { 'workbench.colorTheme': 'Dark Modern', 'breadcrumbs.enabled': false, 'tokenLsp.server.path': onPath('token-lsp') };
await withEditor(folder, 'support.prompt.md', look, async (editor) => {
  await editor.read(editor.status, /gpt-4o/);
  await editor.run('Focus on Prompt Tokens View');
  await editor.read('.monaco-list-row', /SKILL.*tokens/);
  await editor.read('.view-line', /---.*tokens/);
  await editor.goTo(1);
  await editor.page.keyboard.press('F8');
  await editor.read('.marker-widget', /over the budget/);
  await editor.page.screenshot({ path: '../../docs/screenshot.png' });
});
rmSync(scratch, { recursive: true });
