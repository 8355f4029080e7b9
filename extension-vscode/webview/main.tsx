import "@vscode/codicons/dist/codicon.css";
import { type ComponentChild, render } from "preact";
import { Needs } from "./needs";
import { Panel } from "./panel";
import { PlanPage } from "./plan";
import "./styles/card.css";
import "./styles/controls.css";
import "./styles/panel.css";
import "./styles/plan.css";
import "./styles/reply.css";
import "./styles/row.css";

const pages: Record<string, ComponentChild> = {
  "wilco.needs": <Needs />,
  "wilco.messages": <Panel />,
  "wilco.plan": <PlanPage />,
};

render(pages[document.body.id], document.body);
