// The model picker, and the comparison across models.
import * as vscode from 'vscode';
import { Report, Server } from './server';

export async function pickModel(server: Server, document: vscode.TextDocument): Promise<void> {
  const models = (await server.command<{ id: string; summary: string }[]>('models')) ?? [];
  const items = models.map(({ id, summary }) => ({ label: id, description: summary }));
  const model = await vscode.window.showQuickPick(items, { title: 'Count tokens for' });
  if (!model) return;
  const [inFile, asDefault] = ["In this file's front matter", 'In my settings, for files that name no model'];
  const place = await vscode.window.showQuickPick([inFile, asDefault], { title: `Set ${model.label}` });
  if (place === inFile) {
    await server.command('setModel', document.uri.toString(), model.label);
  } else if (place === asDefault) {
    await vscode.workspace.getConfiguration('tokenLsp').update('model', model.label, vscode.ConfigurationTarget.Global);
  }
}

export async function compareModels(server: Server, document: vscode.TextDocument): Promise<void> {
  type Row = [model: string, tokens: string, share: string, cost: string, method: string];
  const items = server.command<(Report & { row: Row })[]>('compare', document.uri.toString(), null, true).then(
    (reports = []) =>
      reports.map(({ row: [label, tokens, share, cost, method], reason }) => ({
        label,
        description: `${tokens} tokens · ${share} of the window · ${cost} per call`,
        detail: reason ?? method,
      })),
  );
  await vscode.window.showQuickPick(items, { title: 'This file across models' });
}
