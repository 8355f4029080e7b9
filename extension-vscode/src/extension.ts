// Wiring only. The server decides; client/ and model/ mirror it; views/, commands/ and terminals/ show it.
import { delimiter, dirname } from "node:path";
import * as vscode from "vscode";
import { Binary, PANE_VARIABLES } from "./client/binary";
import { Session } from "./client/session";
import { agentCommands, terminalProfiles } from "./commands/agents";
import { closeWithTabs } from "./commands/closing";
import { draftCommands } from "./commands/drafts";
import { messageCommands } from "./commands/messages";
import { register } from "./commands/register";
import { keepServerCurrent, serverCommands } from "./commands/server";
import { shareCommands } from "./commands/share";
import { taskCommands } from "./commands/tasks";
import { teamCommands } from "./commands/team";
import type { Context } from "./context";
import { manifestOf } from "./manifest";
import { Store } from "./model/store";
import { EnvToken } from "./protocol.gen";
import { Tabs } from "./terminals/tabs";
import { showAgents } from "./views/agents";
import { MessagesPanel } from "./views/messages";
import { NeedsView } from "./views/needs";
import { showProblems } from "./views/problems";
import { showStatus } from "./views/status";
import { showTasks } from "./views/tasks";
import { TeamFile } from "./views/team-file";
import { serveTexts } from "./views/texts";
import { showToasts } from "./views/toasts";

export function activate(extension: vscode.ExtensionContext): void {
  const folder = vscode.workspace.workspaceFolders?.[0];
  // VS Code restarts the extension when the first folder changes.
  extension.subscriptions.push(...(folder ? run(extension, folder.uri.fsPath) : askForFolder(extension)));
}

function run(extension: vscode.ExtensionContext, workspace: string): vscode.Disposable[] {
  const log = vscode.window.createOutputChannel("Wilco", { log: true });
  const chosen = vscode.workspace.getConfiguration("wilco").get("path", "").trim();
  const binary = new Binary(chosen || extension.asAbsolutePath("bin/wilco"), workspace);
  prepareTerminals(extension.environmentVariableCollection, binary);

  const store = new Store();
  const session = new Session(store, {
    version: manifestOf(extension).version,
    startServer: () => binary.startServer(),
    log: (line) => log.info(line),
  });
  const tabs = new Tabs(store, binary, extension);
  const context: Context = { extension, log, binary, store, session, tabs };
  const panel = new MessagesPanel(context);
  const cards = new NeedsView(context);
  const teamFile = new TeamFile(workspace);
  session.start();

  return [
    session,
    tabs,
    panel,
    cards,
    teamFile,
    showAgents(context),
    showTasks(context),
    showStatus(context),
    showToasts(context),
    showProblems(context),
    keepServerCurrent(context),
    closeWithTabs(context),
    serveTexts(),
    terminalProfiles(context),
    register({
      ...agentCommands(context),
      ...draftCommands(context),
      ...messageCommands(context, panel, cards),
      ...shareCommands(context),
      ...taskCommands(context, panel),
      ...teamCommands(context, teamFile),
      ...serverCommands(context),
    }),
    log,
  ];
}

function prepareTerminals(variables: vscode.EnvironmentVariableCollection, binary: Binary): void {
  variables.description = "Puts the wilco command on PATH";
  variables.append("PATH", delimiter + dirname(binary.path));
  // This covers the agents' tabs too: a remote window ignores their strictEnv.
  for (const name of PANE_VARIABLES) {
    if (process.env[EnvToken]) variables.replace(name, "");
    else variables.delete(name);
  }
}

function askForFolder(extension: vscode.ExtensionContext): vscode.Disposable[] {
  const { commands, terminal } = manifestOf(extension).contributes;
  const refuse = () => {
    throw new Error("Open a folder first: Wilco runs its agents in one.");
  };
  return [
    register(Object.fromEntries(commands.map(({ command }) => [command, refuse]))),
    ...terminal.profiles.map(({ id }) =>
      vscode.window.registerTerminalProfileProvider(id, { provideTerminalProfile: refuse }),
    ),
  ];
}
