// Code generated from protocol/ by `npm run generate`. DO NOT EDIT.

/** LinkClient is another window's server, which keeps no server from going idle. */
export const LinkClient = "link";
/** EditorClient is an editor, which is the person also when they opened it from a shell pane. */
export const EditorClient = "vscode";
export const Allow = "allow";
export const Deny = "deny";
/** Version is the protocol this build speaks. It rises only with a change that an older peer would misread; a new method shows in [InitializeResult.Capabilities] instead. */
export const Version = 1;
export const EnvWorkspace = "WILCO_WORKSPACE";
export const EnvSocket = "WILCO_SOCKET";
export const EnvPane = "WILCO_PANE";
export const EnvToken = "WILCO_TOKEN";
/** Person is the sender of everything that does not come from inside a pane. */
export const Person = "user";
/** Wilco is the sender of notices. */
export const Wilco = "wilco";
/** All addresses every agent of the window but the sender. */
export const All = "all";

/** The codes of JSON-RPC errors. */
export const Code = {
  MethodNotFound: -32601,
  InvalidParams: -32602,
  Internal: -32603,
  NotInitialized: -32002,
  Cancelled: -32800,
  /** CodeVersionMismatch: client and server have no protocol version in common. */
  VersionMismatch: 1001,
  /** CodeNotFound: no such pane, agent, message, task or window. */
  NotFound: 1002,
  /** CodeForbidden: the caller may not do this. */
  Forbidden: 1003,
  /** CodeWrongState: the pane or message is not in a state that allows this. */
  WrongState: 1004,
  /** CodeLimit: a size or count is past its limit. */
  Limit: 1005,
  /** CodeRateLimited: too many messages; the text says when to retry. */
  RateLimited: 1006,
  /** CodeSpawnFailed: the agent's program could not be started. */
  SpawnFailed: 1007,
  /** CodeEdited: the composer no longer holds just the message, so a person should look. */
  Edited: 1008,
  /** CodeNoEffect: the agent ignored the key. */
  NoEffect: 1009,
  /** CodeStorage: the change could not be stored, so it was not made. */
  Storage: 1010,
  /** CodeAmbiguous: the address fits more than one window. */
  Ambiguous: 1011,
  /** CodeKeyUsed: the key belongs to another send; the text names its message. */
  KeyUsed: 1012,
  /** CodeRestarting: nothing was changed, and the same request can be made of the next server. */
  Restarting: 1013,
  /** CodeNoAnswer: the server hangs. It is a client that says so. */
  NoAnswer: 1014,
  /** CodeNoFolder: the folder that a pane worked in is gone, and its restart needs another. */
  NoFolder: 1015,
} as const;

/**
 * Empty stands for no parameters or no result.
 */
export type Empty = Record<string, never>;
/**
 * Activity is what an agent is doing. One at its prompt is idle, also with a draft.
 */
export type Activity = "starting" | "idle" | "working" | "blocked" | "exited" | "unknown";
/**
 * PromptKind is what a prompt asks for.
 */
export type PromptKind = "permission" | "question" | "plan" | "other";
/**
 * DeliveryState is what the agent did with a message.
 */
export type DeliveryState =
  "received_and_started" | "queued_behind" | "received_not_started" | "needs_enter" | "idle" | "unknown";
/**
 * Source is where a piece of evidence came from.
 */
export type Source = "transcript" | "hook" | "status" | "title" | "screen" | "inbox" | "wilco";
/**
 * Notice is the kind of a message that Wilco wrote itself.
 */
export type Notice =
  "still held" | "delivery failed" | "delivery unknown" | "task update" | "task stalled" | "turn failed";
/**
 * Status is where a message is in Wilco's own queue.
 * - "read" is the end of a message to the person.
 */
export type Status = "queued" | "delivering" | "sent" | "failed" | "withdrawn" | "read";
/**
 * Hold is what a queued message waits for.
 * - "unread" is that of a message in the person's inbox.
 */
export type Hold =
  | "paused"
  | "loop"
  | "rate"
  | "behind"
  | "interrupted"
  | "gone"
  | "starting"
  | "not-ready"
  | "busy"
  | "typing"
  | "composer"
  | "mid-turn"
  | "settling"
  | "away"
  | "remote-ack"
  | "cancelling"
  | "unread";
/**
 * Reason is why a message failed.
 */
export type Reason = "pane-closed" | "cleared" | "no-report" | "refused";
/**
 * Route is the way by which a message goes to the model.
 */
export type Route = "native" | "typed" | "hook" | "file";
/**
 * Outcome is how a turn ended.
 */
export type Outcome = "ended" | "interrupted" | "error";
/**
 * Action is something that a person can do about a message now.
 * - "markRead" is message/taken, with the outcome "read".
 * - "setDraftAside" is pane/setDraftAside on the target.
 * - "restart" is pane/restart on the target.
 * - "resume" is window/resume.
 * - "show" is to look at the target's terminal.
 * - "showWindow" is to go to the target's window, where a person can act on the message.
 */
export type Action =
  | "submit"
  | "discard"
  | "withdraw"
  | "resend"
  | "pasteAnyway"
  | "release"
  | "markRead"
  | "setDraftAside"
  | "restart"
  | "resume"
  | "show"
  | "showWindow";
