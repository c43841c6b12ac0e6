import { Monitor, Moon, Sun } from "lucide-react";
import { type ReactNode, useLayoutEffect, useState } from "react";

const THEMES = [
  ["system", "Follow the system's theme", Monitor],
  ["light", "Light theme", Sun],
  ["dark", "Dark theme", Moon],
] as const;

export function ThemeSwitch(): ReactNode {
  const [theme, setTheme] = useState(() => localStorage.getItem("theme") ?? "system");
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
    localStorage.setItem("theme", theme);
  }, [theme]);
  return (
    <div className="segmented">
      {THEMES.map(([name, label, Icon]) => (
        <button
          key={name}
          type="button"
          aria-label={label}
          title={label}
          aria-pressed={theme === name}
          onClick={() => setTheme(name)}
        >
          <Icon aria-hidden />
        </button>
      ))}
    </div>
  );
}
