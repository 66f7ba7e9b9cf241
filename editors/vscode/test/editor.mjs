// Starts a real code-server with the packed extension, and opens it in Chromium.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { chromium } from 'playwright-core';

const VSIX = fileURLToPath(new URL('../token-lsp.vsix', import.meta.url));
const QUIET = {
  'workbench.startupEditor': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'chat.disableAIFeatures': true,
  'editor.minimap.enabled': false,
  'editor.quickSuggestions': { other: false },
  'files.autoSave': 'off',
  'git.enabled': false,
  'security.workspace.trust.enabled': false,
};

export function onPath(name) {
  return process.env.PATH.split(path.delimiter).map((folder) => path.join(folder, name)).find(existsSync);
}

function codeServer() {
  // conda's wrapper takes whichever Node.js is first on PATH, and not its own.
  const prefix = path.dirname(path.dirname(realpathSync(onPath('code-server'))));
  const entry = path.join(prefix, 'share/code-server/out/node/entry.js');
  return existsSync(entry) ? [path.join(prefix, 'bin/node'), entry] : [onPath('code-server')];
}

export async function withEditor(folder, file, settings, use) {
  const home = mkdtempSync(path.join(tmpdir(), 'code-'));
  mkdirSync(path.join(home, 'User'));
  writeFileSync(path.join(home, 'User/settings.json'), JSON.stringify({ ...QUIET, ...settings }));
  const [program, ...start] = codeServer();
  start.push('--config', path.join(home, 'config.yaml'), '--user-data-dir', home, '--extensions-dir', path.join(home, 'extensions'));
  start.push('--disable-telemetry', '--disable-update-check');
  // VSCODE_CLI keeps our PATH, which the login shell's would replace.
  const env = { ...process.env, EXTENSIONS_GALLERY: '{}', VSCODE_CLI: '1' };
  execFileSync(program, [...start, '--install-extension', VSIX], { env, stdio: 'ignore' });
  const options = ['--bind-addr', '127.0.0.1:0', '--auth', 'none', '--disable-proxy'];
  const server = spawn(program, [...start, ...options], { env, detached: true, stdio: ['ignore', 'pipe', 'ignore'] });
  const browser = await chromium.launch({ executablePath: onPath('chromium'), args: ['--disable-background-networking'] });
  try {
    const address = await new Promise((resolve, reject) => {
      server.once('exit', () => reject(new Error('code-server ended')));
      server.stdout.on('data', (data) => /http:\/\/(127\.0\.0\.1:\d+)/.exec(data)?.slice(1).forEach(resolve));
    });
    const page = await browser.newPage({ viewport: { width: 1200, height: 720 }, locale: 'en-US' });
    page.setDefaultTimeout(90_000);
    await page.route((url) => url.host !== address, (route) => route.abort());
    const payload = JSON.stringify([['openFile', `vscode-remote://${address}${path.join(folder, file)}`]]);
    await page.goto(`http://${address}/?${new URLSearchParams({ folder, payload })}`);
    return await use(new Editor(page, server.pid));
  } finally {
    await browser.close();
    process.kill(-server.pid, 'SIGKILL');
    await once(server, 'exit');
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  }
}

class Editor {
  constructor(page, group) {
    this.page = page;
    this.group = group;
    this.status = page.locator('[id="token-lsp.token-lsp.token-lsp.total"]');
  }

  /** Waits for the text, and returns all that its element says. */
  async read(selector, pattern) {
    const element = (typeof selector === 'string' ? this.page.locator(selector) : selector).filter({ hasText: pattern });
    return (await element.first().innerText()).replaceAll('\u00a0', ' ').trim();
  }

  /** Returns what the offer said. */
  async acceptInstall() {
    const offer = await this.read('.notification-list-item-message', /token-lsp/);
    await this.page.locator('.notification-toast .monaco-button', { hasText: 'Install' }).click();
    await this.status.waitFor({ timeout: 400_000 });
    return offer;
  }

  async choose(typed, shown = typed) {
    await this.page.locator('.quick-input-box input').fill(typed);
    await this.page.locator('.quick-input-list .monaco-list-row', { hasText: shown }).first().click();
  }

  async run(command) {
    await this.page.keyboard.press('F1');
    await this.choose(`>${command}`, command);
  }

  async goTo(line) {
    await this.page.locator('.tab.active').click();
    await this.page.keyboard.press('Control+Home');
    for (let step = 1; step < line; step++) await this.page.keyboard.press('ArrowDown');
  }

  /** Ends the server that this editor started. */
  crashServer() {
    const found = execFileSync('pgrep', ['-g', String(this.group), '-f', 'token-lsp serve'], { encoding: 'utf8' });
    process.kill(Number(found.trim()), 'SIGKILL');
  }
}
