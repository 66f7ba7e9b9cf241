// The workspace's prompt files and their sections, heaviest first.
import * as vscode from 'vscode';
import { figure, Report, Section, Server } from './server';

interface Node {
  file: Report;
  section?: Section;
}

function itemOf({ file, section }: Node): vscode.TreeItem {
  const { Collapsed, None } = vscode.TreeItemCollapsibleState;
  const item = new vscode.TreeItem(section?.title ?? file.path, (section?.children ?? file.sections).length ? Collapsed : None);
  const line = (section?.line ?? 1) - 1;
  const uri = vscode.Uri.parse(file.uri);
  item.description = section ? figure(section.tokens, file.sectionsApproximate) : file.headline;
  item.resourceUri = section ? undefined : uri;
  item.iconPath = section ? undefined : vscode.ThemeIcon.File;
  item.command = { title: 'Open', command: 'vscode.open', arguments: [uri, { selection: new vscode.Range(line, 0, line, 0) }] };
  return item;
}

export function showTree(server: Server): vscode.Disposable {
  const changed = new vscode.EventEmitter<undefined>();
  const refresh = () => changed.fire(undefined);

  async function getChildren(node?: Node): Promise<Node[]> {
    if (!node) return ((await server.command<Report[]>('workspace')) ?? []).map((file) => ({ file }));
    const sections = node.section?.children ?? node.file.sections;
    return sections.toSorted((a, b) => b.tokens - a.tokens).map((section) => ({ file: node.file, section }));
  }

  // VS Code asks for the children only while the view is open, so a closed one walks no workspace.
  const treeDataProvider = { getTreeItem: itemOf, getChildren, onDidChangeTreeData: changed.event };
  return vscode.Disposable.from(
    vscode.window.createTreeView('token-lsp.prompts', { treeDataProvider }),
    vscode.commands.registerCommand('token-lsp.refreshPrompts', refresh),
    server.onCount((uri) => uri ?? refresh()),
    vscode.workspace.onDidSaveTextDocument(refresh),
    vscode.workspace.onDidDeleteFiles(refresh),
    vscode.workspace.onDidRenameFiles(refresh),
    vscode.workspace.onDidChangeWorkspaceFolders(refresh),
  );
}