/**
 * TaskState is how far a task has got. Only an explicit update changes it.
 */
export type TaskState = "pending" | "in_progress" | "blocked" | "done" | "failed" | "cancelled";
/**
 * TaskWarning says why an open task is not getting on.
 */
export type TaskWarning =
  | "assigned but never started"
  | "turn ended, task still open"
  | "turn failed, task still open"
  | "assignee has ended"
  | "assignee is stopped at a prompt"
  | "waits for a task that failed or was cancelled";
/**
 * Condition is a state of panes that a caller can wait for.
 */
export type Condition = "idle" | "blocked" | "exited" | "needs-me";
/**
 * Milestone is a point that a sender can wait for.
 */
export type Milestone = "started" | "ended";
/**
 * Taking is what became of messages that were taken from an inbox. Those that were
 * read have started, those that were lost whole are queued again, and the rest are unknown.
 */
export type Taking = "read" | "lost" | "unsure";

/**
 * The Wilco protocol.
 */
export interface Protocol {
  requests: Requests;
  notifications: Notifications;
}
/**
 * Every request, by method name.
 */
export interface Requests {
  /**
   * Opens the connection. Every other request needs it first.
   */
  initialize: {
    params: InitializeParams;
    result: InitializeResult;
  };
  /**
   * Stops the server and its agents, which can be resumed later.
   */
  shutdown: {
    params: Empty;
    result: Empty;
  };
  /**
   * Stops the server, and leaves its agents running for the next one to take up.
   */
  handOver: {
    params: Empty;
    result: Empty;
  };
  /**
   * Does nothing, at once. It tells a server that is busy from one that hangs.
   */
  ping: {
    params: Empty;
    result: Empty;
  };
  /**
   * Returns the present state and starts state/event from there.
   */
  "state/subscribe": {
    params: Empty;
    result: Snapshot;
  };
  /**
   * Returns the window's own state.
   */
  "window/get": {
    params: Empty;
    result: Window;
  };
  /**
   * Is window/get, once other machines have listed their panes anew or have had 1.5 s for that.
   */
  "window/refresh": {
    params: Empty;
    result: Window;
  };
  /**
   * Asks for an event at each change in the state of other windows' panes, while this connection lasts.
   */
  "window/watch": {
    params: WatchParams;
    result: Empty;
  };
  /**
   * Holds every queued message, also across restarts.
   */
  "window/pause": {
    params: Empty;
    result: Window;
  };
  /**
   * Ends a pause.
   */
  "window/resume": {
    params: Empty;
    result: Window;
  };
  /**
   * Starts an agent in a new pane. A pane may give no args, and its own env is used.
   */
  "pane/spawn": {
    params: SpawnParams;
    result: Pane;
  };
  /**
   * Lists the panes, oldest first.
   */
  "pane/list": {
    params: Empty;
    result: Pane[];
  };
  /**
   * Returns the text on a pane's screen.
   */
  "pane/read": {
    params: ReadParams;
    result: ScreenText;
  };
  /**
   * Ends a pane's agent, or dismisses a pane whose agent has ended. A pane may close only itself and those that it started.
   */
  "pane/close": {
    params: CloseParams;
    result: CloseResult;
  };
  /**
   * Ends the agents of some panes, which stay listed for pane/restart.
   */
  "pane/stop": {
    params: StopParams;
    result: Pane[];
  };
  /**
   * Waits until panes are idle or have exited, or until one is blocked or needs the person.
   */
  "pane/wait": {
    params: PaneWaitParams;
    result: PaneWaitResult;
  };
  /**
   * Renames a pane. Its messages and tasks follow it. A pane may rename only itself and those that it started.
   */
  "pane/rename": {
    params: RenameParams;
    result: Pane;
  };
  /**
   * Starts a pane's agent again in the same conversation, also after the pane was closed.
   */
  "pane/restart": {
    params: RestartParams;
    result: Pane;
  };
  /**
   * Says that the person has looked at a pane's last turn.
   */
  "pane/seen": {
    params: PaneParams;
    result: Pane;
  };
  /**
   * Removes a pane's error, which the person has read.
   */
  "pane/dismiss": {
    params: DismissParams;
    result: Pane;
  };
  /**
   * Gives the rule and evidence behind a pane's state.
   */
  "pane/explain": {
    params: PaneParams;
    result: Explanation;
  };
  /**
   * Presses Enter on a draft that its author left in the composer.
   */
  "pane/submit": {
    params: PaneParams;
    result: Pane;
  };
  /**
   * Saves the draft in the composer, then clears it.
   */
  "pane/setDraftAside": {
    params: PaneParams;
    result: Pane;
  };
  /**
   * Returns the draft that was set aside.
   */
  "pane/savedDraft": {
    params: PaneParams;
    result: Draft;
  };
  /**
   * Puts the saved draft back in an empty composer, unsent.
   */
  "pane/restoreDraft": {
    params: PaneParams;
    result: Pane;
  };
  /**
   * Forgets the saved draft.
   */
  "pane/dropDraft": {
    params: PaneParams;
    result: Pane;
  };
  /**
   * Answers the prompt that has this id. A stale one is refused, and changes nothing.
   */
  "pane/answer": {
    params: AnswerParams;
    result: AnswerResult;
  };
  /**
   * Queues one of the agent's slash commands like a message. Returns once it is held or has been entered.
   */
  "pane/command": {
    params: CommandParams;
    result: Message;
  };
  /**
   * Hands over the draft that the calling pane's agent has given to its external editor.
   */
  "pane/editDraft": {
    params: EditParams;
    result: EditResult;
  };
  /**
   * Returns a branch's worktree, and makes it if there is none.
   */
  "worktree/add": {
    params: WorktreeParams;
    result: Worktree;
  };
  /**
   * Removes a worktree that Wilco made, unless it has uncommitted work or a pane. The branch stays.
   */
  "worktree/remove": {
    params: RemoveWorktreeParams;
    result: Worktree;
  };
  /**
   * Queues a message. Returns once it is held or has its first delivery state.
   */
  "message/send": {
    params: SendParams;
    result: Message;
  };
  /**
   * Sends to every agent of the window but the caller, or to none if one is refused.
   */
  "message/broadcast": {
    params: SendParams;
    result: Message[];
  };
  /**
   * Returns a message.
   */
  "message/get": {
    params: IDParams;
    result: Message;
  };
  /**
   * Lists messages, newest first.
   */
  "message/list": {
    params: PageParams;
    result: MessagePage;
  };
  /**
   * Lists the messages that fit, newest first.
   */
  "message/search": {
    params: SearchParams;
    result: MessagePage;
  };
  /**
   * Lists the messages that need a person, however old, newest first.
   */
  "message/attention": {
    params: PageParams;
    result: MessagePage;
  };
  /**
   * Waits for a message to start, or for its turn to end.
   */
  "message/wait": {
    params: WaitParams;
    result: WaitResult;
  };
  /**
   * Gives the rule and evidence behind a message's state.
   */
  "message/explain": {
    params: IDParams;
    result: Explanation;
  };
  /**
   * Takes back a queued message. A pane may withdraw only its own.
   */
  "message/withdraw": {
    params: IDParams;
    result: Message;
  };
  /**
   * Sends the same body as a new message, once, and returns that one.
   */
  "message/resend": {
    params: IDParams;
    result: Message;
  };
  /**
   * Presses Enter on a needs_enter message, if the composer holds just that text.
   */
  "message/submit": {
    params: IDParams;
    result: Message;
  };
  /**
   * Clears a needs_enter message from the composer.
   */
  "message/discard": {
    params: IDParams;
    result: Message;
  };
  /**
   * Pastes a message onto a screen that no rule knows, with no Enter.
   */
  "message/pasteAnyway": {
    params: IDParams;
    result: Message;
  };
  /**
   * Lets a message go on that is held as a loop, or after an interrupt.
   */
  "message/release": {
    params: IDParams;
    result: Message;
  };
  /**
   * Removes finished messages from the lists.
   */
  "message/clearFinished": {
    params: Empty;
    result: ClearResult;
  };
  /**
   * Removes one finished message from the lists.
   */
  "message/clear": {
    params: IDParams;
    result: ClearResult;
  };
  /**
   * Undoes one message/clear or message/clearFinished, but for what has been erased since.
   */
  "message/unclear": {
    params: UnclearParams;
    result: Empty;
  };
  /**
   * Removes the texts of finished messages, closed tasks and saved drafts from the disk.
   */
  "message/erase": {
    params: EraseParams;
    result: EraseResult;
  };
  /**
   * Shows the caller what is waiting for it, oldest first, or takes it.
   */
  "message/inbox": {
    params: InboxParams;
    result: Message[];
  };
  /**
   * Says whether the messages that a pane took have reached its agent, or that the person has read theirs.
   */
  "message/taken": {
    params: TakenParams;
    result: Empty;
  };
  /**
   * Creates a task. Assigning it sends a message.
   */
  "task/create": {
    params: TaskCreateParams;
    result: Task;
  };
  /**
   * Lists tasks, newest first.
   */
  "task/list": {
    params: TaskListParams;
    result: TaskPage;
  };
  /**
   * Returns a task.
   */
  "task/get": {
    params: IDParams;
    result: Task;
  };
  /**
   * Changes a task's state, its assignee or what it waits for, or adds a note.
   */
  "task/update": {
    params: TaskUpdateParams;
    result: Task;
  };
  /**
   * Waits until tasks are done.
   */
  "task/wait": {
    params: TaskWaitParams;
    result: TaskWaitResult;
  };
  /**
   * Makes the connection a link from another window. Returns this window's panes and starts link/panes.
   */
  "link/open": {
    params: LinkParams;
    result: PaneSet;
  };
}
/**
 * InitializeParams opens a connection.
 */
