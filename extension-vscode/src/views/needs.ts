import { isDeepStrictEqual } from "node:util";
import { isRefusal } from "../client/connection";
import { clearFinished, perform, reply, resumePane, showPane } from "../commands/actions";
import { attempt, Stale } from "../commands/register";
import type { Context } from "../context";
import { type CardAction, cardOf, type FromCards, type ToCards } from "../model/cards";
import { type Need, needsOf } from "../model/needs";
import { visible } from "../model/text";
import { type AnswerParams, Code } from "../protocol.gen";
import { Page } from "./page";
import { showText } from "./texts";

/** The rest come into the view as these are dealt with. */
const MOST_CARDS = 100;

/** The extension's side of the Needs You view. A request names its card, and does nothing once that is over. */
export class NeedsView extends Page<ToCards, FromCards> {
  private told: ToCards | undefined;

  constructor(context: Context) {
    super(context, "wilco.needs");
  }

  /** Puts the keyboard on a card. */
  reveal(id: string): Promise<void> {
    return this.focus({ type: "focus", id });
  }

  protected news(all: boolean): ToCards | undefined {
    const { store } = this.context;
    const cards = needsOf(store).slice(0, MOST_CARDS).map(cardOf);
    const news = { type: "cards", cards, connected: store.connected } as const;
    return !all && isDeepStrictEqual(news, this.told) ? undefined : (this.told = news);
  }

  protected async handle(request: FromCards): Promise<void> {
    let note: string | undefined;
    await attempt(async () => {
      const need = needsOf(this.context.store).find(({ id }) => id === request.id);
      if (!need) throw new Stale();
      if (request.type === "answer") note = await this.answer(need, request.answer);
      else if (request.type === "act") await this.act(need, request.action);
      else await this.open(need);
    });
    this.post({ type: "done", id: request.id, note });
  }

  private async answer(need: Need, answer: Omit<AnswerParams, "id">): Promise<string> {
    if (!("pane" in need) || !need.pane.prompt) throw new Stale();
    const { taken, next, summary } = await this.context.session
      .call("pane/answer", { ...answer, id: need.pane.prompt.id })
      .catch((error: unknown) => {
        throw isRefusal(error, Code.NotFound) ? new Stale() : error;
      });
    if (!taken && !next) throw new Error(summary);
    return "Answered";
  }

  private async act(need: Need, action: CardAction): Promise<void> {
    const { context } = this;
    if ("message" in need) {
      if (action === "clear") return clearFinished(context, need.message.id);
      if (action === "reply") return reply(context, need.message);
      if (action !== "dismiss") await perform(context, need.message, action);
    } else if (action === "dismiss") {
      await context.session.call("pane/dismiss", { pane: need.pane.id, error: need.pane.error ?? "" });
    } else {
      await (action === "restart" ? resumePane : showPane)(context, need.pane);
    }
  }

  private open(need: Need): Promise<void> {
    const { agent, text, form } = cardOf(need);
    const verb = "message" in need ? "writes" : "asks";
    return showText(`${agent} ${verb}.${{ diff: "diff", prose: "md", code: "txt" }[form]}`, visible(text));
  }
}
