import { useEffect, useState } from "preact/hooks";
import { duration } from "../src/model/text";

export function Icon({ name }: { name: string }) {
  return <i class={`codicon codicon-${name}`} aria-hidden="true" />;
}

interface IconButtonProps {
  icon: string;
  label: string;
  onClick: () => void;
  tabIndex?: number;
  expanded?: boolean;
  disabled?: boolean;
}

export function IconButton({ icon, label, expanded, ...rest }: IconButtonProps) {
  return (
    <button class="icon" title={label} aria-label={label} aria-expanded={expanded} {...rest}>
      <Icon name={icon} />
    </button>
  );
}

/** The time since a moment. It is drawn again only when its words can have changed. */
export function Since({ at }: { at: string }) {
  const [ticks, setTicks] = useState(0);
  const elapsed = Date.now() - Date.parse(at);
  useEffect(() => {
    const unit = elapsed < 60_000 ? 1000 : 60_000;
    const timer = setTimeout(() => setTicks(ticks + 1), unit - (elapsed % unit));
    return () => clearTimeout(timer);
  });
  return (
    <time dateTime={at} title={new Date(at).toLocaleString()}>
      {duration(elapsed)}
    </time>
  );
}