export interface InitializeParams {
  protocolVersion: number;
  /**
   * Client names the program.
   */
  client?: string;
  /**
   * Token is the value of WILCO_TOKEN. With it the caller is that pane. So is a process inside a pane, whatever it gives.
   */
  token?: string;
}
/**
 * InitializeResult describes the server.
 */
export interface InitializeResult {
  protocolVersion: number;
  /**
   * Version is the server's release.
   */
  version: string;
  pid: number;
  socket: string;
  workspace: string;
  /**
   * Pane is the id of the pane that the caller is, if it is one.
   */
  pane?: string;
  /**
   * Capabilities lists the methods that the server has.
   */
  capabilities: string[];
}
/**
 * Snapshot is the state that a subscriber starts from.
 */
export interface Snapshot {
  /**
   * Seq numbers the last event that the snapshot includes.
   */
  seq: number;
  window: Window;
  panes: Pane[];
  /**
   * Messages is the newest page; message/list has the rest.
   */
  messages: MessagePage;
  /**
   * Tasks is the newest page; task/list has the rest.
   */
  tasks: TaskPage;
}
/**
 * Window is the state that belongs to no single pane, message or task.
 */
export interface Window {
  workspace: string;
  paused: boolean;
  /**
   * DeepQueue is the depth from which a queue deserves a look.
   */
  deepQueue: number;
  agents: Agent[];
  problems: Problem[];
  /**
   * Peers are the other windows whose servers are running, and then those of other machines. Their panes' states are kept up to date in events only after window/watch.
   */
  peers: Peer[];
  /**
   * Closed has the panes that were closed last, newest first.
   */
  closed?: ClosedPane[];
}
/**
 * Agent is a profile that a pane can be started from.
 */
