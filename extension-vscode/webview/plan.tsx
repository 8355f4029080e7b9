import { useLayoutEffect, useState } from "preact/hooks";
import { describeAction, fieldsOf, type Member, type Plan } from "../src/model/team";
import { spelledOut } from "../src/model/text";
import { listen, post } from "./host";

/** What a team's file would start. The buttons come last, so that all of it passes the eye on the way there. */
export function PlanPage() {
  const [plan, setPlan] = useState<Plan>();
  useLayoutEffect(() => {
    const stop = listen((message) => {
      if (message.type === "plan") setPlan(message.plan);
    });
    post("ready");
    return stop;
  }, []);
  if (!plan) return null;

  return (
    <main class="plan">
      <h1>Start this team?</h1>
      <p>
        <bdi>{spelledOut(plan.file)}</bdi> is new or has changed. Its arguments can switch off an agent's permission
        checks, and its prompts are sent as yours.
      </p>
      {plan.members.map((member) => (
        <MemberPlan key={member.name} member={member} />
      ))}
      <div class="actions">
        <button class="primary" onClick={() => post({ type: "verdict", approved: true })}>
          Trust and Start
        </button>
        <button class="secondary" onClick={() => post({ type: "verdict", approved: false })}>
          Cancel
        </button>
      </div>
    </main>
  );
}

function MemberPlan({ member }: { member: Member }) {
  return (
    <section>
      <h2>
        <bdi>{spelledOut(member.name)}</bdi> <span>{describeAction(member)}</span>
      </h2>
      <dl>
        {fieldsOf(member).map(([name, text]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{text}</dd>
          </div>
        ))}
      </dl>
    </section>
  );
}
