import "@vscode/codicons/dist/codicon.css";
import { render } from "preact";
import { Needs } from "./needs";
import { Panel } from "./panel";
import "./styles/card.css";
import "./styles/controls.css";
import "./styles/panel.css";
import "./styles/reply.css";
import "./styles/row.css";

render(document.body.id === "wilco.needs" ? <Needs /> : <Panel />, document.body);