export interface Agent {
  name: string;
  title: string;
  /**
   * PersonOnly marks one that runs any command, which a pane cannot start.
   */
  personOnly?: boolean;
}
/**
 * Problem is a fault that a person has to fix, such as a bad settings file or a full disk.
 */
export interface Problem {
  message: string;
  file?: string;
  /**
   * Line counts from 1.
   */
  line?: number;
}
/**
 * Peer is another window.
 */
export interface Peer {
  /**
   * Machine is absent for a window of this one.
   */
  machine?: string;
  workspace: string;
  /**
   * Address goes before "/<pane>": the folder's name, or its path where two folders share one, after any "<machine>:".
   */
  address: string;
  /**
   * Panes of another machine have only what names them, their activity and delivery state, and that they need a person.
   */
  panes: Pane[];
  /**
   * LastSeen is present while a window of another machine is away.
   */
  lastSeen?: string;
}
/**
 * Pane is a terminal with an agent in it.
 */
export interface Pane {
  /**
   * ID stays the same across renames and restarts.
   */
  id: string;
  name: string;
  /**
   * Agent is the profile that the pane was started from.
   */
  agent: string;
  /**
   * Foreground is the profile of an agent that was started by hand in a shell pane.
   */
  foreground?: string;
  cwd: string;
  /**
   * Folder is where the agent works now, if it has left Cwd.
   */
  folder?: string;
  /**
   * Branch is the one that is checked out where it works, or the start of a commit's id. It is absent outside a repository.
   */
  branch?: string;
  /**
   * Member is its name in the wilco.toml that it was started from.
   */
  member?: string;
  pid?: number;
  createdAt: string;
  activity: Activity;
  /**
   * Detail says what blocks the agent, or how it ended.
   */
  detail?: string;
  /**
   * Prompt is present exactly while the agent is blocked.
   */
  prompt?: Prompt;
  /**
   * Error is what the agent said went wrong: in its last turn, at a usage limit, or as it ended. Its next turn or pane/dismiss removes it.
   */
  error?: string;
  /**
   * NeedsSince is present while the pane needs a person, for its prompt or its error.
   */
  needsSince?: string;
  /**
   * Unread counts its messages that wait in the person's inbox.
   */
  unread?: number;
  /**
   * Unseen reports a turn that has ended since the person last looked at the pane.
   */
  unseen?: boolean;
  /**
   * ExitCode is that of an agent that has exited; absent for 0.
   */
  exitCode?: number;
  /**
   * Draft reports text in the composer.
   */
  draft: boolean;
  /**
   * Typing reports that the person's keystrokes would hold a message now.
   */
  typing: boolean;
  delivery: Delivery;
  /**
   * Stuck is the id of the needs_enter message in the composer.
   */
  stuck?: string;
  /**
   * Waiting counts the messages for this pane that are still in Wilco's queue.
   */
  waiting: number;
  /**
   * SavedDraft reports a draft that was set aside and can be restored.
   */
  savedDraft?: boolean;
  /**
   * Lost marks a pane whose terminal has gone, as at a reboot or a stop of the server. pane/restart resumes it.
   */
  lost?: boolean;
  /**
   * Stopped marks a pane that was ended in good order: by pane/stop or, if it is lost, along with its server.
   */
  stopped?: boolean;
  /**
   * Machine is present for a pane of another machine, and LastSeen while that is away.
   */
  machine?: string;
  lastSeen?: string;
}
/**
 * Prompt is what a blocked agent asks of a person. A question with several parts is one prompt after another.
 */
