// Opens a folder that is not trusted and whose settings name a server, then trusts it. Prints what it sees as JSON.
import { existsSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { withEditor } from './editor.mjs';

const [folder, leftByItsServer] = process.argv.slice(2);
const settings = { 'security.workspace.trust.enabled': true, 'security.workspace.trust.startupPrompt': 'never' };
const seen = {};
await withEditor(folder, 'support.prompt.md', settings, async (editor) => {
  await editor.acceptInstall();
  seen.status = await editor.read(editor.status, /gpt-4o/);
  seen.ranUntrusted = existsSync(leftByItsServer);

  await editor.run('Workspaces: Manage Workspace Trust');
  await editor.page.locator('.workspace-trust-editor .monaco-button', { hasText: /^Trust(?! Parent)/ }).first().click();
  for (let tries = 0; tries < 300 && !existsSync(leftByItsServer); tries++) await setTimeout(200);
  seen.ranTrusted = existsSync(leftByItsServer);
});
console.log(JSON.stringify(seen));
