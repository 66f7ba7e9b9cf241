// The status bar item: the total against the budget, and the selection's count.
import * as vscode from 'vscode';
import { figure, isServed, Server } from './server';

export function showStatus(server: Server): vscode.Disposable {
  const item = vscode.window.createStatusBarItem('token-lsp.total', vscode.StatusBarAlignment.Right, 101);
  item.name = 'Token count';
  item.command = 'token-lsp.pickModel';
  let latest = 0;
  let timer: NodeJS.Timeout | undefined;

  async function update(): Promise<void> {
    const request = ++latest;
    const editor = vscode.window.activeTextEditor;
    if (!editor || !isServed(editor.document)) return item.hide();
    // The report waits for the final count, which may need a download. The old one must not stand meanwhile.
    const slow = setTimeout(() => {
      if (request === latest) item.text = '$(loading~spin) counting tokens';
    }, 300);
    const [report, selected] = await Promise.all([
      server.report(editor.document),
      editor.selection.isEmpty ? undefined : server.report(editor.document, editor.selection),
    ]);
    clearTimeout(slow);
    if (request !== latest) return;
    if (!report) return item.hide();
    const has = (...codes: string[]) => report.diagnostics.some(({ code }) => codes.includes(code));
    const level = has('over-budget', 'too-large') ? 'error' : has('maybe-over-budget', 'near-budget') ? 'warning' : '';
    const selection = selected?.tokens == null ? '' : ` · ${figure(selected.tokens, selected.approximate)} selected`;
    item.text = report.headline.replaceAll('$(', '\\$(') + selection;
    item.tooltip = `${report.reason ? `Not exact: ${report.reason}. ` : ''}Click to choose a model.`;
    item.backgroundColor = level ? new vscode.ThemeColor(`statusBarItem.${level}Background`) : undefined;
    item.show();
  }

  function schedule(): void {
    timer ??= setTimeout(() => {
      timer = undefined;
      void update();
    }, 50);
  }

  return vscode.Disposable.from(
    item,
    server.onCount(schedule),
    vscode.window.onDidChangeActiveTextEditor(schedule),
    vscode.window.onDidChangeTextEditorSelection(schedule),
  );
}