export interface Prompt {
  /**
   * ID is never that of another prompt, or of this one with another text.
   */
  id: string;
  kind: PromptKind;
  title: string;
  /**
   * Text is the whole command, diff, question or plan, where there are options.
   */
  text: string;
  /**
   * Options is empty for a prompt that has to be answered in the terminal.
   */
  options: Option[];
  /**
   * Several reports that more than one option may be picked.
   */
  several?: boolean;
  /**
   * FreeText reports that a text may go with deny as its reason, or stand in for a question's options.
   */
  freeText: boolean;
  /**
   * Part and Parts place one part of a question among them all, counted from 1.
   */
  part?: number;
  parts?: number;
}
/**
 * Option is one answer to a prompt.
 */
export interface Option {
  id: string;
  label: string;
  /**
   * Description is what the agent says beside the label.
   */
  description?: string;
}
/**
 * Delivery is a delivery state with its grounds. Its JSON also has the
 * booleans "started" and "queued", which follow from State.
 */
export interface Delivery {
  state: DeliveryState;
  /**
   * QueueDepth counts the prompts pending in the agent: 0 is empty, absent is unmeasured.
   */
  queueDepth?: number;
  /**
   * QueueDepthAtLeast stands in for QueueDepth where only a lower bound is known.
   */
  queueDepthAtLeast?: number;
  summary: string;
  advice: string;
  evidence: Evidence[];
  /**
   * The state is received_and_started.
   */
  started: boolean;
  /**
   * The state is queued_behind.
   */
  queued: boolean;
}
/**
 * Evidence is one thing that was observed. It never holds a body or a draft.
 */
export interface Evidence {
  source: Source;
  at: string;
  detail: string;
}
/**
 * ClosedPane is a pane that was closed lately. pane/restart brings it back.
 */
export interface ClosedPane {
  id: string;
  name: string;
  agent: string;
  cwd: string;
  member?: string;
  closedAt: string;
  savedDraft?: boolean;
}
/**
 * MessagePage is part of the list of messages, newest first.
 */
export interface MessagePage {
  messages: Message[];
  /**
   * Next is the Before of the next page; absent on the last.
   */
  next?: number;
}
/**
 * Message is a text on its way to an agent, and the receipt for it.
 */
export interface Message {
  id: string;
  /**
   * Seq orders the messages of a window.
   */
  seq: number;
  /**
   * Rev rises with every change, so the newer of two copies can be told. Moving up in a queue is none, and sends no event.
   */
  rev: number;
  from: string;
  to: string;
  body: string;
  createdAt: string;
  /**
   * Erased reports that the body and the reply are no longer stored.
   */
  erased?: boolean;
  notice?: Notice;
  /**
   * Command marks one of the agent's slash commands, which is typed with no header.
   */
  command?: boolean;
  replyTo?: string;
  /**
   * Thread is the id of the first message in a chain of replies. The first has none.
   */
  thread?: string;
  /**
   * Task is the id of the task that this message assigns or reports on.
   */
  task?: string;
  status: Status;
  /**
   * Hold, HoldDetail and Ahead describe a queued message.
   */
  hold?: Hold;
  holdDetail?: string;
  ahead?: number;
  reason?: Reason;
  /**
   * Route is present once one has been tried. A message that was taken from the inbox has none.
   */
  route?: Route;
  /**
   * Delivery is present once the message is sent.
   */
  delivery?: Delivery;
  turn?: Turn;
  /**
   * Summary and Advice put the present state in plain words, whatever the status.
   */
  summary: string;
  advice: string;
  actions: Action[];
  /**
   * Attention reports that the message will not get on without a person.
   */
  attention: boolean;
  /**
   * Finished reports that nothing more is expected of the message.
   */
  finished: boolean;
  timeline: Change[];
  /**
   * Duplicate is set in the answer to a send that returned an earlier message.
   */
  duplicate?: boolean;
}
/**
 * Turn is the end of the turn that took a message.
 */
export interface Turn {
  endedAt: string;
  outcome: Outcome;
  /**
   * Reply is the agent's last reply, where its transcript has one.
   */
  reply?: string;
  /**
   * Error is what the agent said went wrong, for the outcome "error".
   */
  error?: string;
}
/**
 * Change is one entry of a message's timeline.
 */
export interface Change {
  at: string;
  /**
   * State is a hold, a status, a delivery state or "turn ended".
   */
  state: string;
  detail?: string;
}
/**
 * TaskPage is part of the list of tasks, newest first.
 */
export interface TaskPage {
  tasks: Task[];
  /**
   * Next is the Before of the next page; absent on the last.
   */
  next?: number;
}
/**
 * Task is a durable piece of work.
 */
export interface Task {
  id: string;
  /**
   * Seq orders the tasks of a window.
   */
  seq: number;
  title: string;
  details?: string;
  state: TaskState;
  creator: string;
  assignee?: string;
  createdAt: string;
  history: TaskEntry[];
  /**
   * After has the ids of the tasks that have to be done before this one is handed out, and WaitsFor those that are not yet.
   */
  after?: string[];
  waitsFor?: string[];
  /**
   * Message is the latest message that assigned the task.
   */
  message?: Message;
  warning?: TaskWarning;
}
/**
 * TaskEntry is a task as one update left it.
 */
export interface TaskEntry {
  at: string;
  by: string;
  state: TaskState;
  assignee?: string;
  note?: string;
}
/**
 * WatchParams begins or ends a watch on other windows' panes.
 */
