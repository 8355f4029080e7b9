import "@vscode/codicons/dist/codicon.css";
import { render } from "preact";
import { Panel } from "./panel";
import "./styles/controls.css";
import "./styles/panel.css";
import "./styles/row.css";

render(<Panel />, document.body);
