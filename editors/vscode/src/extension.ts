import * as vscode from 'vscode';
import { showBoundaries } from './boundaries';
import { compareModels, pickModel } from './models';
import { isServed, Server } from './server';
import { showStatus } from './status';
import { showTree } from './tree';

let running: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const server = (running = new Server(context));

  function onDocument(name: string, run: (document: vscode.TextDocument) => Promise<unknown>): vscode.Disposable {
    return vscode.commands.registerCommand(`token-lsp.${name}`, () => {
      const document = vscode.window.activeTextEditor?.document;
      return document && isServed(document) ? run(document) : vscode.window.showInformationMessage('Open a prompt file first.');
    });
  }

  context.subscriptions.push(
    server.log,
    showStatus(server),
    showBoundaries(server),
    showTree(server),
    onDocument('pickModel', (document) => pickModel(server, document)),
    onDocument('compare', (document) => compareModels(server, document)),
    onDocument('trim', (document) => server.command('trim', document.uri.toString())),
    onDocument('providerCount', (document) => server.command('providerCount', document.uri.toString())),
    vscode.commands.registerCommand('token-lsp.restart', () => server.restart()),
    vscode.commands.registerCommand('token-lsp.showLog', () => server.log.show()),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration('tokenLsp.server.path')) await server.restart();
      else if (change.affectsConfiguration('tokenLsp')) await server.announceSettings();
    }),
  );
  await server.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