export interface WatchParams {
  peers: boolean;
}
/**
 * SpawnParams starts an agent.
 */
export interface SpawnParams {
  agent: string;
  name?: string;
  /**
   * Cwd is an absolute path; the workspace if absent.
   */
  cwd?: string;
  args?: string[];
  /**
   * Worktree is a branch. The agent starts in its worktree of Cwd's repository, which is made if need be.
   */
  worktree?: string;
  /**
   * Member marks a pane of the person's team. A pane may give none.
   */
  member?: string;
  /**
   * Env is the whole environment, as NAME=value.
   */
  env: string[];
  cols?: number;
  rows?: number;
  /**
   * Light says that the viewer has a light background, for agents that ask.
   */
  light?: boolean;
}
/**
 * ReadParams asks for a pane's text.
 */
export interface ReadParams {
  pane: string;
  scrollback?: boolean;
}
/**
 * ScreenText is a screen without its attributes.
 */
export interface ScreenText {
  pane: string;
  text: string;
}
/**
 * CloseParams ends a pane.
 */
export interface CloseParams {
  pane: string;
  /**
   * IfIdle leaves the pane running unless it is idle or has exited, with no draft and no waiting message.
   */
  ifIdle?: boolean;
}
/**
 * CloseResult says whether the pane was closed.
 */
export interface CloseResult {
  pane: string;
  closed: boolean;
  /**
   * SavedDraft reports a draft that is kept under the pane's name, for pane/savedDraft and for the next pane of that name.
   */
  savedDraft?: boolean;
  /**
   * Worktree is one that Wilco made for the pane, and that worktree/remove would now take.
   */
  worktree?: Worktree;
}
/**
 * Worktree is a checkout of a branch.
 */
export interface Worktree {
  path: string;
  branch: string;
}
/**
 * StopParams names panes, by name or id.
 */
export interface StopParams {
  panes: string[];
}
/**
 * PaneWaitParams waits for panes. One is idle only once no message for it is unfinished.
 */
export interface PaneWaitParams {
  panes: string[];
  until: Condition;
  /**
   * TimeoutMS bounds the wait; without it, only $/cancelRequest does.
   */
  timeoutMs?: number;
}
/**
 * PaneWaitResult has the panes when the wait ended. With neither flag set, they have exited or been closed instead.
 */
export interface PaneWaitResult {
  panes: Pane[];
  reached: boolean;
  timedOut: boolean;
  /**
   * TurnFailed reports an idle pane whose last turn ended in an error or an interrupt.
   */
  turnFailed?: boolean;
}
/**
 * RenameParams gives a pane a new name.
 */
export interface RenameParams {
  pane: string;
  name: string;
}
/**
 * RestartParams starts a pane's agent again. Its env counts only where neither the server nor a holder has the pane's own.
 */
export interface RestartParams {
  pane: string;
  /**
   * Cwd is an absolute path, in place of the folder that the pane had.
   */
  cwd?: string;
  /**
   * Args, even if empty, take the place of those that the pane had.
   */
  args?: string[];
  /**
   * IfEnded refuses to cut an agent short that is running.
   */
  ifEnded?: boolean;
  /**
   * Env is the whole environment, as NAME=value.
   */
  env: string[];
  cols?: number;
  rows?: number;
  /**
   * Light says that the viewer has a light background, for agents that ask.
   */
  light?: boolean;
}
/**
 * PaneParams names a pane, by name or id.
 */
export interface PaneParams {
  pane: string;
}
/**
 * DismissParams names the error that a person has read.
 */
export interface DismissParams {
  pane: string;
  /**
   * Error has to be the pane's present one.
   */
  error: string;
}
/**
 * Explanation gives the rule behind a state and what the rule was applied to.
 */
export interface Explanation {
  /**
   * Subject is a pane's name or a message's id.
   */
  subject: string;
  state: string;
  rule: string;
  evidence: Evidence[];
  /**
   * Live lists the sources that a pane's running agent has been heard by.
   */
  live?: Source[];
  /**
   * Routes are those of a pane's running agent, in the order in which they are tried.
   */
  routes?: RouteState[];
}
/**
 * RouteState says whether a route is open.
 */
export interface RouteState {
  route: Route;
  /**
   * Off is why it is not, in a sentence.
   */
  off?: string;
}
/**
 * Draft is text that a person wrote and did not send.
 */
export interface Draft {
  text: string;
}
/**
 * AnswerParams answers a prompt.
 */
export interface AnswerParams {
  id: string;
  /**
   * Options are ids or labels: one, unless the prompt takes several, and none beside a question's free text.
   */
  options?: string[];
  text?: string;
}
/**
 * AnswerResult is the receipt of an answer.
 */
export interface AnswerResult {
  id: string;
  pane: string;
  /**
   * Taken reports that the agent closed the prompt on this answer.
   */
  taken: boolean;
  /**
   * Next is the question's next part. The agent gets all the answers with the last.
   */
  next?: Prompt;
  summary: string;
}
/**
 * CommandParams is one of an agent's slash commands, with its arguments.
 */
export interface CommandParams {
  pane: string;
  command: string;
}
/**
 * EditParams is a file that the calling pane's agent has given to its external editor.
 */
