import type { Context } from "../context";
import type { Pane } from "../protocol.gen";
import type { AgentRow } from "../views/agents";
import { copyDraft, onComposer, restoreDraft, setDraftAside } from "./actions";
import { confirm, paneFor } from "./prompts";
import { type Commands, once } from "./register";

/** Commands on the text in an agent's composer. */
export function draftCommands(context: Context): Commands {
  const { session } = context;
  const withText = (row: AgentRow | undefined, title: string) =>
    paneFor(context, row, { title, fits: (pane) => pane.draft || !!pane.stuck, none: "No composer holds any text." });
  const withSaved = (row: AgentRow | undefined, title: string) =>
    paneFor(context, row, { title, fits: (pane) => !!pane.savedDraft, none: "No draft has been set aside." });
  const submit = ({ id, stuck }: Pane) =>
    stuck ? session.call("message/submit", { id: stuck }) : session.call("pane/submit", { pane: id });

  return {
    "wilco.submit": once(async (row?: AgentRow) => {
      const pane = await withText(row, "Press Enter in which agent?");
      // A click on a stuck message must never become Enter on a draft that has replaced it since.
      const seen = row?.kind === "pane" ? row.pane : pane;
      await onComposer(
        context,
        () => pane,
        () => submit(seen),
      );
    }),
    "wilco.setDraftAside": once(async (row?: AgentRow) => {
      await setDraftAside(context, await withText(row, "Set which draft aside?"));
    }),
    "wilco.restoreDraft": once(async (row?: AgentRow) => {
      await restoreDraft(context, await withSaved(row, "Restore which draft?"));
    }),
    "wilco.copyDraft": async (row?: AgentRow) => {
      await copyDraft(context, row?.kind === "closedPane" ? row.pane : await withSaved(row, "Copy which draft?"));
    },
    "wilco.dropDraft": once(async (row?: AgentRow) => {
      const pane = await withSaved(row, "Delete which draft?");
      await confirm(`Delete the draft from ${pane.name}?`, "Wilco has no other copy of it.", "Delete Draft");
      await session.call("pane/dropDraft", { pane: pane.id });
    }),
  };
}
