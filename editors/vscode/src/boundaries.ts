// Colours the tokens of the visible text.
import * as vscode from 'vscode';
import type { Range } from 'vscode-languageclient';
import { isServed, Server } from './server';

const COLOURS = ['#4e79a755', '#f28e2b55', '#59a14f55', '#b07aa155'];

export function showBoundaries(server: Server): vscode.Disposable {
  const styles = COLOURS.map((backgroundColor) => vscode.window.createTextEditorDecorationType({ backgroundColor }));
  let isOn = false;

  /** False if the editor's tokenizer gives no boundaries. */
  async function paint(editor: vscode.TextEditor): Promise<boolean> {
    const { document, visibleRanges } = editor;
    const version = document.version;
    const span = {
      start: { line: visibleRanges.at(0)?.start.line ?? 0, character: 0 },
      end: { line: (visibleRanges.at(-1)?.end.line ?? 0) + 1, character: 0 },
    };
    const tokens =
      isOn && isServed(document)
        ? await server.command<{ range: Range; ids: number[] }[] | null>('tokens', document.uri.toString(), span)
        : [];
    if (document.version !== version) return true;
    const marks = (isOn ? (tokens ?? []) : []).map(({ range: { start, end }, ids }) => ({
      range: new vscode.Range(start.line, start.character, end.line, end.character),
      hoverMessage: `Token ${ids.join(', ')}`,
    }));
    styles.forEach((style, turn) => editor.setDecorations(style, marks.filter((_, index) => index % styles.length === turn)));
    return tokens !== null;
  }

  function repaint(): void {
    if (isOn) vscode.window.visibleTextEditors.forEach((editor) => void paint(editor));
  }

  async function toggle(): Promise<void> {
    isOn = !isOn;
    const painted = await Promise.all(vscode.window.visibleTextEditors.map(paint));
    if (painted.includes(false)) {
      void vscode.window.showInformationMessage('Token boundaries are shown only where the tokenizer is exact.');
    }
  }

  return vscode.Disposable.from(
    ...styles,
    vscode.commands.registerCommand('token-lsp.toggleBoundaries', toggle),
    server.onCount(repaint),
    vscode.window.onDidChangeVisibleTextEditors(repaint),
    vscode.window.onDidChangeTextEditorVisibleRanges(repaint),
  );
}