export interface EditParams {
  file: string;
  text: string;
}
/**
 * EditResult says what becomes of that file.
 */
export interface EditResult {
  /**
   * Asked reports that Wilco pressed the editor's key. Otherwise the person did, and gets their editor.
   */
  asked: boolean;
  /**
   * Text is what to leave in the file; absent to leave it as it is.
   */
  text?: string;
}
/**
 * WorktreeParams asks for a branch's worktree.
 */
export interface WorktreeParams {
  branch: string;
  /**
   * Cwd is an absolute path in the repository; the workspace if absent.
   */
  cwd?: string;
  /**
   * Env is the whole environment for git and its hooks, as NAME=value.
   */
  env: string[];
}
/**
 * RemoveWorktreeParams names a worktree.
 */
export interface RemoveWorktreeParams {
  /**
   * Worktree is its absolute path, or its branch in the workspace's repository.
   */
  worktree: string;
}
/**
 * SendParams is a new message. The caller is its sender.
 */
export interface SendParams {
  /**
   * To is a pane, "<workspace folder>/<pane>", "<machine>:<workspace folder>/<pane>", or "user" for the person's inbox. message/broadcast ignores it.
   */
  to: string;
  body: string;
  /**
   * NoSubmit leaves the text in the composer, as needs_enter.
   */
  noSubmit?: boolean;
  /**
   * Now skips the mid-turn and settling holds, where the agent has a safe way in.
   */
  now?: boolean;
  /**
   * NoAnswer keeps the message from becoming the answer to a question that the agent has open.
   */
  noAnswer?: boolean;
  /**
   * Force sends even though the same message is still on its way.
   */
  force?: boolean;
  /**
   * Key makes a retry return the first message, for good. Any other send with that key is refused.
   */
  key?: string;
  replyTo?: string;
}
/**
 * IDParams names a message or a task.
 */
export interface IDParams {
  id: string;
}
/**
 * PageParams asks for part of a list. A page may be shorter than Limit, to fit in a frame.
 */
export interface PageParams {
  /**
   * Before is the Next of the page before; absent for the newest page.
   */
  before?: number;
  limit?: number;
}
/**
 * SearchParams asks for part of the list of those messages that fit every field given, cleared ones too.
 */
export interface SearchParams {
  /**
   * Before is the Next of the page before; absent for the newest page.
   */
  before?: number;
  limit?: number;
  /**
   * Words must each begin a word of the body, the reply or the error, in any case. In a script without spaces, they may stand anywhere.
   */
  words?: string;
  /**
   * From and To are names, as messages show them.
   */
  from?: string;
  to?: string;
  /**
   * Thread is the id of any message in a chain of replies.
   */
  thread?: string;
  since?: string;
}
/**
 * WaitParams waits for a message.
 */
export interface WaitParams {
  id: string;
  until: Milestone;
  /**
   * TimeoutMS bounds the wait; without it, only $/cancelRequest does.
   */
  timeoutMs?: number;
}
/**
 * WaitResult is the message when the wait ended. With neither flag set, it failed or was withdrawn.
 */
export interface WaitResult {
  message: Message;
  reached: boolean;
  timedOut: boolean;
}
/**
 * ClearResult counts the messages that were cleared.
 */
export interface ClearResult {
  cleared: number;
  /**
   * Batch names them, for message/unclear.
   */
  batch: number;
}
/**
 * UnclearParams names messages that were cleared together.
 */
export interface UnclearParams {
  batch: number;
}
/**
 * EraseParams chooses what to erase, by one of its fields.
 */
export interface EraseParams {
  /**
   * IDs are those of finished messages, or of closed tasks, whose messages go with them.
   */
  ids?: string[];
  /**
   * Before takes every finished message, closed task and saved draft that last changed no later.
   */
  before?: string;
}
/**
 * EraseResult counts what was erased.
 */
export interface EraseResult {
  messages: number;
  tasks: number;
  drafts: number;
}
/**
 * InboxParams reads a pane's own queue, or the person's unread messages.
 */
export interface InboxParams {
  /**
   * Take hands the messages over, so that they are never typed.
   */
  take?: boolean;
  /**
   * MaxBytes stops at the first message whose body does not fit, for a caller that would cut a long answer short.
   */
  maxBytes?: number;
  /**
   * Confirm promises message/taken within 5 s, or the messages become unknown. Without it, they count as read once the answer is written.
   */
  confirm?: boolean;
}
/**
 * TakenParams says whether taken messages reached the agent.
 */
export interface TakenParams {
  ids: string[];
  outcome: Taking;
}
/**
 * TaskCreateParams is a new task. The caller is its creator.
 */
export interface TaskCreateParams {
  title: string;
  details?: string;
  /**
   * Assign is a pane of this window.
   */
  assign?: string;
  /**
   * After has the ids of tasks that have to be done before this one is handed out.
   */
  after?: string[];
}
/**
 * TaskListParams asks for part of the list of tasks.
 */
export interface TaskListParams {
  /**
   * Before is the Next of the page before; absent for the newest page.
   */
  before?: number;
  limit?: number;
  /**
   * Open leaves out tasks that are done, failed or cancelled.
   */
  open?: boolean;
}
/**
 * TaskUpdateParams changes a task. Absent fields stay as they are.
 */
