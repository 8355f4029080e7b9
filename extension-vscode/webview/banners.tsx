import type { FromPanel, PanelCommand, Surroundings } from "../src/model/panel";
import { describeProblem, describeStatus, type ServerStatus } from "../src/model/status";
import { Icon } from "./controls";
import { post } from "./host";

interface BannerProps {
  tone: "quiet" | "warning" | "error";
  icon: string;
  text: string;
  remedy?: [label: string, request: FromPanel];
}

const run = (command: PanelCommand): FromPanel => ({ type: "command", command });

const troubles: Record<Exclude<ServerStatus["kind"], "connected">, Omit<BannerProps, "text">> = {
  connecting: { tone: "quiet", icon: "plug" },
  stopped: { tone: "quiet", icon: "debug-disconnect", remedy: ["Start", run("startServer")] },
  down: { tone: "error", icon: "debug-disconnect", remedy: ["Show Log", run("showLog")] },
  hung: { tone: "error", icon: "debug-disconnect", remedy: ["Restart", run("restartServer")] },
  incompatible: { tone: "error", icon: "versions", remedy: ["Restart", run("restartServer")] },
};

/** What concerns every message at once. */
export function Banners({ status, paused, problems }: Surroundings) {
  if (status.kind !== "connected") return <Banner {...troubles[status.kind]} text={describeStatus(status)} />;
  return (
    <>
      {paused && (
        <Banner tone="warning" icon="debug-pause" text="Delivery is paused." remedy={["Resume", run("resume")]} />
      )}
      {problems.map((problem, index) => (
        <Banner
          key={index}
          tone="error"
          icon="error"
          text={describeProblem(problem)}
          remedy={problem.file ? ["Open", { type: "openProblem", index }] : undefined}
        />
      ))}
    </>
  );
}

function Banner({ tone, icon, text, remedy }: BannerProps) {
  return (
    <div class={`banner ${tone}`} role={tone === "error" ? "alert" : "status"}>
      <p>
        <Icon name={icon} />
        <span>{text}</span>
      </p>
      {remedy && (
        <button class="primary" onClick={() => post(remedy[1])}>
          {remedy[0]}
        </button>
      )}
    </div>
  );
}
