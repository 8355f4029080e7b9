import { useMemo } from "preact/hooks";
import type { Filter } from "../src/model/rows";
import { partyName } from "../src/model/text";
import type { Message } from "../src/protocol.gen";
import { Icon, IconButton } from "./controls";

interface ToolbarProps {
  messages: ReadonlyMap<string, Message>;
  filter: Filter;
  onChange: (filter: Filter) => void;
}

export function Toolbar({ messages, filter, onChange }: ToolbarProps) {
  const { names, needy } = useMemo(() => {
    const names = new Set(filter.pane ? [filter.pane] : []);
    let needy = 0;
    for (const { from, to, attention } of messages.values()) {
      names.add(from).add(to);
      if (attention) needy++;
    }
    return { names: [...names].sort(), needy };
  }, [messages, filter.pane]);

  return (
    <div class="toolbar" role="search">
      <input
        type="text"
        placeholder="Search"
        aria-label="Search messages"
        value={filter.search}
        onInput={(event) => onChange({ ...filter, search: event.currentTarget.value })}
        onKeyDown={(event) => {
          if (event.key === "Escape") onChange({ ...filter, search: "" });
        }}
      />
      {filter.task && (
        <span class="tag">
          task {filter.task}
          <IconButton icon="close" label="Show All Tasks" onClick={() => onChange({ ...filter, task: undefined })} />
        </span>
      )}
      <select
        aria-label="Filter by pane"
        value={filter.pane}
        onChange={(event) => onChange({ ...filter, pane: event.currentTarget.value })}
      >
        <option value="">All panes</option>
        {names.map((name) => (
          <option key={name} value={name}>
            {partyName(name)}
          </option>
        ))}
      </select>
      <button
        class={needy > 0 ? "toggle warning" : "toggle"}
        title="Show only messages that need attention"
        aria-label={`Needs attention: ${needy}`}
        aria-pressed={filter.attention}
        onClick={() => onChange({ ...filter, attention: !filter.attention })}
      >
        <Icon name="warning" />
        {needy}
      </button>
    </div>
  );
}
