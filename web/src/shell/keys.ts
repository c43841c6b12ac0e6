import { useEffect } from "react";
import { navigate } from "wouter/use-browser-location";
import { catalogUrl } from "../routes.ts";

/** Moves the focus among the elements that have `data-row`. */
function step(by: number): void {
  const rows = [...document.querySelectorAll<HTMLElement>("[data-row]")];
  const at = rows.findLastIndex((row) => row.contains(document.activeElement));
  rows[Math.max(0, Math.min(rows.length - 1, at + by))]?.focus();
}

function search(): void {
  const field = document.querySelector<HTMLElement>("[data-search]");
  if (field) field.focus();
  else navigate(catalogUrl(), { state: { search: true } });
}

/** By the keys that are pressed, one after the other. */
const KEYS: Record<string, () => void> = {
  "g o": () => navigate("/"),
  "g c": () => navigate(catalogUrl()),
  "/": search,
  j: () => step(1),
  k: () => step(-1),
};

export function useKeys(): void {
  useEffect(() => {
    let last = "";
    const press = (event: KeyboardEvent): void => {
      const { key, target, ctrlKey, metaKey, altKey } = event;
      if (
        ctrlKey ||
        metaKey ||
        altKey ||
        (target instanceof Element && target.closest("input, textarea, select, dialog"))
      )
        return;
      const act = KEYS[`${last} ${key}`] ?? KEYS[key];
      last = key;
      if (!act) return;
      event.preventDefault();
      act();
    };
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  }, []);
}