export interface TaskUpdateParams {
  id: string;
  state?: TaskState;
  note?: string;
  assign?: string;
  /**
   * After, even if empty, takes the place of the tasks that it waits for.
   */
  after?: string[];
}
/**
 * TaskWaitParams waits until tasks are all done, or one has failed or been cancelled.
 */
export interface TaskWaitParams {
  ids: string[];
  /**
   * TimeoutMS bounds the wait; without it, only $/cancelRequest does.
   */
  timeoutMs?: number;
}
/**
 * TaskWaitResult has the tasks when the wait ended. With neither flag set, one has failed or been cancelled.
 */
export interface TaskWaitResult {
  tasks: Task[];
  reached: boolean;
  timedOut: boolean;
}
/**
 * LinkParams names the window that opens a link. Opening it again changes Watch, and gets the panes as they are now.
 */
export interface LinkParams {
  workspace: string;
  /**
   * Watch asks for link/panes at every change in a pane's state.
   */
  watch?: boolean;
}
/**
 * PaneSet is all the panes of a window, oldest first.
 */
export interface PaneSet {
  panes: Pane[];
}
/**
 * Every notification, by method name.
 */
export interface Notifications {
  /**
   * Ends a request that is still waiting.
   */
  "$/cancelRequest": {
    params: CancelParams;
  };
  /**
   * From the server: one change.
   */
  "state/event": {
    params: Event;
  };
  /**
   * Passes on an agent's hook payload. It needs no initialize.
   */
  "pane/hook": {
    params: HookParams;
  };
  /**
   * Carries a packet over an open link.
   */
  "link/packet": {
    params: Packet;
  };
  /**
   * From the server, on an open link: its panes, after one came, went, was renamed or, on a watching link, changed at all.
   */
  "link/panes": {
    params: PaneSet;
  };
}
/**
 * CancelParams names a request to give up on.
 */
export interface CancelParams {
  /**
   * ID is the request's own id: a number or a string.
   */
  id: {
    [k: string]: unknown;
  };
}
/**
 * Event is one change. It has at most one field besides Seq. A subscriber
 * whose next event is not numbered Seq+1 fell behind, and subscribes again.
 */
export interface Event {
  seq: number;
  window?: Window;
  pane?: Pane;
  message?: Message;
  task?: Task;
  /**
   * PaneRemoved is the id of a pane that is no longer listed.
   */
  paneRemoved?: string;
  /**
   * MessagesCleared holds the ids of messages that are no longer listed.
   */
  messagesCleared?: string[];
}
/**
 * HookParams carries what an agent gave to `wilco hook`.
 */
export interface HookParams {
  token: string;
  payload: unknown;
  /**
   * Ancestors are the processes that led to the hook, oldest first. They tell a nested agent from the pane's own.
   */
  ancestors?: Process[];
}
/**
 * Process is a running program, with the first words of its command line.
 */
export interface Process {
  pid: number;
  group: number;
  argv: string[];
}
/**
 * Packet is one word from one window's server to another's. It has one field
 * besides From and Clock. Packets may be lost or repeated: each is safe to get twice,
 * and is sent again until it is answered.
 */
export interface Packet {
  /**
   * From is the workspace of the server that sent the packet.
   */
  from: string;
  /**
   * Clock is the time by that server's clock, from which another machine reckons the next expiry that it gives.
   */
  clock?: string;
  offer?: Offer;
  /**
   * Withdraw is the id of a message that its sender wants back.
   */
  withdraw?: string;
  report?: Report;
  ack?: Ack;
}
/**
 * Offer hands a message to the window of its target, which owns its queue from then on.
 */
export interface Offer {
  id: string;
  /**
   * From and To are panes of the sending and the receiving window.
   */
  from: string;
  to: string;
  /**
   * FromPane and ToPane are their ids, where the sender knows them.
   */
  fromPane?: string;
  toPane?: string;
  body: string;
  noSubmit?: boolean;
  now?: boolean;
  noAnswer?: boolean;
  replyTo?: string;
  thread?: string;
  /**
   * Hops counts the quick agent-to-agent messages in a row that led to this one.
   */
  hops?: number;
  /**
   * Expires is the time, by the receiver's clock, from which the message must not be typed, unless an Ack moves it.
   */
  expires: string;
}
/**
 * Report tells the sending window where a message stands. Unchanged, it is a heartbeat.
 */
export interface Report {
  id: string;
  /**
   * Rev orders the reports of one message.
   */
  rev: number;
  /**
   * Pane is the id of the pane whose queue has the message.
   */
  pane?: string;
  status: Status;
  route?: Route;
  hold?: Hold;
  holdDetail?: string;
  ahead?: number;
  /**
   * Remedy is what a person there can do to end the hold.
   */
  remedy?: Action;
  reason?: Reason;
  detail?: string;
  delivery?: Delivery;
  turn?: Turn;
}
/**
 * Ack answers a Report.
 */
export interface Ack {
  id: string;
  rev: number;
  /**
   * Expires replaces that of the Offer. It is absent once the sender has given up.
   */
  expires?: string;
}
